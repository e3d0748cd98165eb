package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	pollInterval = 20 * time.Millisecond
	// lockPatience lets a process that was just killed finish dying.
	lockPatience = 2 * time.Second
	// shutdownPatience covers the last checkpoint of a busy server.
	shutdownPatience = 5 * time.Minute
)

// lockDir makes this process the only one to run dir's PostgreSQL. The kernel
// frees the lock however the process ends.
func lockDir(ctx context.Context, dir string) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(dir, "postgres.lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("lock the data directory: %w", err)
	}
	if err := awaitLock(ctx, file, lockPatience); err != nil {
		_ = file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, fmt.Errorf("%w %s: stop it, or choose another --data-dir", ErrInUse, dir)
		}
		return nil, fmt.Errorf("lock the data directory: %w", err)
	}
	return file, nil
}

func locked(dir string) bool {
	file, err := os.Open(filepath.Join(dir, "postgres.lock"))
	if err != nil {
		return false
	}
	defer file.Close()
	return tryLock(file) != nil
}

func tryLock(file *os.File) error {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}

func awaitLock(ctx context.Context, file *os.File, patience time.Duration) error {
	for deadline := time.Now().Add(patience); ctx.Err() == nil; time.Sleep(pollInterval) {
		if err := tryLock(file); !errors.Is(err, syscall.EWOULDBLOCK) || time.Now().After(deadline) {
			return err
		}
	}
	return ctx.Err()
}

// claimCluster opens the cluster's directory and locks it. Every process of
// the postmaster that is given the file inherits the lock, so holding it
// proves that none from an earlier start is left, which a process id cannot.
func (s *Server) claimCluster(ctx context.Context) (*os.File, error) {
	cluster, err := os.Open(s.path("postgres"))
	if err != nil {
		return nil, fmt.Errorf("open the cluster: %w", err)
	}
	if tryLock(cluster) != nil {
		if pid := s.ownPostmaster(); pid != 0 {
			_ = syscall.Kill(pid, syscall.SIGINT) // left by an outcry that was killed
		}
		if err := awaitLock(ctx, cluster, shutdownPatience); err != nil {
			_ = cluster.Close()
			return nil, fmt.Errorf("wait for the previous PostgreSQL in %s to stop: %w", s.config.Dir, err)
		}
	}
	if s.ownPostmaster() != 0 {
		// PostgreSQL would believe these files if the id now names a zombie
		// or another process, as it often does in a container.
		_ = os.Remove(s.path("postgres/postmaster.pid"))
		_ = os.Remove(filepath.Join(s.socketDir, ".s.PGSQL."+s.port()+".lock"))
	}
	return cluster, nil
}

// ownPostmaster returns the id in PostgreSQL's lock file if this package
// started that process, else 0: one started by hand is left alone.
func (s *Server) ownPostmaster() int {
	if pid := readPID(s.path("postgres.pid")); pid == readPID(s.path("postgres/postmaster.pid")) {
		return pid
	}
	return 0
}

func readPID(path string) int {
	text, _ := os.ReadFile(path) // no file, no id
	first, _, _ := strings.Cut(string(text), "\n")
	pid, _ := strconv.Atoi(first)
	return max(pid, 0)
}
