package outcrytest

import (
	"fmt"
	"hash/crc32"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/platform/child"
	"outcry/internal/testing/pgtest"
)

// Binary returns the path of outcry, built from this checkout.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	require.NoError(t, err)
	return path
}

// build keeps one binary for each checkout, so that test packages share the linking.
var build = sync.OnceValues(func() (string, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("find the module: %w", err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "outcry-tests", fmt.Sprintf("%x", crc32.ChecksumIEEE(module)))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	turn, err := os.Open(dir)
	if err != nil {
		return "", err
	}
	defer turn.Close()
	if err := syscall.Flock(int(turn.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	path := filepath.Join(dir, "outcry")
	output, err := exec.Command("go", "build", "-buildvcs=false", "-o", path, "outcry/cmd/outcry").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("build outcry: %w\n%s", err, output)
	}
	// go test keeps a result until a file that the test opened changes; it knows nothing of this build.
	_, err = os.ReadDir(filepath.Join(filepath.Dir(strings.TrimSpace(string(module))), "cmd", "outcry"))
	return path, err
})

// Command prepares the binary to run in an empty directory, with AdminKey and
// none of the caller's own OUTCRY_ settings.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(Binary(t), args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(child.Environ(),
		"OUTCRY_API_KEY="+AdminKey, "OUTCRY_ALLOW_FSYNC_OFF=true", "OUTCRY_POSTGRES_BIN="+pgtest.BinDir())
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// Run runs a subcommand to its end, and returns all that it printed and its exit code.
func Run(t testing.TB, args ...string) (output string, code int) {
	t.Helper()
	cmd := Command(t, args...)
	var text strings.Builder
	cmd.Stdout, cmd.Stderr = &text, &text
	require.NoError(t, cmd.Start())
	overdue := time.AfterFunc(Patience, func() { _ = cmd.Process.Kill() })
	_ = cmd.Wait() // the exit code tells
	require.True(t, overdue.Stop(), "outcry %s did not end:\n%s", args, &text)
	return text.String(), cmd.ProcessState.ExitCode()
}

// A Process is the real binary, serving, and a Client with its admin key.
type Process struct {
	Client
	URL string

	cmd   *exec.Cmd
	child *child.Process
	log   string // the file that it prints to
}

// Serve runs `outcry serve` on a free port until the test ends, and returns once it is ready.
func Serve(t testing.TB, flags ...string) *Process {
	t.Helper()
	return Launch(t, Command(t, append([]string{"serve"}, flags...)...))
}

// Launch is Serve for a Command that the test has adjusted. It adds --listen.
func Launch(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	return Spawn(t, cmd).AwaitReady()
}

// Spawn is Launch without the wait.
func Spawn(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	address := fmt.Sprintf("127.0.0.1:%d", pgtest.FreePort(t))
	cmd.Args = append(cmd.Args, "--listen", address)
	return spawnAt(t, cmd, "http://"+address)
}

// Restart runs an ended process again, with the same flags and address.
func (p *Process) Restart() *Process {
	p.t.Helper()
	cmd := exec.Command(p.cmd.Path, p.cmd.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = p.cmd.Dir, p.cmd.Env, p.cmd.SysProcAttr
	return LaunchAt(p.t, cmd, p.URL)
}

// LaunchAt starts a Command that will serve at url, and waits until it is ready.
func LaunchAt(t testing.TB, cmd *exec.Cmd, url string) *Process {
	t.Helper()
	return spawnAt(t, cmd, url).AwaitReady()
}

func spawnAt(t testing.TB, cmd *exec.Cmd, url string) *Process {
	t.Helper()
	log, err := os.CreateTemp(t.TempDir(), "")
	require.NoError(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	p := &Process{Client: NewClient(t, url, AdminKey), URL: url, cmd: cmd, log: log.Name()}
	p.child, err = child.Start(cmd)
	require.NoError(t, err)
	t.Cleanup(func() {
		p.Signal(syscall.SIGCONT)
		p.Interrupt()
		if t.Failed() {
			t.Logf("outcry at %s printed:\n%s", url, p.Output())
		}
	})
	return p
}

// AwaitReady returns the process once it can take bids.
func (p *Process) AwaitReady() *Process {
	p.t.Helper()
	Eventually(p.t, "outcry is ready", func() bool {
		require.False(p.t, p.ended(), "outcry exited")
		reply, err := p.Try(http.MethodGet, "/readyz", nil)
		return err == nil && reply.Status == http.StatusOK
	})
	return p
}

func (p *Process) ended() bool {
	select {
	case <-p.child.Exited:
		return true
	default:
		return false
	}
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Output is all that the process has printed so far.
func (p *Process) Output() string {
	text, err := os.ReadFile(p.log)
	require.NoError(p.t, err)
	return string(text)
}

// Signal signals the process's whole group, as a terminal does.
func (p *Process) Signal(signal syscall.Signal) {
	if !p.ended() {
		_ = syscall.Kill(-p.PID(), signal) // it may have ended since
	}
}

// Kill is kill -9, and returns once the process is gone.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.child.Exited
}

// Interrupt is Ctrl-C, and returns the exit code.
func (p *Process) Interrupt() int {
	p.t.Helper()
	p.http.CloseIdleConnections()
	p.Signal(syscall.SIGINT)
	return p.Wait()
}

// Wait returns the exit code of a process that has been told to stop.
func (p *Process) Wait() int {
	p.t.Helper()
	defer p.Kill()
	Eventually(p.t, "outcry has stopped", p.ended)
	return p.cmd.ProcessState.ExitCode()
}
