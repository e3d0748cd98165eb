package outcrytest

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"outcry/cmd/outcry/node"
	"outcry/internal/platform/child"
	"outcry/internal/testing/pgtest"
)

// NATS is a real nats-server with JetStream, on loopback.
type NATS struct {
	URL string
	Dir string // its store

	t       testing.TB
	port    int
	process *child.Process
}

// StartNATS runs a nats-server until the test ends.
func StartNATS(t testing.TB) *NATS {
	t.Helper()
	n := &NATS{t: t, port: pgtest.FreePort(t), Dir: t.TempDir()}
	n.URL = fmt.Sprintf("nats://127.0.0.1:%d", n.port)
	t.Cleanup(n.Kill)
	n.Resume()
	return n
}

// natsServer builds the tool that go.mod names, and returns its path. Tests run it directly, since signals sent to
// `go tool` would not all reach it.
var natsServer = sync.OnceValues(func() (string, error) {
	var complaint strings.Builder
	cmd := exec.Command("go", "tool", "-n", "nats-server")
	cmd.Stderr = &complaint
	path, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("build nats-server: %w\n%s", err, &complaint)
	}
	return strings.TrimSpace(string(path)), nil
})

// Relay is the Option that makes a node relay to this server.
func (n *NATS) Relay(config *node.Config) { config.NATSURL = n.URL }

// Resume starts the server on its port and store, and returns once it answers.
func (n *NATS) Resume() {
	n.t.Helper()
	path, err := natsServer()
	require.NoError(n.t, err)
	n.process, err = child.Start(exec.Command(path,
		"--jetstream", "--store_dir", n.Dir, "--addr", "127.0.0.1", "--port", strconv.Itoa(n.port)))
	require.NoError(n.t, err)
	Eventually(n.t, "NATS answers", func() bool {
		conn, err := nats.Connect(n.URL)
		if err == nil {
			conn.Close()
		}
		return err == nil
	})
}

// Signal signals the server.
func (n *NATS) Signal(signal syscall.Signal) { require.NoError(n.t, n.process.Signal(signal)) }

// Kill is kill -9, and returns once the server is gone.
func (n *NATS) Kill() {
	if n.process != nil {
		n.process.End(syscall.SIGKILL)
	}
}

// Messages returns all that a stream holds, in order.
func (n *NATS) Messages(name string) (messages []*jetstream.RawStreamMsg) {
	n.t.Helper()
	conn, err := nats.Connect(n.URL)
	require.NoError(n.t, err)
	defer conn.Close()
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(Patience))
	require.NoError(n.t, err)
	stream, err := js.Stream(n.t.Context(), name)
	require.NoError(n.t, err)
	state := stream.CachedInfo().State
	for sequence := max(1, state.FirstSeq); sequence <= state.LastSeq; sequence++ {
		message, err := stream.GetMsg(n.t.Context(), sequence)
		require.NoError(n.t, err)
		messages = append(messages, message)
	}
	return messages
}
