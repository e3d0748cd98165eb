package rig

import "syscall"

// childAttributes keep Ctrl-C for this process, which stops its children in order, and
// end them should it be killed.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
