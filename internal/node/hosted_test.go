package node_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/database"
	"outcry/internal/localpg"
	"outcry/internal/outcrytest"
	"outcry/internal/pgtest"
)

// runAuction takes an auction through a hand-over to its close.
func runAuction(t *testing.T, databaseURL string) {
	first := outcrytest.Start(t, outcrytest.On(databaseURL))
	second := first.Join()
	id := first.Auction()
	first.Bidder("ann").Bid(id, outcrytest.JSON{"amount": 1000}).Expect(http.StatusCreated)
	require.NoError(t, first.Stop())
	second.Bidder("bob").Bid(id, outcrytest.JSON{"amount": 2000}).Expect(http.StatusCreated)
	second.Advance(2 * time.Hour)
	require.Equal(t, "bob", second.Get("/v1/auctions/"+id).String("outcome.winner_id"))
	for _, outage := range second.Engine.Cluster().View().Outages {
		require.Less(t, outage.End.Sub(outage.Start), 30*time.Minute, "the leap is no outage")
	}
	require.NoError(t, second.Stop())
}

func TestAHostedDatabase(t *testing.T) {
	t.Parallel()
	port, password := pgtest.FreePort(t), strings.ToLower(rand.Text())
	postgres, err := localpg.Start(t.Context(), localpg.Config{
		Dir: t.TempDir(), BinDir: pgtest.BinDir(), Port: port, Settings: map[string]string{"fsync": "off", "shared_buffers": "32MB"},
	})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, postgres.Stop()) })
	provider := pgtest.Connect(t, postgres.URL())
	for _, sql := range []string{`CREATE ROLE tenant LOGIN PASSWORD '` + password + `'`, `CREATE DATABASE tenant OWNER tenant`} {
		_, err := provider.Exec(t.Context(), sql)
		require.NoError(t, err)
	}
	at := func(port int) string {
		return fmt.Sprintf("postgres://%s@127.0.0.1:%d/tenant?sslmode=disable", url.UserPassword("tenant", password), port)
	}

	t.Run("needs no superuser", func(t *testing.T) { runAuction(t, at(port)) })

	throughPgBouncer := func(t *testing.T, mode string) string {
		if _, err := exec.LookPath("pgbouncer"); err != nil {
			t.Skip("pgbouncer is not installed; .ci/run installs it")
		}
		poolerPort, dir := pgtest.FreePort(t), t.TempDir()
		settings := fmt.Sprintf("[databases]\ntenant = host=127.0.0.1 port=%d user=tenant password=%s\n[pgbouncer]\n"+
			"listen_addr = 127.0.0.1\nlisten_port = %d\nunix_socket_dir =\nauth_type = any\npool_mode = %s\ndefault_pool_size = 80\n",
			port, password, poolerPort, mode)
		if os.Geteuid() == 0 {
			settings += "user = nobody\n"
		}
		require.NoError(t, os.WriteFile(filepath.Join(dir, "pgbouncer.ini"), []byte(settings), 0o600))
		pooler := exec.CommandContext(t.Context(), "pgbouncer", filepath.Join(dir, "pgbouncer.ini"))
		require.NoError(t, pooler.Start())
		t.Cleanup(func() { _ = pooler.Wait() })
		probe := pgtest.Connect(t, at(poolerPort))
		outcrytest.Eventually(t, "the pooler answers", func() bool { return probe.Ping(t.Context()) == nil })
		return at(poolerPort)
	}
	t.Run("works through PgBouncer in session mode", func(t *testing.T) { runAuction(t, throughPgBouncer(t, "session")) })

	for _, mode := range []string{"transaction", "statement", "transaction\nserver_round_robin = 1\nmin_pool_size = 3"} {
		t.Run("refuses PgBouncer that shares sessions", func(t *testing.T) {
			_, err := database.Open(t.Context(), database.Config{URL: throughPgBouncer(t, mode), AllowFsyncOff: true}, "test", 1)
			require.ErrorContains(t, err, "use its session mode")
		})
	}
}
