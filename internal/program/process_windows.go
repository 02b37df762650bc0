package program

import (
	"os/exec"
	"strconv"
)

// runWithChildren runs a command whose whole tree of processes is ended with its context.
func runWithChildren(cmd *exec.Cmd) error {
	cmd.Cancel = func() error {
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() // Kill ends at least the program itself
		return cmd.Process.Kill()
	}
	return cmd.Run()
}
