package child

import "syscall"

// SignalIfOrphaned has the child sent a signal should this process be killed.
func SignalIfOrphaned(attr *syscall.SysProcAttr, signal syscall.Signal) { attr.Pdeathsig = signal }
