//go:build slow

package node_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/store/database"
	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
)

func (h hostedDatabase) throughPgBouncer(t *testing.T, mode string) string {
	port, file := pgtest.FreePort(t), filepath.Join(t.TempDir(), "pgbouncer.ini")
	settings := fmt.Sprintf(`[databases]
tenant = host=127.0.0.1 port=%d user=tenant password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
default_pool_size = 80
pool_mode = %s
`, h.port, h.password, port, mode)
	if os.Geteuid() == 0 {
		settings += "user = nobody\n"
	}
	require.NoError(t, os.WriteFile(file, []byte(settings), 0o600))
	pooler := exec.CommandContext(t.Context(), "pgbouncer", file)
	require.NoError(t, pooler.Start())
	t.Cleanup(func() { _ = pooler.Wait() })
	probe := pgtest.Connect(t, h.urlAt(port))
	outcrytest.Eventually(t, "the pooler answers", func() bool { return probe.Ping(t.Context()) == nil })
	return h.urlAt(port)
}

func TestPgBouncer(t *testing.T) {
	t.Parallel()
	hosted := startHosted(t)
	t.Run("works in session mode", func(t *testing.T) { runAuction(t, hosted.throughPgBouncer(t, "session")) })

	modes := []string{"transaction", "statement", "transaction\nserver_round_robin = 1\nmin_pool_size = 3"}
	for _, mode := range modes {
		t.Run("is refused when it shares sessions", func(t *testing.T) {
			config := database.Config{URL: hosted.throughPgBouncer(t, mode), AllowFsyncOff: true}
			_, err := database.Open(t.Context(), config, "test", 1)
			require.ErrorContains(t, err, "use its session mode")
		})
	}
}
