package rig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"time"

	"outcry/cmd/bench/must"
	"outcry/internal/platform/child"
)

const patience = time.Minute // for a server to start or stop

// Serve starts an Outcry node with its default settings, but for any flags. It returns the time from the node's
// start to its first 200 at /readyz.
func (r *Rig) Serve(flags ...string) time.Duration {
	ports := freePorts(2)
	if r.servers == nil {
		r.metricsPort = ports[1]
	}
	return r.listen(ports[0], r.binary, append([]string{"serve", "--metrics-listen", address(ports[1])}, flags...))
}

// Rival starts this program again, as the rival that the arguments name.
func (r *Rig) Rival(args ...string) { r.listen(freePorts(1)[0], must.Get(os.Executable()), args) }

func (r *Rig) listen(port int, program string, args []string) (readyAfter time.Duration) {
	p := r.spawn(program, append(args, "--listen", address(port)), nil)
	r.servers, r.Ports = append(r.servers, p), append(r.Ports, port)
	ctx, cancel := context.WithTimeout(r.Context, patience)
	defer cancel()
	for r.send(ctx, port, Request{Path: "/readyz"}, io.Discard) != nil {
		select {
		case <-p.Exited:
			must.Succeed(p.failure(errors.New("it stopped before it was ready")))
		case <-ctx.Done():
			must.Succeed(p.failure(fmt.Errorf("it never got ready: %w", ctx.Err())))
		case <-time.After(5 * time.Millisecond):
		}
	}
	return time.Since(p.began)
}

// Stop stops the run's servers.
func (r *Rig) Stop() {
	http.DefaultClient.CloseIdleConnections()
	var err error
	for _, p := range r.servers {
		overdue := time.AfterFunc(patience, p.kill)
		p.End(syscall.SIGTERM)
		overdue.Stop()
		err = errors.Join(err, p.failure(p.Err))
	}
	r.servers, r.Ports = nil, nil
	must.Succeed(err)
}

// Command runs a subcommand of outcry against the database or the first server. It returns how long that took,
// and its peak of resident bytes as last seen while it ran.
func (r *Rig) Command(stdout io.Writer, args ...string) (took time.Duration, peak int64) {
	p := r.spawn(r.binary, args, stdout)
	defer context.AfterFunc(r.Context, p.kill)()
	for {
		select {
		case <-p.Exited:
			must.Succeed(p.failure(p.Err))
			return time.Since(p.began), peak
		case <-time.After(10 * time.Millisecond):
			peak = max(peak, p.memory().Peak)
		}
	}
}

type process struct {
	*child.Process
	command, log string
	began        time.Time
}

func (r *Rig) spawn(program string, args []string, stdout io.Writer) *process {
	log := must.Get(os.CreateTemp(r.Scratch, "*.log"))
	defer log.Close()
	cmd := exec.Command(program, args...)
	cmd.Env = append(child.Environ(), "OUTCRY_DATABASE_URL="+r.databaseURL, "OUTCRY_API_KEY="+r.Key)
	cmd.Env = append(cmd.Env, r.Env...)
	if r.Ports != nil {
		cmd.Env = append(cmd.Env, "OUTCRY_URL=http://"+address(r.Ports[0]))
	}
	cmd.Stdout, cmd.Stderr = cmp.Or(stdout, io.Writer(log)), log
	// Ctrl-C is kept for this process, which stops its children in order.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	child.SignalIfOrphaned(cmd.SysProcAttr, syscall.SIGKILL)
	began := time.Now()
	return &process{must.Get(child.Start(cmd)), cmd.String(), log.Name(), began}
}

func (p *process) kill() { _ = p.Kill() }

// failure adds the end of the process's log to an error, unless that is nil.
func (p *process) failure(cause error) error {
	if cause == nil {
		return nil
	}
	const shown = 2000
	log, _ := os.ReadFile(p.log)
	return fmt.Errorf("%s: %w\n%s", p.command, cause, log[max(0, len(log)-shown):])
}

func address(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

func freePorts(count int) (ports []int) {
	for range count {
		listener := must.Get(net.Listen("tcp", address(0)))
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}
