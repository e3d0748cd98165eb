//go:build !linux

package rig

import "syscall"

// childAttributes keep Ctrl-C for this process, which stops its children in order.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
