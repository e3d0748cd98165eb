package main_test

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/outcrytest"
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
