package node_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/store/localpg"
	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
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

// A hostedDatabase is what a provider hands out: a role that owns one database, over TCP.
type hostedDatabase struct {
	port     int
	password string
}

func startHosted(t *testing.T) hostedDatabase {
	hosted := hostedDatabase{port: pgtest.FreePort(t), password: strings.ToLower(rand.Text())}
	postgres, err := localpg.Start(t.Context(), localpg.Config{
		Dir: t.TempDir(), BinDir: pgtest.BinDir(), Port: hosted.port,
		Settings: map[string]string{"fsync": "off", "shared_buffers": "32MB"},
	})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, postgres.Stop()) })
	provider := pgtest.Connect(t, postgres.URL())
	for _, sql := range []string{
		`CREATE ROLE tenant LOGIN PASSWORD '` + hosted.password + `'`,
		`CREATE DATABASE tenant OWNER tenant`,
	} {
		_, err := provider.Exec(t.Context(), sql)
		require.NoError(t, err)
	}
	return hosted
}

func (h hostedDatabase) urlAt(port int) string {
	return fmt.Sprintf(
		"postgres://%s@127.0.0.1:%d/tenant?sslmode=disable",
		url.UserPassword("tenant", h.password),
		port,
	)
}

func TestAHostedDatabaseNeedsNoSuperuser(t *testing.T) {
	t.Parallel()
	hosted := startHosted(t)
	runAuction(t, hosted.urlAt(hosted.port))
}
