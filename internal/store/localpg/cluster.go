package localpg

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/jackc/pgx/v5"
)

// createCluster builds a missing cluster aside and renames it into place, so
// that an interrupted first start leaves nothing that could pass for data.
func (s *Server) createCluster(ctx context.Context, fill fill) error {
	if _, err := os.Stat(s.path("postgres")); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	draft, err := os.MkdirTemp(s.config.Dir, "postgres.new-")
	if err != nil {
		return fmt.Errorf("create the cluster: %w", err)
	}
	defer os.RemoveAll(draft)
	if err := s.account.own(draft); err != nil {
		return err
	}
	dir, err := os.Open(draft)
	if err != nil {
		return fmt.Errorf("create the cluster: %w", err)
	}
	defer dir.Close()
	if err := fill(s, ctx, dir); err != nil {
		return err
	}
	if err := os.Rename(draft, s.path("postgres")); err != nil {
		return fmt.Errorf("create the cluster: %w", err)
	}
	return syncDir(s.config.Dir)
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func (s *Server) initdb(ctx context.Context, dir *os.File) error {
	unicodeLocale := "C.UTF-8" // so that text search folds the case of letters beyond ASCII
	if runtime.GOOS != "linux" {
		unicodeLocale = "en_US.UTF-8"
	}
	// Trust is safe on the socket: only its directory's owner and root reach it.
	args := []string{
		"--username", role, "--auth-local", "trust", "--auth-host", "scram-sha-256",
		"--encoding", "UTF8", "--locale", "C", "--lc-ctype", unicodeLocale,
	}
	if s.config.Settings["fsync"] == "off" {
		args = append(args, "--no-sync")
	}
	// Every commit waits while a new segment of the log is filled with zeros: 50 ms for the usual 16 MB.
	return s.runTool(ctx, "initdb", dir, append(args, "--wal-segsize=2")...)
}

// runTool runs one of PostgreSQL's programs on a cluster's directory.
func (s *Server) runTool(ctx context.Context, name string, dir *os.File, args ...string) error {
	cmd := s.command(ctx, name, args...)
	cmd.Args = append(cmd.Args, "--pgdata", s.account.lend(cmd, dir))
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, output)
	}
	return nil
}

// prepare makes sure of the database, and of a password if there is a TCP port.
func (s *Server) prepare(ctx context.Context) error {
	conn, err := pgx.Connect(ctx, s.socketURL("postgres"))
	if err != nil {
		return fmt.Errorf("connect to the private PostgreSQL: %w", err)
	}
	defer conn.Close(ctx)

	var standby, exists bool
	const look = `SELECT pg_is_in_recovery(), EXISTS (SELECT FROM pg_database WHERE datname = $1)`
	err = conn.QueryRow(ctx, look, database).Scan(&standby, &exists)
	if err == nil && !exists {
		_, err = conn.Exec(ctx, `CREATE DATABASE `+database)
	}
	if err == nil && !standby && s.config.Port != 0 {
		s.password = rand.Text()
		_, err = conn.Exec(ctx, fmt.Sprintf(`ALTER ROLE %s PASSWORD '%s'`, role, s.password))
	}
	if err != nil {
		return fmt.Errorf("prepare the private PostgreSQL: %w", err)
	}
	return nil
}
