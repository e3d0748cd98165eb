package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

func TestADisputeFromTheCommandLine(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	c, id := terminal{t, s.URL}, s.Auction(outcrytest.JSON{"title": "Oak \x1b[2J clock"})
	receipt := "2:" + s.Bidder("ann").Bid(id, outcrytest.JSON{"max_amount": 2000}).Expect(201).String("hash")
	s.Bidder("ben").Bid(id, outcrytest.JSON{"amount": 5000}).Expect(201)
	s.Bidder("cyd").Bid(id, outcrytest.JSON{"amount": 6000}).Expect(201)

	c.prints("ben Bidder 2 bid 50.00 USD and took the lead from Bidder 1", "timeline --bidder ben", id)
	c.prints(`"move": "took_lead"`, "timeline --json", id)
	c.prints("leader's maximum 20.00 as of event 2", "replay --sequence 2", id)
	c.prints("Bidder 3 leads at 60.00 USD", "explain", id, "ann")
	require.NotContains(t, c.exits(0, "explain", id, "ann"), "\x1b")
	c.prints("ben (lead_regained) A dry run", "void --reason slip --dry-run", id, "4")
	c.prints("1 ben 50.00", "void --reason slip", id, "4")
	require.Contains(t, c.exits(1, "void", id, "3"), "reason")
	c.prints("1 ann 10.00", "block ben --void-bids --reason shill")
	c.prints("ben is not blocked", "block ben --lift")
	c.prints("replay", "secret-reads", id)

	file := filepath.Join(t.TempDir(), "auction.jsonl")
	c.exits(0, "export", id, "-o", file)
	verify := func(code int, want string, args ...string) {
		output, got := outcrytest.Run(t, append([]string{"verify"}, args...)...)
		require.Equal(t, code, got, output)
		require.Contains(t, output, want)
	}
	verify(0, "ok: events 6, streams 1, receipts 1", file, "--receipt", receipt)
	verify(0, "ok: events 8, streams 2", "--database-url", s.DatabaseURL)
	verify(0, `"ok": true`, "--database-url", s.DatabaseURL, "--auction", id, "--json")

	export, err := os.ReadFile(file)
	require.NoError(t, err)
	forged := bytes.Replace(export, []byte(`"amount":5000`), []byte(`"amount":5100`), 1)
	require.NoError(t, os.WriteFile(file, forged, 0o600))
	verify(1, "bad event at sequence 3", file)
	verify(1, `"sequence": 3`, file, "--json")
}
