package main_test

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
)

func succeed(t *testing.T, args ...string) string {
	t.Helper()
	output, code := outcrytest.Run(t, args...)
	require.Zero(t, code, output)
	return output
}

func TestABackupTakenUnderLoadCarriesOnInANewCluster(t *testing.T) {
	t.Parallel()
	original, restored, dump := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "outcry.dump")
	server := outcrytest.Serve(t, "--data-dir", original)
	auction, token := server.Auction(noJumpLimit), server.Bidder("ann").Credential
	var bidders crowd
	bidders.bidUntilCutOff(t, server.Client, auction)
	bidders.mu.Lock()
	before := crowd{answers: slices.Clone(bidders.answers)}
	bidders.mu.Unlock()
	succeed(t, "backup", dump, "--data-dir", original)
	require.Zero(t, server.Interrupt())
	bidders.bidders.Wait()

	output, code := outcrytest.Run(t, "restore", dump, "--data-dir", original)
	require.Equal(t, 1, code)
	require.Contains(t, output, "already has tables")
	require.Contains(t, succeed(t, "restore", dump, "--data-dir", restored), "ok: events")

	server = outcrytest.Serve(t, "--data-dir", restored)
	before.requireKept(t, server.Client, auction)
	server.WithCredential(token).Bid(auction, outcrytest.JSON{"amount": 987_654_321}).Expect(http.StatusCreated)
	outcrytest.Eventually(t, "the projections carry on", func() bool {
		return strings.Contains(string(server.Get("/v1/auctions").Body), `"price":987654321`)
	})
	succeed(t, "verify", "--data-dir", restored)
}

func TestBackupsWorkWithAnySearchPath(t *testing.T) {
	t.Parallel()
	execute := func(t *testing.T, url, sql string) {
		pool := pgtest.Connect(t, url)
		_, err := pool.Exec(t.Context(), strings.ReplaceAll(sql, "$database", pool.Config().ConnConfig.Database))
		require.NoError(t, err)
	}
	// A shared database has a table of the host's, and a schema for Outcry.
	const shared = `CREATE TABLE public.orders (); CREATE SCHEMA "Our lots";`
	const inURL = "&search_path=%22Our%20lots%22&pool_max_conns=9"
	databases := map[string]func(*testing.T) string{
		"plain": func(t *testing.T) string { return pgtest.EmptyURL(t) },
		"path on the database": func(t *testing.T) string {
			url := pgtest.EmptyURL(t)
			execute(t, url, shared+`ALTER DATABASE $database SET search_path = "Our lots"`)
			return url
		},
		"path in the URL": func(t *testing.T) string {
			url := pgtest.EmptyURL(t)
			execute(t, url, shared)
			return url + inURL
		},
	}
	for from, source := range databases {
		s := outcrytest.Start(t, outcrytest.On(source(t)))
		id, dump := s.Auction(), filepath.Join(t.TempDir(), "outcry.dump")
		s.Bidder("ann").Bid(id, outcrytest.JSON{"amount": 1000}).Expect(http.StatusCreated)
		require.NoError(t, s.Stop())
		succeed(t, "backup", dump, "--database-url", s.DatabaseURL)

		for to, target := range databases {
			t.Run(from+" to "+to, func(t *testing.T) {
				url := target(t)
				require.Contains(t, succeed(t, "restore", dump, "--database-url", url), "ok: events 2")
				succeed(t, "rebuild", "--database-url", url)
				restored := outcrytest.Start(t, outcrytest.On(url))
				restored.Bidder("bob").Bid(id, outcrytest.JSON{"amount": 2000}).Expect(http.StatusCreated)
				if from == "plain" && to == "plain" {
					return
				}
				var stray []string
				require.NoError(t, restored.Pool.QueryRow(t.Context(), `
					SELECT ARRAY(SELECT tablename FROM pg_tables WHERE schemaname = 'public'
						AND tablename <> 'orders')`,
				).Scan(&stray))
				require.Empty(t, stray)
			})
		}
	}
}
