package domain_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	. "outcry/domain"
	"outcry/internal/testing/domaintest"
)

// Each step mends the fault that gave the code before, so every check is shown to come
// ahead of all the later ones.
func TestTheFirstFailingCheckGivesTheCode(t *testing.T) {
	s := given(t, PresetFlash)
	s.Blocked["seller"], s.Blocked["ann"], s.Account = true, true, Account{Unapproved: true, Limit: 999}
	state := *s.State
	codeAt := func(at Instant, bidderID string, amount, maxAmount Money) Code {
		bid := PlaceBid{Bid{BidderID: bidderID, IdempotencyKey: "k", Amount: amount, MaxAmount: maxAmount}}
		events, err := Decide(&state, bid, Facts{
			ReceivedAt: at, DecidedAt: at, Account: s.Account, Blocked: func(id string) bool { return s.Blocked[id] },
		})
		require.NoError(t, err)
		return codeOf(events)
	}
	require.Equal(t, CodeAuctionClosed, codeAt(deadline, "seller", 1, MaxMoney))
	require.Equal(t, CodeAuctionNotLive, codeAt(start-1, "seller", 1, MaxMoney))
	require.Equal(t, CodeSellerCannotBid, codeAt(start, "seller", 1, MaxMoney))
	require.Equal(t, CodeBidderBlocked, codeAt(start, "ann", 1, MaxMoney))
	require.Equal(t, CodeBidderNotApproved, codeAt(start, "ben", 1, MaxMoney))
	s.Account.Unapproved = false
	require.Equal(t, CodeProxyNotAllowed, codeAt(start, "ben", 1, MaxMoney))

	terms := *state.Terms
	terms.Rules.Proxy = true
	state.Terms, state.Lead = &terms, Lead{BidderID: "ben", Alias: 1, Ceiling: 2000, Price: 1000}
	require.Equal(t, CodeAlreadyLeading, codeAt(start, "ben", MaxMoney, 0))
	require.Equal(t, CodeMaximumNotRaised, codeAt(start, "ben", 1, 2000))
	require.Equal(t, CodeBidTooLow, codeAt(start, "cyd", 1099, MaxMoney))
	require.Equal(t, CodeBidTooHigh, codeAt(start, "cyd", 1100, MaxMoney))
	require.Equal(t, CodeOverSpendingLimit, codeAt(start, "cyd", 1100, 0))
	s.Account.Limit = 1100
	require.Empty(t, codeAt(start, "cyd", 1100, 0))
}

func TestTheEdgesOfAnAcceptedAmount(t *testing.T) {
	for name, c := range map[string]struct {
		bidderID          string
		amount, maxAmount Money
		code              Code
	}{
		"under the next bid":              {"ben", 1099, 0, CodeBidTooLow},
		"a maximum under the next bid":    {"ben", 0, 1099, CodeBidTooLow},
		"the next bid":                    {"ben", 1100, 0, ""},
		"the longest jump":                {"ben", 11_100, 0, ""},
		"past the longest jump":           {"ben", 11_101, 0, CodeBidTooHigh},
		"a maximum at the highest price":  {"ben", 0, MaxMoney, ""},
		"a maximum over it":               {"ben", 0, MaxMoney + 1, CodeBidTooHigh},
		"the leader's maximum, up by one": {"ann", 0, 1001, ""},
		"the leader's maximum, too high":  {"ann", 0, MaxMoney + 1, CodeBidTooHigh},
		"the consignor":                   {"owner", 1100, 0, CodeSellerCannotBid},
	} {
		t.Run(name, func(t *testing.T) {
			s := given(t, PresetStandard, func(t *Terms) { t.Lot.ConsignorID = "owner" })
			s.Bid("ann", 1000, 0)
			require.Equal(t, c.code, codeOf(s.Bid(c.bidderID, c.amount, c.maxAmount)))
		})
	}
}

func TestASpendingLimitCountsTheCeilingAndOtherLots(t *testing.T) {
	s := given(t, PresetStandard)
	s.Account = Account{Limit: 5000, Committed: 3000}
	require.Equal(t, CodeOverSpendingLimit, codeOf(s.Bid("ann", 1000, 2001)))
	require.Empty(t, codeOf(s.Bid("ann", 1000, 2000)))
}

func TestARefusalIsRecordedAndChangesNothingElse(t *testing.T) {
	s := given(t, PresetStandard)
	s.Bid("ann", 1000, 0)
	s.Now, s.Delay = deadline.Add(-time.Second), time.Millisecond
	want := s.Auction
	want.Sequence++

	require.Equal(t, []Event{&BidRejected{Code: CodeBidTooLow, Attempt: Attempt{
		Bid:        Bid{BidderID: "ben", IdempotencyKey: "key-3", Amount: 5},
		ReceivedAt: s.Now, DecidedAt: s.Now + 1000, Price: 1000, MinNextBid: 1100, EndsAt: deadline,
	}}}, s.Bid("ben", 5, 0))
	require.Equal(t, want, s.Auction)
	require.NotContains(t, s.Ledger, "ben")
}

func TestAMalformedBidIsNoEvent(t *testing.T) {
	for field, bids := range map[string][]Bid{
		"amount": {
			{BidderID: "a", IdempotencyKey: "k"}, {BidderID: "a", IdempotencyKey: "k", Amount: -1},
			{BidderID: "a", IdempotencyKey: "k", Amount: 1 << 53},
		},
		"max_amount": {
			{BidderID: "a", IdempotencyKey: "k", Amount: 2, MaxAmount: 1},
			{BidderID: "a", IdempotencyKey: "k", MaxAmount: 1, BuyNow: true},
		},
		"idempotency_key": {{BidderID: "a", Amount: 1}, {BidderID: "a", IdempotencyKey: "k\x00", Amount: 1}},
		"bidder_id":       {{}, {BidderID: "a b"}, {BidderID: "é"}, {BidderID: strings.Repeat("a", 129)}},
	} {
		for _, bid := range bids {
			requireInvalid(t, errorOf(given(t, PresetStandard).Try(PlaceBid{bid})), field)
		}
	}
	require.ErrorContains(t, ValidateID("bidder_id", "ann@example.com"), "e-mail address")
	require.NoError(t, ValidateID("bidder_id", "auth0|Ab.c_d:e-9"+strings.Repeat("x", 112)))
}

func TestAKeyIsBoundToItsAmounts(t *testing.T) {
	first := Bid{BidderID: "ann", IdempotencyKey: "k", Amount: 1000, MaxAmount: 2000}
	again := first
	again.EnteredBy = "desk"
	require.True(t, again.Repeats(first))
	again.MaxAmount++
	require.False(t, again.Repeats(first))
}

func TestWhichStampIsABidsTime(t *testing.T) {
	for name, c := range map[string]struct {
		preset   Preset
		received Instant
		delay    time.Duration
		code     Code
	}{
		"arrival: a microsecond early":        {PresetProxy, deadline - 1, 0, ""},
		"arrival: at the deadline":            {PresetProxy, deadline, 0, CodeAuctionClosed},
		"arrival: in time, however it queues": {PresetProxy, deadline - 1, time.Minute, ""},
		"authority: decided just in time":     {PresetFixed, deadline - 2, time.Microsecond, ""},
		"authority: decided at the deadline":  {PresetFixed, deadline - 1, time.Microsecond, CodeAuctionClosed},
	} {
		t.Run(name, func(t *testing.T) {
			s := given(t, c.preset)
			s.Now, s.Delay = c.received, c.delay
			require.Equal(t, c.code, codeOf(s.Bid("ann", 1000, 0)))
			require.Equal(t, c.code == "", s.Status.Open(), "a late bid runs the close first")
		})
	}
}

func TestAScheduledAuctionTakesBidsFromItsStart(t *testing.T) {
	s, opens := domaintest.Blank(t), start.Add(time.Minute)
	s.Do(Create{Terms: domaintest.Terms(PresetStandard), StartsAt: opens, EndsAt: deadline})
	require.Empty(t, s.RunTo(opens-1))
	require.Equal(t, StatusScheduled, s.Status)
	require.Equal(t, CodeAuctionNotLive, codeOf(s.Bid("ann", 1000, 0)))

	requireTypes(t, s.RunTo(opens), "AuctionStarted")
	require.Empty(t, codeOf(s.Bid("ann", 1000, 0)))
	s.Now = opens - 1
	require.Equal(t, CodeAuctionNotLive, codeOf(s.Bid("ben", 2000, 0)), "it arrived before the start")
}

func TestBuyNow(t *testing.T) {
	offering := func(until BuyNowUntil) *story {
		return given(t, PresetStandard,
			func(t *Terms) { t.ReservePrice, t.BuyNowPrice, t.BuyNowUntil = 5000, 6000, until })
	}
	buy := Bid{BidderID: "ben", Amount: 6000, BuyNow: true}
	t.Run("closes the auction at once, and only at its own price", func(t *testing.T) {
		s := offering("")
		require.Equal(t, CodeBuyNowUnavailable, codeOf(s.Place(Bid{BidderID: "ben", Amount: 5999, BuyNow: true})))
		requireTypes(t, s.Place(buy), "BidPlaced", "AuctionClosed", "OfferMade")
		require.Equal(t, &Outcome{Result: ResultSold, WinnerID: "ben", Price: 6000, ClosedAt: start}, s.Outcome)
		require.Equal(t, CodeAuctionClosed, codeOf(s.Place(buy)))
	})
	t.Run("ends with the first bid", func(t *testing.T) {
		s := offering(UntilFirstBid)
		s.Bid("ann", 1000, 0)
		require.Equal(t, CodeBuyNowUnavailable, codeOf(s.Place(buy)))
	})
	t.Run("or when the reserve is met", func(t *testing.T) {
		s := offering(UntilReserveMet)
		s.Bid("ann", 4900, 0)
		require.EqualValues(t, 6000, s.BuyNowPrice())
		s.Bid("cyd", 5000, 0)
		require.Equal(t, CodeBuyNowUnavailable, codeOf(s.Place(buy)))
	})
	t.Run("is the buyer's ceiling, whoever led before", func(t *testing.T) {
		for _, leader := range []string{"ann", "ben"} {
			s := offering(UntilReserveMet)
			s.Bid(leader, 0, 4900)
			s.Place(buy)
			require.Equal(t, "ben", s.Lead.BidderID)
			require.EqualValues(t, 6000, s.Lead.Ceiling)
			require.EqualValues(t, 6000, s.StakeOf("ben"))
		}
	})
	t.Run("needs a buy-now price", func(t *testing.T) {
		require.Equal(t, CodeBuyNowUnavailable, codeOf(given(t, PresetStandard).Place(buy)))
	})
}
