package main_test

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/cmd/outcry/node"
	"outcry/domain"
	"outcry/internal/platform/clock"
	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
)

type fields = outcrytest.JSON

var writeSamples = flag.Bool("write-samples", false, "write this version's dump and export to testdata/unreleased")

// Each release lists its migrations and samples in SHA256SUMS. Databases exist that were made from exactly those files.
func TestWhatIsReleasedIsNeverEdited(t *testing.T) {
	lists, err := filepath.Glob("testdata/*/SHA256SUMS")
	require.NoError(t, err)
	require.Contains(t, lists, "testdata/format-1/SHA256SUMS")
	for _, list := range lists {
		text, err := os.ReadFile(list)
		require.NoError(t, err)
		for line := range strings.Lines(string(text)) {
			sum, path, _ := strings.Cut(strings.TrimSpace(line), "  ")
			content, err := os.ReadFile(filepath.Join("../..", path))
			require.NoError(t, err)
			require.Equal(t, sum, fmt.Sprintf("%x", sha256.Sum256(content)),
				"%s is released: put it back, and make the change in a new file", path)
		}
	}
}

// TestSamplesOfEveryVersionStillOpen holds later versions to what earlier ones wrote.
func TestSamplesOfEveryVersionStillOpen(t *testing.T) {
	t.Parallel()
	dumps, err := filepath.Glob("testdata/*/outcry.dump")
	require.NoError(t, err)
	require.NotEmpty(t, dumps)
	for _, dump := range dumps {
		t.Run(filepath.Base(filepath.Dir(dump)), func(t *testing.T) {
			dir, err := filepath.Abs(filepath.Dir(dump))
			require.NoError(t, err)
			succeed(t, "verify", filepath.Join(dir, "auction.jsonl"))
			database := pgtest.EmptyURL(t)
			succeed(t, "restore", filepath.Join(dir, "outcry.dump"), "--database-url", database)

			var written time.Time
			require.NoError(t, pgtest.Connect(t, database).
				QueryRow(t.Context(), `SELECT max(decided_at) FROM events`).Scan(&written))
			later := clock.New()
			later.Advance(max(0, time.Until(written.AddDate(10, 0, 0))))
			s := outcrytest.Start(t, outcrytest.On(database), func(config *node.Config) { config.Clock = later })
			sold := s.Get("/v1/auctions?external_id=sold")
			require.Equal(t, "bob", sold.String("items.0.settlement.buyer_id"))
			require.Equal(t, 3000, sold.Int("items.0.settlement.price"))
			retry := s.WithKey("first").Bid(sold.String("items.0.id"), firstSampleBid).Expect(http.StatusCreated)
			require.Equal(t, "true", retry.Header.Get("Idempotent-Replayed"))

			// The years since the dump are an outage, so this auction is still open.
			open := s.Get("/v1/auctions?external_id=open").String("items.0.id")
			require.Equal(t, 2100, s.Bidder("bob").Bid(open, fields{"max_amount": 9000}).
				Expect(http.StatusCreated).Int("price"))
			s.CatchUp()
			succeed(t, "verify", "--database-url", database)
		})
	}
}

var firstSampleBid = fields{"bidder_id": "ann", "max_amount": 5000}

// TestWriteSamples is what `make samples` runs. Without its flag it only proves that it still can.
func TestWriteSamples(t *testing.T) {
	s := outcrytest.Start(t)
	sold := sampleAuctions(s)
	sampleSale(s)
	sampleCorrections(s)
	s.Bid(s.Auction(fields{"external_id": "open"}), fields{"bidder_id": "ann", "max_amount": 2000}).
		Expect(http.StatusCreated)
	s.CatchUp()
	for _, kind := range domain.Events {
		var found bool
		const query = `SELECT EXISTS (SELECT FROM events WHERE type = $1)`
		require.NoError(t, s.Pool.QueryRow(t.Context(), query, kind.Number).Scan(&found))
		require.True(t, found, "have sampleAuctions or sampleSale give %s, and run make samples", kind.Type)
	}
	if !*writeSamples {
		return
	}

	dir, err := filepath.Abs("testdata/unreleased")
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(dir, 0o755))
	export := s.Get("/v1/auctions/" + sold + "/export").Expect(http.StatusOK).Body
	require.NoError(t, os.WriteFile(filepath.Join(dir, "auction.jsonl"), export, 0o644))
	require.NoError(t, s.Stop())
	require.NoError(t, os.RemoveAll(filepath.Join(dir, "outcry.dump")))
	succeed(t, "backup", filepath.Join(dir, "outcry.dump"), "--database-url", s.DatabaseURL)
}

// sampleAuctions returns the auction with the longest story.
func sampleAuctions(s *outcrytest.Server) string {
	const ok, day = http.StatusOK, 24 * time.Hour
	sold := s.Auction(fields{"external_id": "sold", "starts_at": s.In(time.Minute), "reserve_price": 2500})
	declined, withdrawn := s.Auction(), s.Auction()
	do := func(id, action string, body any) { s.Post("/v1/auctions/"+id+"/"+action, body).Expect(ok) }
	sealed := s.Auction(fields{"external_id": "sealed", "format": "sealed", "rules": fields{"pays": "second"}})
	s.Bid(sealed, fields{"bidder_id": "dee", "amount": 9000}).Expect(http.StatusCreated)
	s.Bid(sealed, fields{"bidder_id": "eli", "amount": 4000}).Expect(http.StatusCreated)
	do(withdrawn, "withdraw", fields{"reason": "damaged in store"})
	do(withdrawn, "take-down", fields{"reason": "a phone number in the photograph"})
	do(withdrawn, "erase", fields{"reason": "the seller asked"})
	s.Advance(2 * time.Minute)

	s.Do(http.MethodPatch, "/v1/auctions/"+sold, fields{"description": "Signed: Müller, Köln"}).Expect(ok)
	do(sold, "lower-reserve", fields{"reserve_price": 2000})
	s.WithKey("first").Bid(sold, firstSampleBid).Expect(http.StatusCreated)
	s.Bid(sold, fields{"bidder_id": "bob", "amount": 1000}).Expect(http.StatusConflict)
	slip := s.Bid(sold, fields{"bidder_id": "cem", "max_amount": 90_000}).Expect(http.StatusCreated).Int("sequence")
	do(sold, "bids/"+strconv.Itoa(slip)+"/void", fields{"reason": "a typing slip"})
	do(sold, "pause", nil)
	do(sold, "resume", nil)
	do(sold, "reschedule", fields{"ends_at": s.In(2 * time.Hour)})
	s.Bid(declined, fields{"bidder_id": "cem", "amount": 1000}).Expect(http.StatusCreated)
	s.Bid(declined, fields{"bidder_id": "ann", "amount": 2000}).Expect(http.StatusCreated)
	s.Advance(2*time.Hour - 100*time.Second)
	s.Bid(sold, fields{"bidder_id": "bob", "max_amount": 3000}).Expect(http.StatusCreated)
	s.Advance(time.Hour)
	do(sold, "offer/extend", fields{"expires_at": s.In(5 * day)})
	s.Advance(6 * day)

	do(sold, "strike/remove", nil)
	do(sold, "offer", nil)
	do(sold, "offer/pay", fields{"bidder_id": "bob"})
	do(declined, "offer", nil)
	do(declined, "offer/decline", fields{"bidder_id": "cem"})
	do(declined, "offer", fields{"bidder_id": "ann", "amount": 1500})
	do(declined, "offer/cancel", nil)
	s.Do(http.MethodPut, "/v1/bidders/cem/block", fields{"reason": "under review"}).Expect(ok)
	s.Do(http.MethodDelete, "/v1/bidders/cem/block", nil).Expect(ok)
	return sold
}

func sampleSale(s *outcrytest.Server) {
	const ok = http.StatusOK
	sale := "/v1/sales/" + s.Post("/v1/sales", fields{
		"title": "Spring sale", "seller_id": "house", "currency": "EUR", "time_zone": "Europe/Berlin",
		"first_close_at": s.In(time.Hour), "stagger_ms": 10_000,
	}).Expect(http.StatusCreated).String("id")
	s.WithHeader("Content-Type", "text/csv").
		Post(sale+"/import", "Lot,Title,Starting Price\n1,Clock,600\n2,Barometer,10\n").Expect(ok)
	s.Do(http.MethodPatch, sale, fields{"title": "Summer sale"}).Expect(ok)
	s.Post(sale+"/publish", nil).Expect(ok)
	s.Do(http.MethodPut, sale+"/approvals/ann", fields{"limit": 100_000}).Expect(ok)
	s.CatchUp()
	lot := s.Get(sale + "/lots").String("items.0.id")
	s.Bid(lot, fields{"bidder_id": "ann", "amount": 60_000}).Expect(http.StatusCreated)
	s.Do(http.MethodDelete, sale+"/approvals/ann", nil)
	s.Advance(5 * 24 * time.Hour)
}

// sampleCorrections takes one lot through charges and all that can follow the close.
func sampleCorrections(s *outcrytest.Server) {
	const ok = http.StatusOK
	sale, lots := apitest.LiveSale(s, fields{
		"premium": []fields{{"from": 0, "basis_points": 2500}}, "tax": fields{"premium_basis_points": 2000},
	}, apitest.NumberedLots(1))
	do := func(action string, body fields) outcrytest.Reply {
		body["reason"] = "a sample"
		return s.Post("/v1/auctions/"+lots["1"]+"/"+action, body)
	}
	s.Bid(lots["1"], fields{"bidder_id": "fay", "max_amount": 5000}).Expect(http.StatusCreated)
	s.Do(http.MethodPut, sale.Path+"/approvals/fay", fields{"tax_exempt": true}).Expect(ok)
	s.Bid(lots["1"], fields{"bidder_id": "fay", "max_amount": 6000}).Expect(http.StatusCreated)
	s.Bid(lots["1"], fields{"bidder_id": "gus", "max_amount": 3000}).Expect(http.StatusCreated)
	s.Do(http.MethodPatch, sale.Path, fields{"commission": []fields{{"from": 0, "basis_points": 1000}}}).Expect(ok)
	s.Advance(2 * time.Hour)
	do("offer/pay", fields{"bidder_id": "fay"}).Expect(ok)
	do("correct", fields{"void_bidder_id": "gus"}).Expect(ok)
	do("payment/reverse", fields{}).Expect(ok)
	do("cancel-sale", fields{}).Expect(ok)
	do("relist", fields{}).Expect(http.StatusCreated)
}
