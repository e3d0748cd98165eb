package notices_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/platform/clock"
	"outcry/internal/testing/logtest"
	"outcry/outbox/webhooks"
	"outcry/projections/notices"
)

func TestANoticeHasTheDeadlineThatItsCommandLeft(t *testing.T) {
	t.Parallel()
	h := logtest.New(t)
	h.Follow(h.Log, notices.NewConsumer(h.Log, webhooks.New(webhooks.Config{Clock: clock.New()}), h.Logger))
	id := h.Create(domain.Terms{ReservePrice: 90_000}, time.Minute)
	auction := h.Streams[id].Auction
	latest := func(bidderID string, what notices.Type) notices.Data {
		t.Helper()
		h.CatchUp(notices.ConsumerName)
		inbox, err := notices.Inbox(t.Context(), h.Pool, bidderID, notices.Position{}, 2)
		require.NoError(t, err)
		for _, entry := range inbox {
			if entry.Type == what {
				h.Pass(time.Second)
				return entry.Data
			}
		}
		require.Fail(t, "no such notice", what)
		return notices.Data{}
	}
	outage := func(number int64) {
		over := domain.Outage{ID: number, Start: h.Now, End: auction.Deadline().Add(time.Second)}
		h.Do(id, domain.ApplyOutage{Outage: over})
	}

	h.Bid(id, "ann", 0, 2000)
	overtaking := h.Bid(id, "bob", 0, 3000)
	first := latest("ann", notices.Outbid).EndsAt

	h.Do(id, domain.Void{BidSequence: overtaking, Cause: domain.Cause{Reason: "a slip"}})
	require.Greater(t, auction.EndsAt, first)
	require.Equal(t, auction.EndsAt, latest("bob", notices.BidVoided).EndsAt)
	require.Equal(t, auction.EndsAt, latest("ann", notices.LeadRegained).EndsAt)
	require.Equal(t, first, latest("ann", notices.Outbid).EndsAt, "an earlier command's notice stays as it was")

	later := auction.EndsAt.Add(time.Hour)
	h.Do(id, domain.Amend{Patch: domain.Patch{ReservePrice: new(domain.Money(5000)), EndsAt: &later}})
	require.Equal(t, later, latest("ann", notices.ReserveLowered).EndsAt)

	h.Bid(id, "cy", 0, 6000)
	outage(1)
	require.Greater(t, auction.EndsAt, later)
	require.Equal(t, auction.EndsAt, latest("ann", notices.Outbid).EndsAt)

	h.Pass(auction.EndsAt.Sub(h.Now))
	expiry := auction.Offer.ExpiresAt
	outage(2)
	require.Greater(t, auction.Offer.ExpiresAt, expiry)
	require.Equal(t, auction.Offer.ExpiresAt, latest("cy", notices.OfferMade).ExpiresAt)
}
