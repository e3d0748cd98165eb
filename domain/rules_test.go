package domain_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	. "outcry/domain"
	"outcry/internal/testing/domaintest"
)

func TestThePresets(t *testing.T) {
	for preset, want := range map[Preset][]any{
		"": {
			true, ClockArrival, 120_000, 120_000, 1000, 100, 1e15, 345_600_000, SecondChanceManual, 120_000,
		},
		PresetStandard: {
			true, ClockArrival, 120_000, 120_000, 1000, 100, 1e15, 345_600_000, SecondChanceManual, 120_000,
		},
		PresetFlash: {false, ClockAuthority, 10_000, 30_000, 20, 100, 1e8, 180_000, SecondChanceAutomatic, 0},
		PresetFixed: {false, ClockAuthority, 0, 0, 0, 0, 1e15, 0, SecondChanceOff, 0},
		PresetProxy: {true, ClockArrival, 0, 0, 0, 0, 1e15, 0, SecondChanceOff, 0},
	} {
		r, err := preset.Rules(Overrides{})
		require.NoError(t, err)
		for i, got := range []any{
			r.Proxy, r.Clock, r.SoftCloseWindow, r.SoftCloseExtension, r.MaxExtensions, r.MaxJumpSteps, r.MaxPrice,
			r.PaymentWindow, r.SecondChance, r.OutageGrace,
		} {
			require.EqualValues(t, want[i], got, "field %d of %q", i, preset)
		}
		below := Money(50)
		for _, band := range [][2]Money{
			{0, 50}, {1000, 100}, {5000, 200}, {10_000, 500}, {25_000, 1000}, {50_000, 2500}, {100_000, 5000},
			{250_000, 10_000}, {500_000, 25_000},
		} {
			require.Equal(t, [2]Money{below, band[1]},
				[2]Money{r.Increments.Step(band[0] - 1), r.Increments.Step(band[0])})
			below = band[1]
		}
	}
	requireInvalid(t, errorOf(Preset("dutch").Rules(Overrides{})), "preset")
}

func TestAnOverrideChangesOneField(t *testing.T) {
	want := domaintest.Terms(PresetStandard).Rules
	want.PaymentWindow = 0
	got, err := PresetStandard.Rules(Overrides{PaymentWindow: new(Millis(0))})
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestContradictoryRulesNameTheirField(t *testing.T) {
	for field, overrides := range map[string]Overrides{
		"soft_close_extension_ms": {SoftCloseWindow: new(Millis(1000))},
		"max_extensions":          {SoftCloseWindow: new(Millis(1000)), SoftCloseExtension: new(Millis(1000))},
		"second_chance":           {SecondChance: new(SecondChanceAutomatic)},
		"clock":                   {Clock: new(Clock("client"))},
		"max_price":               {MaxPrice: new(MaxMoney + 1)},
		"outage_grace_ms":         {OutageGrace: new(Millis(-1))},
		"increments":              {Increments: &Increments{}},
		"increments[0].from":      {Increments: &Increments{{From: 1, Step: 1}}},
		"increments[0].step":      {Increments: &Increments{{From: 0, Step: 0}}},
		"increments[1].from":      {Increments: &Increments{{From: 0, Step: 1}, {From: 0, Step: 2}}},
	} {
		requireInvalid(t, errorOf(PresetFixed.Rules(overrides)), "rules."+field)
	}
}

func TestContradictoryTermsNameTheirField(t *testing.T) {
	for field, spoil := range map[string]func(*Create){
		"title":          func(c *Create) { c.Terms.Title = " " },
		"description":    func(c *Create) { c.Terms.Description = "a\x00" },
		"seller_id":      func(c *Create) { c.Terms.SellerID = "shop@example.com" },
		"currency":       func(c *Create) { c.Terms.Currency = "usd" },
		"images[0]":      func(c *Create) { c.Terms.Images = []string{"javascript:alert(1)"} },
		"metadata":       func(c *Create) { c.Terms.Metadata = json.RawMessage(`{"a":1,"a":2}`) },
		"starting_price": func(c *Create) { c.Terms.Rules.MaxPrice = 999 },
		"reserve_price":  func(c *Create) { c.Terms.ReservePrice = 999 },
		"buy_now_price":  func(c *Create) { c.Terms.ReservePrice, c.Terms.BuyNowPrice = 2000, 1999 },
		"ends_at":        func(c *Create) { c.EndsAt = start },
	} {
		create := Create{Terms: domaintest.Terms(PresetStandard), EndsAt: deadline}
		spoil(&create)
		requireInvalid(t, errorOf(domaintest.Blank(t).Try(create)), field)
	}
}

func TestAnAuctionIsCreatedOnceAndFirst(t *testing.T) {
	require.ErrorIs(t, errorOf(domaintest.Blank(t).Try(Pause{})), ErrNoAuction)
	require.ErrorIs(t, errorOf(given(t, PresetStandard).Try(Create{})), ErrExists)
}
