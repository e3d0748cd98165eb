package pgtest

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"outcry/internal/store/localpg"
)

const (
	// serverVariable names the server that tests should use.
	serverVariable = "OUTCRY_TEST_DATABASE_URL"
	// keeperVariable turns a copy of a test binary into the shared server's keeper.
	keeperVariable = "OUTCRY_TEST_KEEPER_DIR"
	// linger bridges the gap between one test package and the next.
	linger = 5 * time.Second
)

// BinDir is the PostgreSQL installation under test, for localpg.Config.
func BinDir() string { return os.Getenv("OUTCRY_POSTGRES_BIN") }

var serverURL = sync.OnceValues(func() (string, error) {
	if address := os.Getenv(serverVariable); address != "" {
		return address, nil
	}
	name := fmt.Sprintf("outcry-pgtest-%d-%x", os.Getuid(), crc32.ChecksumIEEE([]byte(BinDir())))
	return joinShared(filepath.Join(os.TempDir(), name))
})

// joinShared registers this process as a user of the server in dir, and
// starts a keeper if the server is not running.
func joinShared(dir string) (string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	// Never closed: the kernel drops the lock when the process ends.
	if _, err := lock(dir, "users", syscall.LOCK_SH); err != nil {
		return "", err
	}
	turn, err := lock(dir, "starting", syscall.LOCK_EX)
	if err != nil {
		return "", err
	}
	defer syscall.Close(turn)

	if address, ok := localpg.Running(context.Background(), dir); ok {
		return address, nil
	}
	return startKeeper(dir)
}

func lock(dir, name string, how int) (int, error) {
	descriptor, err := syscall.Open(filepath.Join(dir, name), syscall.O_CREAT|syscall.O_RDWR|syscall.O_CLOEXEC, 0o600)
	if err != nil {
		return 0, err
	}
	if err := syscall.Flock(descriptor, how); err != nil {
		return 0, errors.Join(err, syscall.Close(descriptor))
	}
	return descriptor, nil
}

// startKeeper runs this binary again, detached, because the server must
// outlive this process if others are using it by then.
func startKeeper(dir string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	keeper := exec.Command(self)
	keeper.Env = append(os.Environ(), keeperVariable+"="+dir)
	keeper.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	output, err := keeper.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := keeper.Start(); err != nil {
		return "", err
	}
	complaint, _ := io.ReadAll(output) // the keeper closes it once the server is up
	if address, ok := localpg.Running(context.Background(), dir); ok {
		return address, nil
	}
	return "", fmt.Errorf("start PostgreSQL for tests: %s", complaint)
}

func init() {
	if dir := os.Getenv(keeperVariable); dir != "" {
		if err := keep(dir); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

// keep runs the server until it has had no user for a while.
func keep(dir string) error {
	// These settings are fit for tests, and not for data.
	config := localpg.Config{Dir: dir, BinDir: BinDir(), Settings: map[string]string{
		"fsync": "off", "full_page_writes": "off", "max_connections": "1000",
		"shared_buffers": "256MB", "max_wal_size": "512MB", "min_wal_size": "64MB",
	}}
	server, err := localpg.Start(context.Background(), config)
	if err != nil {
		return err
	}
	_ = os.Stdout.Close()
	for {
		time.Sleep(linger)
		// The lock is held through the shutdown, so a newcomer waits and starts afresh.
		if _, err := lock(dir, "users", syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			return errors.Join(server.Stop(), os.RemoveAll(filepath.Join(dir, "postgres")))
		}
	}
}
