package auditor_test

import (
	"slices"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/testing/domaintest"
	"outcry/projections/audit/auditor"
)

// aftermath has a late payment, each kind of correction, a reversal, a cancellation and a relisting.
func aftermath(t *testing.T) steps {
	terms, why := domaintest.Terms(domain.PresetStandard), domain.Cause{Reason: "asked"}
	terms.Quantity, terms.Premium = 4, []domain.Tier{{BasisPoints: 2000}}
	s := domaintest.New(t, terms)
	s.Bid("cyd", 1000, 0)
	s.Bid("ann", 0, 5000)
	s.Bid("ben", 1900, 0)
	s.Do(domain.InheritRates{Rates: domain.Rates{Commission: terms.Premium}})
	s.Do(domain.ExemptFromTax{BidderID: "ann"})
	s.RunTo(s.EndsAt)
	s.RunTo(s.Offer.ExpiresAt)
	s.Do(domain.Amend{Patch: domain.Patch{Premium: &[]domain.Tier{{BasisPoints: 1500}}}})
	s.Do(domain.Pay{BidderID: "ann"})
	s.Do(domain.Correct{Amends: domain.Amends{VoidBidderID: "ben"}, Cause: why})
	s.Do(domain.ReversePayment{Cause: why})
	s.Do(domain.Correct{Amends: domain.Amends{Price: 4000}, Cause: why})
	s.Do(domain.Correct{Amends: domain.Amends{BuyerID: "cyd"}, Cause: why})
	s.Do(domain.CancelSale{Cause: why})
	s.Do(domain.Relist{As: uuid.UUID{7}})
	return s.Steps
}

// nth returns an event of one type, counting from 0.
func nth[E domain.Event](s steps, n int) E {
	var found []E
	for _, step := range s {
		if e, ok := step.Event.(E); ok {
			found = append(found, e)
		}
	}
	return found[n]
}

func TestTheAuditorCatchesForgeriesOfChargesAndCorrections(t *testing.T) {
	correction := nth[*domain.ResultCorrected]
	replace := func(s steps, event, with domain.Event) {
		s[slices.IndexFunc(s, func(step domaintest.Step) bool { return step.Event == event })].Event = with
	}
	for objection, spoil := range map[string]func(steps){
		"":                       func(steps) {},
		"over a spending limit":  func(s steps) { bid(s, 1).Account.Limit = 3999 },
		"over the highest price": func(s steps) { bid(s, 2).MaxAmount = domain.MaxMoney/4 + 1 },
		"the tax went up": func(s steps) {
			nth[*domain.RatesInherited](s, 0).Rates.Tax = &domain.Tax{HammerBasisPoints: 1}
		},
		"the premium went up": func(s steps) {
			nth[*domain.AuctionAmended](s, 0).Terms.Premium = []domain.Tier{{}, {From: 9000, BasisPoints: 2001}}
		},
		"the terms changed":         func(s steps) { nth[*domain.AuctionAmended](s, 0).Terms.Quantity++ },
		"stranger to the lot":       func(s steps) { nth[*domain.TaxExempted](s, 0).BidderID = "eve" },
		"tax was dropped":           func(s steps) { nth[*domain.AuctionClosed](s, 0).TaxExempt = false },
		"and nothing due":           func(s steps) { nth[*domain.OfferPaid](s, 0).Amount-- },
		"where the bids give 1100":  func(s steps) { correction(s, 0).Price = 1200 },
		"a bid that does not stand": func(s steps) { correction(s, 0).Asked.VoidBidderID = "eve" },
		"disagree on the lead":      func(s steps) { nth[*domain.BidVoided](s, 0).Lead.Price++ },
		"more than they bid":        func(s steps) { correction(s, 1).Offered = false },
		"lot that was not theirs":   func(s steps) { correction(s, 2).Offered = false },
		"reversed that was not":     func(s steps) { nth[*domain.PaymentReversed](s, 0).BuyerID = "cyd" },
		"names another sale":        func(s steps) { nth[*domain.SaleCancelled](s, 0).Price++ },
		"relisted twice":            func(s steps) { nth[*domain.AuctionRelisted](s, 0).Replaces = uuid.UUID{8} },
		"or had a buyer": func(s steps) {
			replace(s, nth[*domain.SaleCancelled](s, 0), &domain.AuctionRelisted{As: uuid.UUID{8}})
		},
		"outlasted the debt": func(s steps) {
			replace(s, nth[*domain.StrikeRemoved](s, 0), &domain.TaxExempted{BidderID: "cyd"})
		},
	} {
		s := aftermath(t)
		spoil(s)
		var a auditor.Auditor
		var err error
		for _, step := range s {
			err = a.Check(step.Event, step.Time)
		}
		if objection == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, objection)
		}
	}
}
