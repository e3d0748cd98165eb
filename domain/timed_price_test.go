package domain_test

import (
	"cmp"
	"os"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	. "outcry/domain"
)

func TestWorkedPriceCases(t *testing.T) {
	var cases []struct {
		Name          string    `json:"name"`
		Preset        Preset    `json:"preset"`
		StartingPrice Money     `json:"starting_price"`
		ReservePrice  Money     `json:"reserve_price"`
		Rules         Overrides `json:"rules"`
		Steps         []struct {
			Bidder    string `json:"bidder"`
			Amount    Money  `json:"amount"`
			MaxAmount Money  `json:"max_amount"`
			Void      int    `json:"void_accepted_bid"`
			Code      Code   `json:"code"`
			Leader    string `json:"leader"`
			Price     Money  `json:"price"`
		} `json:"steps"`
	}
	text, err := os.ReadFile("testdata/price-cases.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &cases, json.RejectUnknownMembers(true)))
	require.NotEmpty(t, cases)

	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			rules, err := c.Preset.Rules(c.Rules)
			require.NoError(t, err)
			s := given(t, c.Preset, func(terms *Terms) {
				terms.StartingPrice, terms.ReservePrice, terms.Rules = c.StartingPrice, c.ReservePrice, rules
			})
			var accepted []int64
			for _, step := range c.Steps {
				if step.Void > 0 {
					s.Do(Void{BidSequence: accepted[step.Void-1], Cause: asked})
				} else if code := codeOf(s.Bid(step.Bidder, step.Amount, step.MaxAmount)); cmp.Or(code,
					step.Code) == "" {
					accepted = append(accepted, s.Sequence)
				} else {
					require.Equal(t, step.Code, code)
				}
				requireLead(t, s, step.Leader, step.Price)
			}
		})
	}
}

func TestAChallengerMeetsALeaderWithAMaximumOf2000(t *testing.T) {
	for name, c := range map[string]struct {
		amount, maxAmount Money
		leader            string
		price             Money
	}{
		"well under: answered one step over":            {0, 1500, "ann", 1600},
		"just under: answered only up to the maximum":   {0, 1950, "ann", 2000},
		"equal: the earlier bid stands":                 {0, 2000, "ann", 2000},
		"just over: leads by less than a step":          {0, 2001, "ben", 2001},
		"well over: pays one step over":                 {0, 9000, "ben", 2100},
		"an amount over: pays the amount":               {3000, 0, "ben", 3000},
		"a low amount with a high maximum: a step over": {1100, 9000, "ben", 2100},
	} {
		t.Run(name, func(t *testing.T) {
			s := given(t, PresetStandard)
			s.Bid("ann", 0, 2000)
			placed := s.Bid("ben", c.amount, c.maxAmount)[0].(*BidPlaced)
			requireLead(t, s, c.leader, c.price)
			require.Equal(t, c.leader == "ben", placed.Leading)
			require.EqualValues(t, 2, s.BidCount)
		})
	}
}

func TestALeadersAmountIsIgnoredAndTheRaiseCounts(t *testing.T) {
	s := given(t, PresetStandard)
	s.Bid("ann", 0, 2000)
	s.Bid("ann", 500_000, 600_000)
	require.Equal(t, Lead{BidderID: "ann", Alias: 1, Ceiling: 600_000, Price: 1000}, s.Lead)
	require.EqualValues(t, 2, s.BidCount)
}

func TestThePriceJumpsToAReserveThatTheLeaderReaches(t *testing.T) {
	s := given(t, PresetStandard, withReserve(5000))
	s.Bid("ann", 0, 4999)
	requireLead(t, s, "ann", 1000)
	require.Equal(t, ReserveUnmet, s.Reserve())
	s.Bid("ann", 0, 5000)
	requireLead(t, s, "ann", 5000)
	require.Equal(t, ReserveMet, s.Reserve())
}

func TestTheBoundsOfTheNextBid(t *testing.T) {
	s := given(t, PresetStandard)
	require.Equal(t, []Money{1000, 11_000}, []Money{s.MinNextBid(), s.MaxBid()})
	s.Bid("ann", 5000, 0)
	require.Equal(t, []Money{5200, 25_200}, []Money{s.MinNextBid(), s.MaxBid()})

	require.Equal(t, MaxMoney, given(t, PresetFixed).MaxBid())
	require.EqualValues(t, 4000, given(t, PresetFlash, func(t *Terms) { t.Rules.MaxPrice = 4000 }).MaxBid())
	huge := given(t, PresetStandard, func(t *Terms) {
		t.Rules.MaxJumpSteps, t.Rules.Increments = int64(MaxMoney), Increments{{From: 0, Step: MaxMoney}}
	})
	require.Equal(t, MaxMoney, huge.MaxBid(), "the product must not overflow")
}

func TestALoweredReserve(t *testing.T) {
	lowered := func(to Money) *story {
		s := given(t, PresetStandard, withReserve(5000))
		s.Bid("ann", 0, 4000)
		requireTypes(t, s.Do(LowerReserve{ReservePrice: to}), "ReserveLowered")
		requireLead(t, s, "ann", 1000)
		return s
	}
	t.Run("stays unmet under the leader's maximum, even at the close", func(t *testing.T) {
		s := lowered(3000)
		s.RunTo(deadline)
		require.Equal(t, ResultUnderReserve, s.Outcome.Result)
	})
	t.Run("is met by the leader's same maximum, once", func(t *testing.T) {
		s := lowered(3000)
		require.Equal(t, CodeMaximumNotRaised, codeOf(s.Bid("ann", 0, 2999)))
		require.Empty(t, codeOf(s.Bid("ann", 0, 4000)))
		requireLead(t, s, "ann", 3000)
		require.Equal(t, CodeMaximumNotRaised, codeOf(s.Bid("ann", 0, 4000)))
	})
	t.Run("met by a lower maximum leaves the ceiling", func(t *testing.T) {
		s := lowered(3000)
		s.Bid("ann", 0, 3000)
		require.EqualValues(t, 4000, s.Lead.Ceiling)
	})
	t.Run("is met by anyone's next accepted bid", func(t *testing.T) {
		s := lowered(3000)
		s.Bid("ben", 1100, 0)
		requireLead(t, s, "ann", 3000)
	})
	t.Run("at the price is met at once", func(t *testing.T) { require.Equal(t, ReserveMet, lowered(1000).Reserve()) })
	t.Run("can be removed", func(t *testing.T) { require.Equal(t, ReserveNone, lowered(0).Reserve()) })
	t.Run("cannot rise, or go under the starting price", func(t *testing.T) {
		s := lowered(3000)
		requireRefused(t, s, LowerReserve{ReservePrice: 3000}, CodeUnfairToBidders)
		requireInvalid(t, errorOf(s.Try(LowerReserve{ReservePrice: 999})), "reserve_price")
	})
}
