package main_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/store/localpg"
	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
)

// firstStart serves with no settings at all, and returns once the welcome is printed.
func firstStart(t *testing.T) (server *outcrytest.Process, dataDir string) {
	cmd := outcrytest.Command(t, "serve")
	cmd.Env = slices.DeleteFunc(cmd.Env, func(entry string) bool {
		return strings.HasPrefix(entry, "OUTCRY_API_KEY=") || strings.HasPrefix(entry, "OUTCRY_ALLOW_FSYNC_OFF=")
	})
	server = outcrytest.Launch(t, cmd)
	outcrytest.Eventually(t, "the welcome is printed", func() bool {
		return strings.Contains(server.Output(), "curl ")
	})
	return server, filepath.Join(cmd.Dir, "outcry-data")
}

func TestTheFirstStartShowsAKeyOnce(t *testing.T) {
	t.Parallel()
	server, dataDir := firstStart(t)
	output, code := outcrytest.Run(t, "serve", "--data-dir", dataDir, "--listen", "127.0.0.1:0")
	require.Equal(t, 1, code)
	require.Contains(t, output, "another outcry is using the data directory")

	key := regexp.MustCompile(`OUTCRY_API_KEY=(\S+)`).FindStringSubmatch(server.Output())[1]
	require.Zero(t, server.Interrupt())
	server = server.Restart()
	server.WithCredential(key).Auction()
	require.NotContains(t, server.Output(), key)
}

// The other tests run as whoever runs the suite; this one covers the other case for root.
func TestAnOrdinaryUserCanServe(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("every test here runs as an ordinary user already")
	}
	const nobody = 65534
	home, err := os.MkdirTemp("/tmp", "outcry-home-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(home)) })
	require.NoError(t, os.Chown(home, nobody, nobody))
	program, err := os.ReadFile(outcrytest.Binary(t))
	require.NoError(t, err)
	syscall.ForkLock.RLock() // a process forked meanwhile would keep the file open for writing, and so not runnable
	err = os.WriteFile(filepath.Join(home, "outcry"), program, 0o755)
	syscall.ForkLock.RUnlock()
	require.NoError(t, err)

	cmd := outcrytest.Command(t, "serve")
	cmd.Path, cmd.Dir, cmd.Env = filepath.Join(home, "outcry"), home, append(cmd.Env, "HOME="+home)
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	server := outcrytest.Launch(t, cmd)
	server.Bidder("ann").Bid(server.Auction(), outcrytest.JSON{"amount": 1000}).Expect(http.StatusCreated)
	require.Zero(t, server.Interrupt())
}

func TestTestModeLetsFourDaysPassAtOnceAndKeepsNothing(t *testing.T) {
	t.Parallel()
	cmd, temporary := outcrytest.Command(t, "serve", "--test"), t.TempDir()
	cmd.Env = append(cmd.Env, "TMPDIR="+temporary)
	server := outcrytest.Launch(t, cmd)
	id := server.Auction()
	ann := server.Bidder("ann")
	ann.Bid(id, outcrytest.JSON{"amount": 1000}).Expect(http.StatusCreated)

	leap := outcrytest.JSON{"advance_ms": (4*24*time.Hour + 6*time.Hour).Milliseconds()}
	ann.Post("/v1/test/clock", leap).Expect(http.StatusForbidden)
	server.Post("/v1/test/clock", leap).Expect(http.StatusOK)
	auction := server.Get("/v1/auctions/" + id)
	require.Equal(t, "ann", auction.String("outcome.winner_id"))
	require.WithinDuration(t, auction.Time("ends_at"), auction.Time("outcome.closed_at"), time.Minute)
	require.Equal(t, 1, server.Get("/v1/bidders/ann").Int("strikes"), "the payment window ran from the close")

	require.Zero(t, server.Interrupt())
	for _, dir := range []string{cmd.Dir, temporary} {
		left, err := os.ReadDir(dir)
		require.NoError(t, err)
		require.Empty(t, left)
	}
}

func TestAWrongSettingIsNamed(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	for complaint, flags := range map[string][]string{
		"never on real data":    {"--test"},
		"24 or more":            {"--api-key", "short"},
		"--advertise":           {"--advertise", "10.0.0.1:8080"},
		"go together":           {"--tls-cert", "cert.pem"},
		"--listen":              {"--listen", "8080"},
		"--metrics-listen":      {"--metrics-listen", "9090"},
		"--request-timeout":     {"--request-timeout=-1s"},
		"connect to PostgreSQL": {"--database-url", strings.Replace(database, "outcry_test_", "misspelt_", 1)},
	} {
		output, code := outcrytest.Run(t,
			append([]string{"serve", "--listen", "127.0.0.1:0", "--database-url", database}, flags...)...)
		require.NotZero(t, code, output)
		require.Contains(t, output, complaint)
	}
}

func TestServeWaitsForItsDatabase(t *testing.T) {
	t.Parallel()
	config := localpg.Config{Dir: t.TempDir(), BinDir: pgtest.BinDir(), Settings: map[string]string{"fsync": "off"}}
	postgres, err := localpg.Start(t.Context(), config)
	require.NoError(t, err)
	require.NoError(t, postgres.Stop())

	waiting := func() *outcrytest.Process {
		server := outcrytest.Spawn(t, outcrytest.Command(t, "serve", "--database-url", postgres.URL()))
		outcrytest.Eventually(t, "it says why it waits", func() bool {
			return strings.Contains(server.Output(), "waiting for PostgreSQL")
		})
		return server
	}
	require.Equal(t, 1, waiting().Interrupt(), "Ctrl-C ends the wait")

	server := waiting()
	postgres, err = localpg.Start(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, postgres.Stop()) })
	server.AwaitReady()
	server.Auction()
	require.Zero(t, server.Interrupt())
}
