package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"outcry/internal/platform/child"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// maxLogBytes is the size past which a start sets the log aside.
	maxLogBytes = 16 << 20
	// maxSocketDir leaves room for the socket's name in the 104 bytes that macOS allows.
	maxSocketDir = 85
)

// launch starts PostgreSQL and waits, through any crash recovery, until it answers.
func (s *Server) launch(ctx context.Context) (*child.Process, error) {
	p, err := s.spawn(ctx)
	if err != nil {
		return nil, err
	}
	for {
		err := ping(ctx, s.socketURL("postgres"))
		if err == nil {
			return p, nil
		}
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code != "57P03" { // 57P03: still starting
			p.End(syscall.SIGINT)
			return nil, fmt.Errorf("connect to the private PostgreSQL: %w", err)
		}
		select {
		case <-p.Exited:
			return nil, fmt.Errorf("PostgreSQL did not start; %s ends:\n%s", s.path("postgres.log"), s.logTail())
		case <-ctx.Done():
			p.End(syscall.SIGINT)
			return nil, ctx.Err()
		case <-time.After(2 * pollInterval):
		}
	}
}

func (s *Server) spawn(ctx context.Context) (*child.Process, error) {
	cluster, err := s.claimCluster(ctx)
	if err != nil {
		return nil, err
	}
	defer cluster.Close()
	sockets, err := os.Open(s.socketDir)
	if err != nil {
		return nil, fmt.Errorf("open the socket directory: %w", err)
	}
	defer sockets.Close()
	log, err := s.openLog()
	if err != nil {
		return nil, fmt.Errorf("open PostgreSQL's log: %w", err)
	}
	defer log.Close()

	cmd := s.command(context.WithoutCancel(ctx), "postgres")
	cmd.Args = append(cmd.Args, "-D", s.account.lend(cmd, cluster), "-k", `"`+s.account.lend(cmd, sockets)+`"`)
	for name, value := range s.settings() {
		cmd.Args = append(cmd.Args, "-c", name+"="+value)
	}
	cmd.Stdout, cmd.Stderr = log, log
	p, err := child.Start(cmd)
	if err != nil {
		return nil, fmt.Errorf("start PostgreSQL: %w", err)
	}
	if err := os.WriteFile(s.path("postgres.pid"), []byte(strconv.Itoa(p.Pid)), 0o600); err != nil {
		p.End(syscall.SIGINT)
		return nil, fmt.Errorf("record PostgreSQL's process id: %w", err)
	}
	return p, nil
}

func (s *Server) makeSocketDir() (err error) {
	dir := s.path("postgres.socket")
	// A connection string reads a comma as the start of a second host.
	if len(dir) <= maxSocketDir && !strings.ContainsAny(dir, `,"`) {
		err = os.MkdirAll(dir, 0o700)
	} else {
		dir, err = os.MkdirTemp("/tmp", "outcry-socket-")
	}
	if err != nil {
		return fmt.Errorf("create the socket directory: %w", err)
	}
	s.socketDir = dir
	return s.account.own(dir)
}

func (s *Server) openLog() (*os.File, error) {
	path := s.path("postgres.log")
	if info, err := os.Stat(path); err == nil && info.Size() > maxLogBytes {
		_ = os.Rename(path, path+".old") // at worst the log grows on
	}
	return os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
}

func (s *Server) logTail() string {
	text, _ := os.ReadFile(s.path("postgres.log"))
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-6):], "\n")
}

func ping(ctx context.Context, address string) error {
	conn, err := pgconn.Connect(ctx, address)
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}
