// Package child runs other programs as children of this process. It imports nothing of Outcry's.
package child

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// A Process is a program that has been started.
type Process struct {
	*os.Process
	Exited chan struct{}
	Err    error // how it ended, once Exited is closed
}

// Start starts a command, and keeps the starting thread alive as long as the process: Linux takes the end of that
// thread for the parent's death.
func Start(cmd *exec.Cmd) (*Process, error) {
	p, started := &Process{Exited: make(chan struct{})}, make(chan error)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.Exited)
		err := cmd.Start()
		p.Process = cmd.Process
		started <- err
		p.Err = cmd.Wait()
	}()
	return p, <-started
}

// End sends a signal, and waits for the process to exit.
func (p *Process) End(signal syscall.Signal) {
	_ = p.Signal(signal) // fails only if it has exited
	<-p.Exited
}

// Environ returns this process's environment without its OUTCRY_ variables, which hold secrets and could name a
// real database or server.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "OUTCRY_") })
}
