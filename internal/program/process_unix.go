//go:build unix

package program

import (
	"os/exec"
	"runtime"
	"syscall"
)

// runWithChildren runs a command in a process group of its own, which is killed when the command ends for any reason.
func runWithChildren(cmd *exec.Cmd) error {
	runtime.LockOSThread() // to Linux the parent is this thread, which must outlive the command
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }() // which fails if the group is empty
	return cmd.Wait()
}
