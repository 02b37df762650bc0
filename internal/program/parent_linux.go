package program

import "syscall"

// dieWithParent ends the program even if covlab is killed outright.
func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
