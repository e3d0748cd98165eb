package results_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/projections/results"
)

func TestATotalIsExactOrRefused(t *testing.T) {
	const most = domain.MaxMoney
	var sale results.Heading
	paid := results.Lot{BuyerID: "ann", ConsignorID: "carl", Status: results.Paid, Hammer: most, Total: most}
	due := results.Lot{BuyerID: "ann", ConsignorID: "carl", Hammer: most, Total: most, Due: most}
	refunded := results.Lot{OwedBack: most, Refunds: []results.Refund{{BidderID: "ann", Amount: most}}}
	type sum = func([]results.Lot) (domain.Money, error)
	total := func(lots []results.Lot) (domain.Money, error) {
		s, err := results.Total(lots)
		return s.Total + s.OwedBack, err
	}
	by := func(group func([]results.Lot) ([]results.Party, error)) sum {
		return func(lots []results.Lot) (domain.Money, error) {
			parties, err := group(lots)
			return parties[0].Total + parties[0].OwedBack, err
		}
	}
	invoice := func(lots []results.Lot) (domain.Money, error) {
		v, err := results.InvoiceOf(sale, "ann", lots)
		return v.Total + v.OwedBack, err
	}
	payout := func(lots []results.Lot) (domain.Money, error) {
		p, err := results.PayoutOf(sale, "carl", lots)
		return p.Hammer + p.Pending, err
	}
	check := func(lot results.Lot, sums ...sum) {
		for _, sum := range sums {
			got, err := sum(slices.Repeat([]results.Lot{lot}, 9223))
			require.NoError(t, err)
			require.Equal(t, 9223*most, got)
			_, err = sum(slices.Repeat([]results.Lot{lot}, 9224))
			require.ErrorIs(t, err, &domain.Refusal{Code: domain.CodeTotalTooLarge})
		}
	}
	check(paid, total, by(results.ByBuyer), by(results.ByConsignor), invoice, payout)
	check(due, total, invoice, payout)
	check(refunded, total, by(results.ByBuyer), by(results.ByConsignor), invoice)
}
