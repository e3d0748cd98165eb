package web

import (
	"slices"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/view"
	"outcry/projections"
)

type auctionPage struct {
	lot
	History wire.Page[wire.HistoryLine]
	Chart   *priceChart
}

// Alias is the visitor's name in the history, or "".
func (p auctionPage) Alias() string { return client.OrZero(client.OrZero(p.You).Alias) }

// WonUnpaid reports whether the visitor won the bidding, and then lost the lot without paying.
func (p auctionPage) WonUnpaid() bool {
	sold := p.Outcome != nil && p.Outcome.Result == domain.ResultSold
	return sold && p.Mine() == view.Lost && client.OrZero(p.Leader) == p.Alias()
}

// Own reports whether a line of the history is the visitor's.
func (p auctionPage) Own(line wire.HistoryLine) bool {
	return line.Bidder != nil && *line.Bidder == p.Alias()
}

func auction(v *visit) error {
	p := auctionPage{lot: get[lot](v, v.subject("auctions"), nil)}
	query := params{"order": "newest", "limit": "50", "cursor": v.Param("cursor")}
	p.History = get[wire.Page[wire.HistoryLine]](v, v.subject("auctions", "bids"), query)
	var points []projections.PricePoint
	for _, line := range slices.Backward(p.History.Items) {
		if line.Price != nil {
			points = append(points, projections.PricePoint{Time: line.Time, Price: *line.Price})
		}
	}
	p.Chart = chartOf(points, p.Currency)
	return show(v, "auction", p)
}
