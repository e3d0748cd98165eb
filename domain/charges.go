package domain

import (
	"cmp"
	"slices"
)

// MaxQuantity is the most units in one lot.
const MaxQuantity = 1_000_000_000

// Rates turn a hammer price into what the buyer pays and what the seller gets. On a lot, each that is
// set replaces its sale's.
type Rates struct {
	Premium    []Tier `json:"premium,omitempty"`    // the buyer's
	Tax        *Tax   `json:"tax,omitzero"`         // the buyer's
	Commission []Tier `json:"commission,omitempty"` // the seller's; only keys may see it
}

// A Tier is the rate on the part of a hammer price from From to the next tier.
type Tier struct {
	From        Money `json:"from"`
	BasisPoints int64 `json:"basis_points"`
}

// Tax holds the rates of tax on the two parts of a buyer's bill.
type Tax struct {
	HammerBasisPoints  int64 `json:"hammer_basis_points" required:"false"`
	PremiumBasisPoints int64 `json:"premium_basis_points" required:"false"`
}

// Charges are what a buyer owes for one lot. The total is at most four times MaxMoney.
type Charges struct {
	Hammer  Money `json:"hammer" doc:"The price times the quantity."`
	Premium Money `json:"premium"`
	Tax     Money `json:"tax"`
	Total   Money `json:"total"`
}

// ChargesOn is the one place where a buyer's bill is worked out. The premium and the tax are each rounded
// half up, once.
func ChargesOn(hammer Money, rates Rates, taxExempt bool) Charges {
	c := Charges{Hammer: hammer, Premium: tiered(rates.Premium, hammer).rounded()}
	if tax := rates.Tax; tax != nil && !taxExempt {
		c.Tax = exact{}.plus(hammer, tax.HammerBasisPoints).plus(c.Premium, tax.PremiumBasisPoints).rounded()
	}
	c.Total = c.Hammer + c.Premium + c.Tax
	return c
}

// ChargesFor returns what a bidder who has won the lot, or been offered it, owes at a price.
func (a *Auction) ChargesFor(bidderID string, price Money) Charges {
	return ChargesOn(a.Terms.Hammer(price), a.Rates(), slices.Contains(a.TaxExempt, bidderID))
}

// CommissionAt returns what the house keeps of the hammer, at a price.
func (a *Auction) CommissionAt(price Money) Money {
	return tiered(a.Rates().Commission, a.Terms.Hammer(price)).rounded()
}

// Units returns the quantity.
func (t *Terms) Units() int64 { return max(t.Quantity, 1) }

// Hammer returns what the whole lot costs at a price for one unit.
func (t *Terms) Hammer(price Money) Money { return price * Money(t.Units()) }

// mostForAUnit is the highest price at which the hammer is still an amount.
func (t *Terms) mostForAUnit() Money { return MaxMoney / Money(t.Units()) }

func (t *Terms) maxPrice() Money { return min(t.Rules.MaxPrice, t.mostForAUnit()) }

const wholeBasisPoints = 10_000

// An exact is an amount with the fractions of a minor unit that rates give. Its two parts keep it from overflowing.
type exact struct{ units, tenThousandths Money }

func (e exact) plus(amount Money, basisPoints int64) exact {
	rest := e.tenThousandths + amount%wholeBasisPoints*Money(basisPoints)
	return exact{e.units + amount/wholeBasisPoints*Money(basisPoints) + rest/wholeBasisPoints, rest % wholeBasisPoints}
}

func (e exact) rounded() Money { return e.units + 2*e.tenThousandths/wholeBasisPoints }

func (e exact) above(other exact) bool {
	return cmp.Or(e.units-other.units, e.tenThousandths-other.tenThousandths) > 0
}

// tiered applies each tier's rate to its own part of an amount.
func tiered(tiers []Tier, amount Money) (sum exact) {
	for _, tier := range slices.Backward(tiers) {
		if amount > tier.From {
			sum, amount = sum.plus(amount-tier.From, tier.BasisPoints), tier.From
		}
	}
	return sum
}

func (r *Rates) validateRates() error {
	tax := cmp.Or(r.Tax, &Tax{})
	return cmp.Or(
		validateTiers("premium", r.Premium),
		within("tax.hammer_basis_points", tax.HammerBasisPoints, 0, wholeBasisPoints),
		within("tax.premium_basis_points", tax.PremiumBasisPoints, 0, wholeBasisPoints),
		validateTiers("commission", r.Commission),
	)
}

func validateTiers(field string, tiers []Tier) error {
	if len(tiers) > maxBands {
		return invalid(field, "must not have more than %d tiers", maxBands)
	}
	lowest := Money(0)
	for i, tier := range tiers {
		if i == 0 && tier.From != 0 {
			return invalid(field+"[0].from", "must be 0")
		}
		if err := cmp.Or(
			within("from", tier.From, lowest, MaxMoney), within("basis_points", tier.BasisPoints, 0, wholeBasisPoints),
		); err != nil {
			return ofItem(field, i, err)
		}
		lowest = tier.From + 1
	}
	return nil
}
