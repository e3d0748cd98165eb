package auditor

import (
	"cmp"
	"slices"

	"outcry/domain"
)

// charges is what a buyer pays on top of the hammer.
type charges struct {
	inherited domain.Rates
	premium   []domain.Tier // this and the tax are those in force
	tax       domain.Tax
	exempt    map[string]bool
}

func (a *Auditor) units() domain.Money { return domain.Money(max(a.terms.Quantity, 1)) }

func (a *Auditor) mostForAUnit() domain.Money { return domain.MaxMoney / a.units() }

func (a *Auditor) highestPrice() domain.Money { return min(a.terms.Rules.MaxPrice, a.mostForAUnit()) }

// room returns the highest price whose hammer a limit still covers.
func (a *Auditor) room(account domain.Account) domain.Money {
	return (account.Limit - account.Committed) / a.units()
}

func (a *Auditor) checkCharges(event domain.Event) {
	switch e := event.(type) {
	case *domain.AuctionCreated:
		a.inherited, a.exempt = e.SaleRates, map[string]bool{}
		a.checkRates()
	case *domain.AuctionAmended:
		a.checkRates()
	case *domain.RatesInherited:
		a.inherited = e.Rates
		a.checkRates()
	case *domain.BidPlaced:
		if e.Account.TaxExempt {
			a.exempt[e.BidderID] = true
		}
	case *domain.TaxExempted:
		party, _ := a.party()
		a.require(!a.exempt[e.BidderID] && (a.bidders[e.BidderID] != 0 || e.BidderID == party),
			"an exemption is repeated, or is for a stranger to the lot")
		a.exempt[e.BidderID] = true
	case *domain.AuctionClosed:
		a.requireExemption(e.WinnerID, e.TaxExempt)
	case *domain.OfferMade:
		a.requireExemption(e.BidderID, e.TaxExempt)
	case *domain.ResultCorrected:
		if e.Offered && e.TaxExempt { // the sale may know of someone who never bid here
			a.exempt[e.BuyerID] = true
		}
		a.requireExemption(e.BuyerID, e.TaxExempt)
	}
}

func (a *Auditor) requireExemption(bidderID string, recorded bool) {
	a.require(recorded == a.exempt[bidderID], "an exemption from tax was dropped, or came from nowhere")
}

// checkRates requires that, once anyone has a stake, no hammer costs a buyer more than it did.
func (a *Auditor) checkRates() {
	premium, tax := a.terms.Premium, domain.Tax{}
	if len(premium) == 0 {
		premium = a.inherited.Premium
	}
	for _, set := range []*domain.Tax{a.inherited.Tax, a.terms.Tax} {
		if set != nil {
			tax = *set
		}
	}
	if party, _ := a.party(); party != "" || len(a.standing) > 0 {
		a.require(tax.HammerBasisPoints <= a.tax.HammerBasisPoints &&
			tax.PremiumBasisPoints <= a.tax.PremiumBasisPoints, "the tax went up after a bid")
		for _, bend := range slices.Concat(premium, a.premium, []domain.Tier{{From: domain.MaxMoney}}) {
			a.require(notAbove(premium, a.premium, bend.From), "the premium went up after a bid")
		}
	}
	a.premium, a.tax = premium, tax
}

// notAbove compares two premiums on one hammer, without rounding. Each tier adds its change of rate on all above it.
func notAbove(premium, other []domain.Tier, hammer domain.Money) bool {
	const whole = 10_000
	var units, fractions int64 // of the excess, kept apart so that neither overflows
	for i, tiers := range [][]domain.Tier{premium, other} {
		sign, rate := int64(1-2*i), int64(0)
		for _, tier := range tiers {
			above, change := int64(max(0, hammer-tier.From)), sign*(tier.BasisPoints-rate)
			units, fractions, rate = units+above/whole*change, fractions+above%whole*change, tier.BasisPoints
		}
	}
	return cmp.Or(units+fractions/whole, fractions%whole) <= 0
}

// mendsBill reports whether an amendment may follow the close: a bill can change until it is paid, and a payout later.
func (a *Auditor) mendsBill(changed []string) bool {
	return a.status != "" && !slices.ContainsFunc(changed, func(term string) bool {
		return term != "commission" && (term != "premium" && term != "tax" || a.status == domain.StatusSettled)
	})
}
