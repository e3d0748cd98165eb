package notices_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/projections/notices"
)

var auctionID = uuid.MustParse("01b9c2f0-6a31-7c55-9d0e-5f3b8a7e2c14")

// story runs an auction through the real rules.
type story struct {
	t      *testing.T
	state  domain.State
	now    domain.Instant
	events []domain.Event
	all    []notices.Notice
}

func begin(t *testing.T, preset domain.Preset, reserve domain.Money, overrides domain.Overrides) *story {
	rules, err := preset.Rules(overrides)
	require.NoError(t, err)
	s := &story{
		t:     t,
		state: domain.State{Auction: domain.Auction{ID: auctionID}},
		now:   domain.InstantOf(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)),
	}
	s.gives("", domain.Create{EndsAt: s.now.Add(time.Hour), Terms: domain.Terms{
		Title: "Telescope", SellerID: "sam", Currency: "USD", StartingPrice: 1000, ReservePrice: reserve,
		BuyNowPrice: 90_000,
		BuyNowUntil: map[bool]domain.BuyNowUntil{true: domain.UntilReserveMet}[reserve > 0], Preset: preset,
		Rules: rules,
	}})
	return s
}

// gives checks a command's notices, each written as "type bidder price reason".
func (s *story) gives(want string, command domain.Command) {
	s.t.Helper()
	facts := domain.Facts{ReceivedAt: s.now, DecidedAt: s.now, Secret: func() domain.Digest { return domain.Digest{} }}
	switch command.(type) {
	case domain.Void, domain.Correct:
		facts.Recount = new(domain.Recount)
		for _, event := range s.events {
			facts.Recount.Add(event)
		}
	}
	events, err := domain.Decide(&s.state, command, facts)
	require.NoError(s.t, err)
	earlier := len(s.all)
	for _, event := range events {
		before := s.state.Auction
		s.state.Evolve(event, s.now)
		s.events = append(s.events, event)
		s.all = notices.Append(s.all, &before, eventlog.Record{Event: event, Time: s.now}, &s.state)
	}
	var got []string
	for _, n := range s.all[earlier:] {
		text := strings.ReplaceAll(fmt.Sprintf("%s %s %d %s", n.Type, n.BidderID, n.Data.Price, n.Data.Reason), " 0 ",
			" ")
		got = append(got, strings.Join(strings.Fields(text), " "))
	}
	require.Equal(s.t, want, strings.Join(got, ", "))
}

func (s *story) deadlineGives(want string) {
	s.t.Helper()
	s.now = s.state.Due()
	s.gives(want, domain.Advance{To: s.now})
}

func upTo(bidder string, maximum domain.Money) domain.Command {
	return domain.PlaceBid{Bid: domain.Bid{BidderID: bidder, IdempotencyKey: "k", MaxAmount: maximum}}
}

func void(bidder string) domain.Command {
	return domain.Void{BidderID: bidder, Cause: domain.Cause{Reason: "a slip"}}
}

func TestOnlyALostLeadGivesOutbid(t *testing.T) {
	s := begin(t, domain.PresetProxy, 0, domain.Overrides{})
	s.gives("", upTo("ann", 3000))
	s.gives("", upTo("bob", 2000)) // outbid at once
	s.gives("", upTo("cat", 3000)) // a tie
	s.gives("", upTo("dan", 1))    // refused
	s.gives("", upTo("ann", 4000)) // a raise
	s.gives("outbid ann 4100", upTo("bob", 9000))
	s.deadlineGives("won bob 4100, lost ann 4100 outbid, lost cat 4100 outbid, sold bob 4100")

	ids := map[uuid.UUID]bool{}
	for _, n := range s.all {
		ids[n.ID()] = true
	}
	require.Len(t, ids, 5)
}

func TestAnIDNeverChanges(t *testing.T) {
	n := notices.Notice{Type: notices.Outbid, AuctionID: auctionID, Sequence: 7, BidderID: "ann", Time: 1}
	require.Equal(t, "551bffad-89d7-5143-a30b-ac3384726c1f", n.ID().String())
}

func TestAnUnpaidLotGoesToTheRunnerUp(t *testing.T) {
	unpaid := func() *story {
		s := begin(t, domain.PresetStandard, 0, domain.Overrides{SecondChance: new(domain.SecondChanceAutomatic)})
		s.gives("", upTo("ann", 3000))
		s.gives("outbid ann 3100", upTo("bob", 5000))
		s.deadlineGives("won bob 3100, lost ann 3100 outbid, offer_made bob 3100")
		s.gives("offer_extended bob 3100", domain.ExtendOffer{ExpiresAt: s.state.Due().Add(time.Hour)})
		require.Equal(t, s.state.Due(), s.all[len(s.all)-1].Data.ExpiresAt)
		s.deadlineGives("offer_expired bob 3100, strike bob, offer_made ann 3000")
		return s
	}
	unpaid().gives("sold ann 3000", domain.Pay{BidderID: "ann"})
	unpaid().gives("unsold unpaid", domain.Decline{BidderID: "ann"})
	unpaid().gives("offer_cancelled ann 3000, unsold unpaid", domain.CancelOffer{})
	unpaid().gives("strike_removed bob", domain.RemoveStrike{})
	unpaid().deadlineGives("offer_expired ann 3000, unsold unpaid")
}

func TestAVoidTellsItsBidderAndANewLeader(t *testing.T) {
	s := begin(t, domain.PresetStandard, 0, domain.Overrides{})
	s.gives("", upTo("ann", 3000))
	s.gives("", upTo("bob", 2000))
	s.gives("outbid ann 3100", upTo("cat", 5000))
	s.gives("bid_voided bob 3100", void("bob"))
	s.gives("bid_voided cat 1000, lead_regained ann 1000", void("cat"))
	s.gives("withdrawn ann", domain.Withdraw{})
}

func TestWhatFollowsTheCloseIsToldOnce(t *testing.T) {
	why := domain.Cause{Key: "desk", Reason: "a slip"}
	correct := func(amends domain.Amends) domain.Command { return domain.Correct{Amends: amends, Cause: why} }
	paid := func() *story {
		s := begin(t, domain.PresetProxy, 0, domain.Overrides{})
		s.gives("", upTo("ann", 3000))
		s.gives("outbid ann 3100", upTo("bob", 5000))
		s.deadlineGives("won bob 3100, lost ann 3100 outbid, sold bob 3100")
		s.gives("", domain.Pay{BidderID: "bob"})
		return s
	}
	paid().gives("price_corrected bob 1000, bid_voided ann", correct(domain.Amends{VoidBidderID: "ann"}))
	paid().gives("sale_cancelled bob 3100, unsold cancelled", domain.CancelSale{Cause: why})
	paid().gives("payment_reversed bob 3100", domain.ReversePayment{Cause: why})
	s := paid()
	s.gives("win_revoked bob 3100, offer_made cat 3100", correct(domain.Amends{BuyerID: "cat"}))
	s.gives("unsold cancelled", domain.Decline{BidderID: "cat"}) // and not unpaid, since the winner was freed
	s = paid()
	s.gives("win_revoked bob 3100, bid_voided bob, offer_made ann 1000", correct(domain.Amends{VoidBidderID: "bob"}))
	require.EqualValues(t, 3100, s.all[len(s.all)-3].Data.OwedBack)
	s.gives("offer_cancelled ann 1000, unsold corrected, bid_voided ann", correct(domain.Amends{VoidBidderID: "ann"}))

	s = begin(t, domain.PresetStandard, 0, domain.Overrides{SecondChance: new(domain.SecondChanceOff)})
	s.gives("", upTo("ann", 3000))
	s.deadlineGives("won ann 1000, offer_made ann 1000")
	s.deadlineGives("offer_expired ann 1000, strike ann, unsold unpaid")
	s.gives("", domain.MarkUnsold{Cause: why})
}

func TestALotWithNoWinnerIsUnsold(t *testing.T) {
	begin(t, domain.PresetStandard, 0, domain.Overrides{}).deadlineGives("unsold no_bids")
	s := begin(t, domain.PresetStandard, 8000, domain.Overrides{})
	s.gives("", upTo("ann", 3000))
	s.deadlineGives("lost ann under_reserve, unsold under_reserve")
}

func TestBuyNowTellsTheLeaderThatTheyLost(t *testing.T) {
	s := begin(t, domain.PresetProxy, 8000, domain.Overrides{})
	s.gives("", upTo("ann", 3000))
	s.gives("won bob 90000, lost ann 90000 outbid, sold bob 90000",
		domain.PlaceBid{Bid: domain.Bid{BidderID: "bob", IdempotencyKey: "k", Amount: 90_000, BuyNow: true}})
}

func TestNoticesGiveAwayNoMaximumOrReserve(t *testing.T) {
	told := func(maximum, lowered domain.Money) []notices.Notice {
		s := begin(t, domain.PresetStandard, 80_000, domain.Overrides{})
		s.gives("", domain.LowerReserve{ReservePrice: 70_000}) // nobody leads
		s.gives("", upTo("ann", 2000))
		s.gives("outbid ann 2100", upTo("bob", maximum))
		s.gives("reserve_lowered bob 2100", domain.LowerReserve{ReservePrice: lowered})
		s.deadlineGives("lost ann under_reserve, lost bob under_reserve, unsold under_reserve")
		return s.all
	}
	require.Equal(t, told(5000, 4000), told(5000, 6000))
	require.Equal(t, told(5000, 4000), told(3000, 4000))
}
