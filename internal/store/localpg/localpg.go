// Package localpg runs a private PostgreSQL from the binaries installed on the
// machine. It deletes no database but those in a TempDir.
//
// It touches only these names in its directory, which may hold other things:
//
//	postgres/         the cluster
//	postgres.socket/  the socket, when the path is short enough for one
//	postgres.log      PostgreSQL's log
//	postgres.pid      the postmaster that this package last started
//	postgres.url      where other commands find the running server
//	postgres.lock     held by the process that runs the server
package localpg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"outcry/internal/platform/child"
)

// Config says where and how to run PostgreSQL. Only Dir is required.
type Config struct {
	// Dir holds everything. It is created if need be.
	Dir string
	// BinDir holds initdb and postgres. Empty means: look for them.
	BinDir string
	// Port, if not zero, also opens that TCP port on loopback, with a password.
	Port int
	// Settings override the defaults, by PostgreSQL's own names.
	Settings map[string]string
}

// ErrInUse means that another process is running the directory's PostgreSQL.
var ErrInUse = errors.New("another outcry is using the data directory")

const (
	role         = "outcry"
	database     = "outcry"
	socketPort   = 5432 // without TCP, the port only names the socket
	restartPause = time.Second
)

// Server is a running PostgreSQL. If it dies it is started again, until Stop.
type Server struct {
	config    Config
	account   account
	lock      *os.File
	socketDir string
	password  string

	closing context.Context
	close   context.CancelFunc

	mu      sync.Mutex
	running *child.Process // nil while halted on purpose
}

// Start creates the cluster if there is none, and returns once it takes connections.
func Start(ctx context.Context, config Config) (*Server, error) {
	return start(ctx, config, (*Server).initdb)
}

// fill writes a new cluster into an empty directory.
type fill func(s *Server, ctx context.Context, dir *os.File) error

func start(ctx context.Context, config Config, fill fill) (*Server, error) {
	var err error
	if config.Dir, err = filepath.Abs(config.Dir); err != nil {
		return nil, fmt.Errorf("find the data directory: %w", err)
	}
	if err := os.MkdirAll(config.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the data directory: %w", err)
	}
	s := &Server{config: config}
	if s.lock, err = lockDir(ctx, config.Dir); err != nil {
		return nil, err
	}
	s.closing, s.close = context.WithCancel(context.WithoutCancel(ctx))
	if err := s.open(ctx, fill); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

func (s *Server) open(ctx context.Context, fill fill) (err error) {
	if s.config.BinDir, err = binariesFor(s.config.BinDir, s.path("postgres")); err != nil {
		return err
	}
	if s.account, err = accountFor(s.path("postgres")); err != nil {
		return err
	}
	if err := s.makeSocketDir(); err != nil {
		return err
	}
	if err := s.createCluster(ctx, fill); err != nil {
		return err
	}
	if err := s.Resume(ctx); err != nil {
		return err
	}
	if err := s.prepare(ctx); err != nil {
		return err
	}
	return os.WriteFile(s.path("postgres.url"), []byte(s.URL()), 0o600)
}

// URL reaches the database through the private socket.
func (s *Server) URL() string { return s.socketURL(database) }

// TCPURL reaches the database through Config.Port.
func (s *Server) TCPURL() string {
	return fmt.Sprintf("postgres://%s:%s@127.0.0.1:%s/%s?sslmode=disable", role, s.password, s.port(), database)
}

func (s *Server) socketURL(name string) string {
	// Unlike pgx, libpq does not read "+" as a space.
	host := strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(s.socketDir))
	return fmt.Sprintf("postgres:///%s?host=%s&port=%s&user=%s&sslmode=disable", name, host, s.port(), role)
}

func (s *Server) port() string { return strconv.Itoa(cmp.Or(s.config.Port, socketPort)) }

func (s *Server) path(name string) string { return filepath.Join(s.config.Dir, name) }

// Stop shuts PostgreSQL down cleanly and frees the directory. It may be called twice.
func (s *Server) Stop() error {
	if s.closing.Err() != nil {
		return nil
	}
	s.close()
	err := s.Halt()
	_ = os.Remove(s.path("postgres.url"))
	if s.socketDir != "" {
		_ = os.Remove(s.socketDir) // a clean shutdown has emptied it
	}
	return errors.Join(err, s.lock.Close())
}

// Halt shuts PostgreSQL down cleanly and leaves it down until Resume.
func (s *Server) Halt() error { return s.end(syscall.SIGINT) }

// Kill is kill -9 of PostgreSQL, which stays down until Resume.
func (s *Server) Kill() error { return s.end(syscall.SIGKILL) }

func (s *Server) end(signal syscall.Signal) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running == nil {
		return nil
	}
	s.running.End(signal)
	s.running = nil
	// Backends outlive a killed postmaster by a moment.
	cluster, err := s.claimCluster(context.Background())
	if err != nil {
		return err
	}
	return cluster.Close()
}

// Resume starts PostgreSQL after Halt or Kill, at the same address.
func (s *Server) Resume(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running != nil {
		return nil
	}
	return s.run(ctx)
}

// run needs s.mu.
func (s *Server) run(ctx context.Context) error {
	p, err := s.launch(ctx)
	if err != nil {
		return err
	}
	s.running = p
	go s.supervise(p)
	return nil
}

// supervise replaces p if it exits while it is still the one meant to run.
func (s *Server) supervise(p *child.Process) {
	<-p.Exited
	for s.replace(p) != nil && s.closing.Err() == nil {
		time.Sleep(restartPause)
	}
}

func (s *Server) replace(p *child.Process) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running != p {
		return nil
	}
	slog.Error("the private PostgreSQL exited; starting it again", "log", s.path("postgres.log"))
	err := s.run(s.closing)
	if err != nil {
		slog.Error("the private PostgreSQL did not start", "error", err)
	}
	return err
}

// Reach returns the URL of the directory's existing database, whether or not
// a server is running on it, and a function to call when done with it.
func Reach(ctx context.Context, config Config) (address string, release func() error, err error) {
	if _, err := os.Stat(filepath.Join(config.Dir, "postgres")); err != nil {
		return "", nil, fmt.Errorf("no database in %s: %w", config.Dir, err)
	}
	if address, ok := Running(ctx, config.Dir); ok {
		return address, func() error { return nil }, nil
	}
	server, err := Start(ctx, config)
	if err != nil {
		return "", nil, err
	}
	return server.URL(), server.Stop, nil
}

// Running returns the URL of the server that a live process runs in dir, if one does.
func Running(ctx context.Context, dir string) (string, bool) {
	address, err := os.ReadFile(filepath.Join(dir, "postgres.url"))
	if err != nil || !locked(dir) {
		return "", false
	}
	return string(address), ping(ctx, string(address)) == nil
}
