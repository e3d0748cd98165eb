package web

import (
	"math/big"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/view"
	"outcry/projections"
	"outcry/projections/results"
)

const resultsOnAPage = 100

type resultsPage struct {
	Sale    view.Sale
	Sum     *resultsSum
	Lots    wire.Page[results.Lot]
	Parties wire.Page[results.Party]

	visit *visit
}

// A resultsSum is of a whole sale, which can exceed an int64.
type resultsSum struct {
	Lots, Sold                  int
	Hammer, Premium, Total, Due projections.Total
}

func (s *resultsSum) add(l results.Lot) {
	plus := func(sum *projections.Total, amount domain.Money) { sum.Add(&sum.Int, big.NewInt(int64(amount))) }
	if s.Lots++; l.BuyerID == "" {
		return
	}
	s.Sold++
	plus(&s.Hammer, l.Price)
	plus(&s.Premium, l.Premium)
	if plus(&s.Total, l.Total); l.Status != results.Paid {
		plus(&s.Due, l.Total)
	}
}

func saleResults(v *visit) error {
	p := resultsPage{Sale: get[view.Sale](v, v.subject("sales"), nil), Sum: &resultsSum{}, visit: v}
	path, by := v.subject("sales", "results"), v.Param("by")
	all := get[wire.Page[results.Lot]](v, path, nil).Items // Without a limit, the route gives every row.
	for _, l := range all {
		p.Sum.add(l)
	}
	if by == "" {
		p.Lots = pageOf(v, "cursor", all, resultsOnAPage)
	} else {
		p.Parties = pageOf(v, "cursor", get[wire.Page[results.Party]](v, path, params{"by": by}).Items, resultsOnAPage)
	}
	return show(v, "console/results", p)
}

// Offer is the lot's open offer, which binds nobody and so is no part of its result.
func (p resultsPage) Offer(l results.Lot) (*view.Offer, error) {
	if l.Status != results.Offered {
		return nil, nil
	}
	offered := get[lot](p.visit, client.Path("auctions", l.AuctionID.String()), nil)
	return offered.Offer, p.visit.failure
}
