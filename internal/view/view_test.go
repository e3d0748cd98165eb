package view_test

import (
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/view"
)

type auction struct {
	domain.State
	t   *testing.T
	now domain.Instant
}

func flashWithProxy(t *testing.T, reserve domain.Money) *auction {
	rules, err := domain.PresetFlash.Rules(domain.Overrides{Proxy: new(true)})
	require.NoError(t, err)
	a := &auction{t: t, now: domain.InstantOf(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))}
	a.do(domain.Create{EndsAt: a.now.Add(time.Hour), Terms: domain.Terms{
		Title: "Clock", SellerID: "id-seller", ExternalID: "id-stock", Metadata: []byte(`{"id-shelf":4}`),
		Currency: "USD", StartingPrice: 100, ReservePrice: reserve, Rules: rules,
	}})
	return a
}

func (a *auction) do(command domain.Command) {
	events, err := domain.Decide(&a.State, command, domain.Facts{
		ReceivedAt: a.now, DecidedAt: a.now, Secret: func() domain.Digest { return domain.Digest{} },
	})
	require.NoError(a.t, err)
	for _, event := range events {
		a.Evolve(event, a.now)
	}
}

func (a *auction) bid(bidderID string, maximum domain.Money) {
	a.do(domain.PlaceBid{Bid: domain.Bid{BidderID: bidderID, IdempotencyKey: "k", MaxAmount: maximum}})
}

func (a *auction) reachDeadline() {
	a.now = a.Deadline()
	a.do(domain.Advance{To: a.now})
}

func (a *auction) json(to view.Audience) string {
	encoded, err := json.Marshal(view.Of(&a.Auction, to, a.now))
	require.NoError(a.t, err)
	return string(encoded)
}

func TestSecretsShowOnlyToTheirAudience(t *testing.T) {
	one, other := flashWithProxy(t, 70_000), flashWithProxy(t, 80_000)
	one.bid("id-alice", 5000)
	other.bid("id-alice", 6000)
	for _, to := range []view.Audience{{}, {IDs: true}} {
		require.Equal(t, one.json(to), other.json(to))
	}
	require.Contains(t, one.json(view.Audience{Reserve: true}), `"reserve_price":70000`)
	require.NotContains(t, one.json(view.Audience{IDs: true, Reserve: true}), `"leader_max_amount"`)
	require.Contains(t, one.json(view.Audience{Ceiling: true}), `"leader_max_amount":5000`)
}

func TestStandingFollowsTheSaleAndIDsStayPrivate(t *testing.T) {
	a := flashWithProxy(t, 0)
	expect := func(alice, bob view.Standing) {
		t.Helper()
		for id, want := range map[string]view.Standing{"id-alice": alice, "id-bob": bob, "id-carol": view.NoBid} {
			you := view.YouOf(&a.Auction, id, a.Ledger[id])
			require.Equal(t, want, you.Standing, id)
			require.Equal(t, a.Offer != nil && a.Offer.BidderID == id, you.Offer != nil, id)
		}
		require.NotContains(t, a.json(view.Audience{}), "id-")
		require.Contains(t, a.json(view.Audience{IDs: true}), `"leader_id":"id-alice"`)
	}
	a.bid("id-alice", 5000)
	a.bid("id-bob", 3000)
	expect(view.Leading, view.Outbid)
	a.reachDeadline()
	expect(view.Won, view.Lost)
	a.reachDeadline()
	expect(view.Lost, view.Offered)
	a.do(domain.Pay{BidderID: "id-bob"})
	expect(view.Lost, view.Won)
}
