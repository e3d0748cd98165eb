package disputes_test

import (
	"bytes"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
	"outcry/projections/audit"
)

type object = outcrytest.JSON

func TestADisputeThroughTheRoutes(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction(object{"reserve_price": 987_654})
	path := "/v1/auctions/" + id
	first := s.Bidder("ann").Bid(id, object{"max_amount": 2000}).Expect(201)
	s.Advance(time.Minute)
	s.Bidder("ben").Bid(id, object{"max_amount": 765_432}).Expect(201)
	s.Bidder("ann").Bid(id, object{"amount": 2019}).Expect(409)

	t.Run("replay", func(t *testing.T) {
		auditor := s.For(t).As(auth.Audit)
		then := auditor.Get(path + "/replay?sequence=2").Expect(200)
		require.Equal(t, []any{"ann", 1000, 2000, 2},
			[]any{then.String("leader_id"), then.Int("price"), then.Int("leader_max_amount"), then.Int("sequence")})
		decided := first.Time("decided_at")
		for offset, want := range map[time.Duration]int{-time.Microsecond: 1, 0: 2, time.Hour: 4} {
			at := decided.Add(offset).In(time.FixedZone("", 2*3600)).Format(time.RFC3339Nano)
			require.Equal(t, want, auditor.Get(path+"/replay?at="+at).Expect(200).Int("sequence"))
		}
		auditor.Get(path + "/replay?sequence=5").Expect(404)
		auditor.Get(path + "/replay?at=2001-01-01T00:00:00Z").Expect(404)
		for _, query := range []string{"sequence=0", "at=yesterday", "sequence=1&at=2030-01-01T00:00:00Z"} {
			auditor.Get(path+"/replay?"+query).ExpectCode(400, "VALIDATION")
		}
	})
	t.Run("a token gets its own statement only", func(t *testing.T) {
		ann := s.For(t).Bidder("ann")
		statement := ann.Get(path + "/explain").Expect(200)
		require.Equal(t, []any{"BID_TOO_LOW", 2019},
			[]any{statement.String("bids.1.code"), statement.Int("bids.1.amount")})
		require.Equal(t, first.String("hash"), statement.String("bids.0.hash"))
		require.NotRegexp(t, `"ben"|765432|7654\.32|987654|9876\.54`, string(statement.Body))
		require.Equal(t, statement.String("text"), string(ann.Get(path+"/explain?format=text").Expect(200).Body))
		ann.Get(path + "/explain?bidder_id=ben").Expect(403)
		s.For(t).Get(path+"/explain").ExpectCode(400, "VALIDATION")
		_, draft := apitest.DraftLot(s.For(t))
		ann.Get("/v1/auctions/" + draft + "/explain").Expect(404)
	})
	t.Run("support sees ids and no secrets", func(t *testing.T) {
		support := s.For(t).As(auth.Support)
		for _, route := range []string{"/timeline", "/explain?bidder_id=ben", "/explain?bidder_id=ann"} {
			require.NotRegexp(t, `:765432|7654\.32|:987654|9876\.54|:2019|20\.19 `,
				string(support.Get(path+route).Expect(200).Body))
		}
		page := support.Get(path + "/timeline?limit=2&order=newest")
		require.Equal(t, "ben", page.String("items.1.bidder_id"))
		cursor := url.QueryEscape(page.String("next_cursor"))
		rest := support.Get(path + "/timeline?limit=2&order=newest&cursor=" + cursor)
		require.Equal(t, 2, rest.Int("items.0.sequence"))
		require.Nil(t, rest.Value("next_cursor"))
	})
	t.Run("export and verify", func(t *testing.T) {
		s := s.For(t)
		verified, err := audit.VerifyExport(t.Context(), bytes.NewReader(s.Get(path+"/export").Expect(200).Body), nil)
		require.NoError(t, err)
		checked := s.Get(path + "/verify?receipt=2:" + first.String("hash")).Expect(200)
		require.Equal(t, []any{true, 4, verified.Hash.String()},
			[]any{checked.Bool("ok"), checked.Int("events"), checked.String("hash")})
		require.Equal(t, 3, s.Get(path+"/verify?receipt=3:"+first.String("hash")).Int("fault.sequence"))
		s.Get(path+"/verify?receipt=3").ExpectCode(400, "VALIDATION")
	})
}

func TestReadingAnOpenAuctionsSecretsIsLogged(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id, other := s.Auction(), s.Auction()
	auditor := s.WithCredential(s.Post("/v1/keys", object{"name": "ledger", "role": "audit"}).Expect(201).String("key"))
	readAll := func() {
		for _, route := range []string{"events", "replay", "export", "timeline", "explain?bidder_id=ann"} {
			auditor.Get("/v1/auctions/" + id + "/" + route).Expect(200)
		}
		s.As(auth.Support).Get("/v1/auctions/" + id + "/timeline").Expect(200)
		s.Bidder("ann").Get("/v1/auctions/" + id + "/explain").Expect(200)
	}
	readAll()
	s.Get("/v1/auctions/" + other + "/replay").Expect(200)
	s.Advance(2 * time.Hour)
	readAll()

	var logged []string
	for _, read := range s.Get("/v1/secret-reads?auction_id=" + id).Expect(200).Items() {
		require.Equal(t, "ledger", read["key_name"])
		logged = append(logged, read["route"].(string))
	}
	require.Equal(t, []string{"explain", "timeline", "export", "replay", "events"}, logged)
	require.Len(t, s.Get("/v1/secret-reads").Items(), 8, "with the other auction's, and two mintings")

	_, err := s.Pool.Exec(t.Context(), `DELETE FROM secret_reads`)
	require.ErrorContains(t, err, "append-only")
	_, err = s.Pool.Exec(t.Context(), `ALTER TABLE secret_reads ADD CHECK (false) NOT VALID`)
	require.NoError(t, err)
	auditor.Get("/v1/auctions/" + s.Auction() + "/export").Expect(500)
}

func TestATimelineFindsABidByItsKeyAlone(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction()
	for _, key := range []string{
		"order-7", "0190b1f2-7c1e-4d3a-9f00-5a1b2c3d4e5f", "0190B1F2-7C1E-4D3A-9F00-5A1B2C3D4E5F",
	} {
		sequence := s.Bidder("ann").WithKey(key).Bid(id, outcrytest.JSON{"amount": 1000}).Int("sequence")
		found := s.Get("/v1/auctions/" + id + "/timeline?idempotency_key=" + key)
		require.Len(t, found.Items(), 1, key)
		require.Equal(t, sequence, found.Int("items.0.sequence"))
	}
}
