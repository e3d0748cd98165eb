package main

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"outcry/api/client"
	"outcry/domain"
)

// rateFlags say what a buyer pays on top of the hammer, and what the seller pays out of it.
type rateFlags struct {
	Premium    []string `help:"The buyer's premium: 25 is a flat 25%, and 25,1000:20 takes 20% of the part above 1000." placeholder:"[FROM:]PERCENT"`
	Tax        string   `help:"20 is 20% of both the hammer and the premium, and 0/20 taxes the premium alone." placeholder:"[HAMMER/]PREMIUM"`
	Commission []string `help:"The seller's commission, written like the premium." placeholder:"[FROM:]PERCENT"`
}

// rates leaves out those that were not given.
func (f rateFlags) rates(read *flagReader) (premium *[]domain.Tier, tax *domain.Tax, commission *[]domain.Tier) {
	if f.Tax != "" {
		onHammer, onPremium, differ := strings.Cut(f.Tax, "/")
		if !differ {
			onPremium = onHammer
		}
		tax = &domain.Tax{
			HammerBasisPoints: read.percent("--tax", onHammer), PremiumBasisPoints: read.percent("--tax", onPremium),
		}
	}
	return read.tiers("--premium", f.Premium), tax, read.tiers("--commission", f.Commission)
}

func (r *flagReader) tiers(flag string, texts []string) *[]domain.Tier {
	if texts == nil {
		return nil
	}
	tiers := make([]domain.Tier, len(texts))
	for i, text := range texts {
		from, percent, tiered := strings.Cut(text, ":")
		if !tiered {
			from, percent = "", text
		}
		tiers[i].From, tiers[i].BasisPoints = client.OrZero(r.amount(flag+": from", from)), r.percent(flag, percent)
		if i > 0 && !tiered { // as in 22,5
			r.check(flag, fmt.Errorf("%q needs an amount before it, as in 1000:20; write decimals with a point", text))
		}
	}
	return &tiers
}

// percent returns basis points.
func (r *flagReader) percent(flag, text string) int64 {
	rate, ok := new(big.Rat).SetString(strings.TrimSuffix(text, "%"))
	if !ok || !rate.Mul(rate, big.NewRat(100, 1)).IsInt() || !rate.Num().IsInt64() {
		r.check(flag, fmt.Errorf("%q is not a percentage with at most two decimal places", text))
		return 0
	}
	return rate.Num().Int64()
}

// addRates adds a row for each rate that is set.
func addRates(table *client.Table, rates domain.Rates, currency string) {
	addTiers := func(name string, tiers []domain.Tier) {
		var parts []string
		for _, tier := range tiers {
			if parts = append(parts, showPercent(tier.BasisPoints)); tier.From > 0 {
				parts[len(parts)-1] += " above " + showAmount(&tier.From, currency)
			}
		}
		if parts != nil {
			table.Add(name, strings.Join(parts, ", "))
		}
	}
	addTiers("premium", rates.Premium)
	if tax := rates.Tax; tax != nil {
		table.Add("tax", fmt.Sprintf("%s of the hammer, %s of the premium",
			showPercent(tax.HammerBasisPoints), showPercent(tax.PremiumBasisPoints)))
	}
	addTiers("commission", rates.Commission)
}

func showPercent(basisPoints int64) string {
	return strconv.FormatFloat(float64(basisPoints)/100, 'f', -1, 64) + "%"
}
