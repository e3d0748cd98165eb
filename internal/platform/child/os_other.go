//go:build !linux

package child

import "syscall"

// SignalIfOrphaned does nothing: only Linux can tell a child of its parent's death.
func SignalIfOrphaned(*syscall.SysProcAttr, syscall.Signal) {}
