package disputes_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

// shilled returns an auction in which the shill's bid, event 4, leads over ann's and cyd's.
func shilled(s *outcrytest.Server, fields ...object) string {
	id := s.Auction(fields...)
	s.Bidder("cyd").Bid(id, object{"amount": 1000}).Expect(201)
	s.Bidder("ann").Bid(id, object{"max_amount": 2000}).Expect(201)
	s.Bidder("shill").Bid(id, object{"amount": 5000}).Expect(201)
	return id
}

func TestAVoidIsPreviewedAndThenEverythingFollows(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id, support := shilled(s, object{"rules": object{"second_chance": "automatic"}}), s.As(auth.Support)
	path := "/v1/auctions/" + id
	s.Advance(59 * time.Minute)
	watcher := s.Anonymous().Watch(path + "/watch")
	watcher.Next("snapshot")

	preview := support.Post(path+"/bids/4/void", object{"reason": "shill", "dry_run": true}).Expect(200)
	support.Post(path+"/bids/4/void?dry_run=true", object{"reason": "shill"}).Expect(200)
	require.Len(t, apitest.StoredTypes(s, id), 4)
	voided := support.Post(path+"/bids/4/void", object{"reason": "shill", "actor": "staff-7"}).Expect(200)
	for _, reply := range []outcrytest.Reply{preview, voided} {
		require.Equal(t, []any{"ann", 1100, 2, 1},
			[]any{reply.String("leader_id"), reply.Int("price"), reply.Int("bid_count"), reply.Int("extensions")})
		require.Equal(t, []any{
			object{"bidder_id": "shill", "notice": "bid_voided"}, object{"bidder_id": "ann", "notice": "lead_regained"},
		}, reply.Value("void.told"))
	}
	require.Equal(t, "staff-7", s.Get(path+"/events").String("items.4.data.cause.actor"))
	updates := watcher.UntilSequence(6)
	require.Equal(t, 1100, updates[len(updates)-1].Int("auction.price"))
	s.CatchUp()
	require.Equal(t, "bid_voided", s.Get("/v1/bidders/shill/notices").String("items.0.type"))

	for _, dryRun := range []bool{true, false} {
		support.Post(path+"/bids/4/void", object{"reason": "again", "dry_run": dryRun}).ExpectCode(409, "NOT_VOIDABLE")
		support.Post(path+"/bids/99/void", object{"reason": "none", "dry_run": dryRun}).Expect(404)
		support.Post(path+"/bids/2/void", object{"reason": " ", "dry_run": dryRun}).ExpectCode(400, "VALIDATION")
	}
	s.Advance(5 * 24 * time.Hour)
	require.Equal(t, "cyd", s.Get(path).String("offer.bidder_id"), "the void bid is not the runner-up's")
	for _, dryRun := range []bool{true, false} {
		support.Post(path+"/bids/2/void", object{"reason": "late", "dry_run": dryRun}).ExpectCode(409, "AUCTION_CLOSED")
	}
	apitest.RequireVerified(t, s)
}

func TestBlockAndVoidLeavesClosedAuctionsAlone(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	closed, open := shilled(s, object{"ends_at": s.In(5 * time.Minute)}), []string{shilled(s), shilled(s)}
	s.Bidder("shill").Bid(open[0], object{"max_amount": 9000}).Expect(201)
	s.Advance(10 * time.Minute)
	const path = "/v1/bidders/shill/block-and-void"

	preview := s.Post(path, object{"reason": "stolen card", "dry_run": true}).Expect(200)
	require.Len(t, preview.Value("auctions"), 2)
	require.Equal(t, "shill", s.Get("/v1/auctions/"+open[0]).String("leader_id"))
	require.False(t, s.Get("/v1/bidders/shill").Bool("blocked"))

	done := s.Join().Post(path, object{"reason": "stolen card"}).Expect(200)
	require.Equal(t, []any{4.0, 5.0}, done.Value("auctions.0.void.bid_sequences"))
	for _, id := range open {
		require.Equal(t, "ann", s.Get("/v1/auctions/"+id+"/replay").String("leader_id"))
	}
	require.Equal(t, "shill", s.Get("/v1/auctions/"+closed+"/replay").String("outcome.winner_id"))
	require.Equal(t, "BIDDER_BLOCKED", s.Bidder("shill").Bid(open[1], object{"amount": 6000}).String("code"))
	require.Empty(t, s.Post(path, object{"reason": "once more"}).Expect(200).Value("auctions"))
	apitest.RequireVerified(t, s)
}

func isVoiding(t *testing.T, s *outcrytest.Server) (voiding bool) {
	require.NoError(t,
		s.Pool.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM blocks WHERE voiding IS NOT NULL)`).Scan(&voiding))
	return voiding
}

func TestBlockAndVoidFindsBidsThatTheProjectionHasNotSeen(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	s.CatchUp()
	stall, err := s.Pool.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = stall.Rollback(t.Context()) }()
	_, err = stall.Exec(t.Context(), `LOCK auctions IN SHARE MODE`)
	require.NoError(t, err)
	id := shilled(s)

	answered := make(chan error)
	go func() {
		_, err := s.Try(http.MethodPost, "/v1/bidders/shill/block-and-void", object{"reason": "stolen card"})
		answered <- err
	}()
	outcrytest.Eventually(t, "the block is stored", func() bool { return isVoiding(t, s) })
	require.NoError(t, s.Engine.AwaitBlocks(t.Context()))
	require.NoError(t, stall.Rollback(t.Context()))
	require.NoError(t, <-answered)
	require.Equal(t, "ann", s.Get("/v1/auctions/"+id+"/replay").String("leader_id"))
}

func TestBlockAndVoidCarriesOnAfterItsNodeHasGone(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := shilled(s)
	cause := domain.Cause{Key: "desk", Reason: "stolen card"}
	_, err := s.Engine.SetBlock(t.Context(), domain.SetBlock{
		BidderID: "shill", Blocked: true, VoidBids: true, Cause: cause,
	})
	require.NoError(t, err)
	require.NoError(t, s.Stop())

	s = s.Join()
	outcrytest.Eventually(t, "the voiding is finished", func() bool { return !isVoiding(t, s) })
	last := s.Get("/v1/auctions/" + id + "/timeline?order=newest")
	require.Equal(t, []string{"BidVoided", "desk", "stolen card"},
		[]string{last.String("items.0.type"), last.String("items.0.cause.key"), last.String("items.0.cause.reason")})
}

func TestABlockedBidderWinsNothingFromTheStampOn(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	other := s.Join()
	var ids []string
	for range 30 {
		ids = append(ids, s.Auction(object{"preset": "proxy", "ends_at": s.In(time.Minute)}))
		s.Bidder("shill").Bid(ids[len(ids)-1], object{"amount": 1000}).Expect(201)
	}
	s.CatchUp()
	// The visits need the list of the bidder's auctions, so they wait for this lock while every lot closes.
	stall, err := s.Pool.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = stall.Rollback(t.Context()) }()
	_, err = stall.Exec(t.Context(), `LOCK auction_bidders`)
	require.NoError(t, err)
	answered := make(chan outcrytest.Reply)
	go func() {
		reply, _ := other.Try(http.MethodPost, "/v1/bidders/shill/block-and-void", object{"reason": "stolen card"})
		answered <- reply
	}()
	outcrytest.Eventually(t, "the block is stored", func() bool { return isVoiding(t, s) })

	s.Clock.Advance(2 * time.Minute)
	for _, id := range ids {
		outcrytest.Eventually(t, "the lot has closed", func() bool {
			state, err := s.Log.Auction(t.Context(), uuid.MustParse(id))
			require.NoError(t, err)
			require.NotEqual(t, domain.StatusClosed, state.Status, "the blocked bidder won")
			return state.Status == domain.StatusUnsold
		})
	}
	require.NoError(t, stall.Rollback(t.Context()))

	reply := (<-answered).Expect(200)
	require.Len(t, reply.Value("auctions"), len(ids))
	require.Equal(t, []int{len(ids), len(ids)}, []int{reply.Int("auction_count"), reply.Int("bid_count")})
	apitest.RequireVerified(t, s)
}
