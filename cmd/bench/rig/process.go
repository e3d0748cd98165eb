package rig

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

const patience = time.Minute // for a server to start or stop

// A Server is a process that answers on loopback.
type Server struct {
	Port       int
	ReadyAfter time.Duration // from its start to its first 200 at /readyz

	metricsPort int
	key         string
	process     *process
}

// Serve starts an Outcry node with its default settings, but for any flags.
func (s *Site) Serve(ctx context.Context, flags ...string) (*Server, error) {
	ports, err := freePorts(2)
	if err != nil {
		return nil, err
	}
	server := &Server{Port: ports[0], metricsPort: ports[1], key: s.rig.Key}
	return server, s.start(ctx, server, s.rig.binary, append([]string{"serve", "--metrics-listen", address(server.metricsPort)}, flags...)...)
}

// Rival starts this program again, as the rival that the arguments name.
func (s *Site) Rival(ctx context.Context, args ...string) (*Server, error) {
	ports, err := freePorts(1)
	self, missing := os.Executable()
	if err := errors.Join(err, missing); err != nil {
		return nil, err
	}
	server := &Server{Port: ports[0]}
	return server, s.start(ctx, server, self, args...)
}

func (s *Site) start(ctx context.Context, server *Server, program string, args ...string) (err error) {
	if server.process, err = s.spawn(program, append(args, "--listen", address(server.Port)), nil); err != nil {
		return err
	}
	s.Servers = append(s.Servers, server)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for server.Call(ctx, Request{Path: "/readyz"}, io.Discard) != nil {
		select {
		case <-server.process.exited:
			return server.process.failure(errors.New("it stopped before it was ready"))
		case <-ctx.Done():
			return server.process.failure(fmt.Errorf("it never got ready: %w", ctx.Err()))
		case <-time.After(5 * time.Millisecond):
		}
	}
	server.ReadyAfter = time.Since(server.process.began)
	return nil
}

func (s *Server) stop() error {
	http.DefaultClient.CloseIdleConnections()
	_ = s.process.cmd.Process.Signal(syscall.SIGTERM)
	defer time.AfterFunc(patience, s.process.kill).Stop()
	return s.process.wait()
}

// A Finished command is one that exited with 0.
type Finished struct {
	Elapsed    time.Duration
	PeakMemory int64 // resident bytes, as last seen while it ran
}

// Command runs a subcommand of outcry against the site's database or its first server.
func (s *Site) Command(ctx context.Context, stdout io.Writer, args ...string) (Finished, error) {
	p, err := s.spawn(s.rig.binary, args, stdout)
	if err != nil {
		return Finished{}, err
	}
	defer context.AfterFunc(ctx, p.kill)()
	for peak := int64(0); ; {
		select {
		case <-p.exited:
			return Finished{time.Since(p.began), peak}, p.wait()
		case <-time.After(10 * time.Millisecond):
			peak = max(peak, memoryOf(p.cmd.Process.Pid).Peak)
		}
	}
}

type process struct {
	cmd    *exec.Cmd
	log    string
	began  time.Time
	exited chan struct{}
	err    error
}

// spawn hides the caller's OUTCRY_ variables, which could name a real database or server.
func (s *Site) spawn(program string, args []string, stdout io.Writer) (*process, error) {
	log, err := os.CreateTemp(s.rig.Dir, "*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(program, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OUTCRY_") })
	cmd.Env = append(cmd.Env, "OUTCRY_DATABASE_URL="+s.URL, "OUTCRY_API_KEY="+s.rig.Key)
	cmd.Env = append(cmd.Env, s.Env...)
	if len(s.Servers) > 0 {
		cmd.Env = append(cmd.Env, "OUTCRY_URL=http://"+address(s.Servers[0].Port))
	}
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, childAttributes()
	if stdout != nil {
		cmd.Stdout = stdout
	}
	p := &process{cmd: cmd, log: log.Name(), began: time.Now(), exited: make(chan struct{})}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		p.err = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

func (p *process) kill() { _ = p.cmd.Process.Kill() }

func (p *process) wait() error {
	if <-p.exited; p.err != nil {
		return p.failure(p.err)
	}
	return nil
}

func (p *process) failure(cause error) error {
	const shown = 2000
	log, _ := os.ReadFile(p.log)
	return fmt.Errorf("%s: %w\n%s", p.cmd, cause, log[max(0, len(log)-shown):])
}

func address(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

func freePorts(count int) (ports []int, err error) {
	for range count {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports = append(ports, int(listener.Addr().(*net.TCPAddr).AddrPort().Port()))
	}
	return ports, nil
}
