package domain

// PremiumOn returns the buyer's premium on one lot's price. Each tier's rate
// applies to its own part of the price, and the sum is rounded once, half up.
func (t *SaleTerms) PremiumOn(price Money) Money {
	const whole = 10_000
	var scaled uint64 // at most MaxMoney * whole, which an int64 cannot hold
	for i := len(t.Premium) - 1; i >= 0; i-- {
		if tier := t.Premium[i]; price > tier.From {
			scaled += uint64(price-tier.From) * uint64(tier.BasisPoints)
			price = tier.From
		}
	}
	return Money((scaled + whole/2) / whole)
}
