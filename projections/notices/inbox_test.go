package notices_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
)

type JSON = outcrytest.JSON

func inbox(c outcrytest.Client, bidder string, limit int) (all []JSON) {
	for cursor := ""; ; {
		page := c.Get(fmt.Sprintf("/v1/bidders/%s/notices?limit=%d&cursor=%s", bidder, limit, cursor)).Expect(200)
		all = append(all, page.Items()...)
		if page.Value("next_cursor") == nil {
			return all
		}
		cursor = page.String("next_cursor")
	}
}

func TestAnInboxListsItsBiddersNoticesNewestFirst(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction(JSON{"preset": "proxy", "external_id": "sku-1", "currency": "EUR"})
	ann, bob := s.Bidder("ann"), s.Bidder("bob")
	ann.Bid(id, JSON{"max_amount": 3000}).Expect(201)
	bob.Bid(id, JSON{"max_amount": 5000}).Expect(201)
	taken := ann.Bid(id, JSON{"max_amount": 7000}).Expect(201)
	s.Advance(2 * time.Hour)

	var types []any
	for _, notice := range inbox(ann, "ann", 1) {
		types = append(types, notice["type"])
	}
	require.Equal(t, []any{"sold", "won", "outbid"}, types)
	outbid := inbox(bob, "bob", 100)[1]
	require.Equal(t, JSON{
		"id": outbid["id"], "type": "outbid", "time": taken.Value("decided_at"), "auction_id": id,
		"external_id": "sku-1",
		"sequence":    4.0, "bidder_id": "bob",
		"data": JSON{"currency": "EUR", "price": 5200.0, "min_next_bid": 5400.0, "ends_at": taken.Value("ends_at")},
	}, outbid)

	require.Empty(t, inbox(s.Client, "nobody", 100))
	ann.Get("/v1/bidders/bob/notices").Expect(403)
	ann.Get("/v1/bidders/ann/notices?cursor=nonsense").ExpectCode(400, "VALIDATION")
}

// duel has ann and bob take the lead in turn, with bids that may be sent again.
func duel(c outcrytest.Client, auction string, from, to int) {
	var bids []JSON
	for i := from; i < to; i++ {
		bids = append(bids, JSON{
			"auction_id": auction, "bidder_id": []string{"ann", "bob"}[i%2], "idempotency_key": fmt.Sprint(i),
			"amount": 25_000 * (i + 1),
		})
	}
	c.Post("/v1/bids", JSON{"bids": bids}).Expect(200)
}

func requireEachLostLeadOnce(t *testing.T, c outcrytest.Client, bids int) []JSON {
	t.Helper()
	var ann, bob []JSON
	outcrytest.Eventually(t, "the last lost lead is told", func() bool {
		ann, bob = inbox(c, "ann", 1000), inbox(c, "bob", 1000)
		return len(ann) > 0 && ann[0]["sequence"] == float64(bids+1)
	})
	require.Len(t, ann, bids/2)
	require.Len(t, bob, bids/2-1)
	for i, notice := range ann {
		require.EqualValues(t, bids+1-2*i, notice["sequence"])
	}
	return append(ann, bob...)
}

func TestEachNoticeExistsOnceAfterCrashesAndARebuild(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	p := outcrytest.Serve(t, "--database-url", url)
	id := p.Auction(JSON{"preset": "fixed"})
	const rounds, perRound = 3, 400
	for round := range rounds {
		duel(p.Client, id, round*perRound, round*perRound+perRound/2)
		duel(p.Client, id, round*perRound+perRound/2, (round+1)*perRound) // while the consumer works or rests
		p.Kill()
		p = p.Restart()
	}
	before := requireEachLostLeadOnce(t, p.Client, rounds*perRound)

	output, code := outcrytest.Run(t, "rebuild", "--database-url", url)
	require.Zero(t, code, output)
	require.Equal(t, before, requireEachLostLeadOnce(t, p.Client, rounds*perRound))
	duel(p.Client, id, rounds*perRound, rounds*perRound+2)
	requireEachLostLeadOnce(t, p.Client, rounds*perRound+2)
}

func TestABatchThatFailsAfterStoringIsStoredOnce(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction(JSON{"preset": "fixed"})
	duel(s.Client, id, 0, 4)
	s.CatchUp()
	// A sequence outlasts a rollback, so exactly the next two batches fail, and only as they commit.
	_, err := s.Pool.Exec(t.Context(), `
		CREATE SEQUENCE tries;
		CREATE FUNCTION fail_twice() RETURNS trigger LANGUAGE plpgsql AS $$
		BEGIN IF nextval('tries') <= 2 THEN RAISE 'the disk is full'; END IF; RETURN NULL; END $$;
		CREATE CONSTRAINT TRIGGER fail AFTER INSERT ON notices INITIALLY DEFERRED
		FOR EACH ROW EXECUTE FUNCTION fail_twice()`)
	require.NoError(t, err)
	duel(s.Client, id, 4, 10)
	requireEachLostLeadOnce(t, s.Client, 10)
}

func TestADamagedStreamHoldsUpNoOthersNotices(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	fixed := JSON{"preset": "fixed"}
	emptied, garbled, sound := s.Auction(fixed), s.Auction(fixed), s.Auction(fixed)
	duel(s.Client, emptied, 0, 6)
	duel(s.Client, garbled, 0, 6)
	duel(s.Client, sound, 0, 4)
	require.NoError(t, s.Stop())
	_, err := pgtest.Connect(t, s.DatabaseURL).Exec(t.Context(), `
		ALTER TABLE events DISABLE TRIGGER append_only;
		UPDATE events SET data = '' WHERE sequence = 2 AND stream = '`+emptied+`';
		UPDATE events SET data = set_byte(data, position('ann' IN data), 0)
		WHERE sequence = 2 AND stream = '`+garbled+`';
		TRUNCATE notices;
		UPDATE outbox_cursors SET position = 0 WHERE consumer = 'notices'`)
	require.NoError(t, err)
	for _, notice := range requireEachLostLeadOnce(t, s.Join().Client, 4) {
		require.Equal(t, sound, notice["auction_id"])
	}
}
