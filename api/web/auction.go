package web

import (
	"slices"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/internal/view"
	"outcry/projections"
)

type auctionPage struct {
	lot
	History wire.Page[wire.HistoryLine]
	Chart   *priceChart

	// These are read once, and not at each refresh.
	Sale           *view.Sale
	Previous, Next []lot // one at most
}

// Own reports whether a line of the history is the visitor's.
func (p auctionPage) Own(line wire.HistoryLine) bool {
	return line.Bidder != nil && *line.Bidder == p.Alias()
}

func auction(v *visit) error {
	p := auctionPage{lot: get[lot](v, v.subject("auctions"), nil)}
	query := params{"order": "newest", "limit": "50", "cursor": v.Param("history_cursor")}
	p.History = get[wire.Page[wire.HistoryLine]](v, v.subject("auctions", "bids"), query)
	var points []projections.PricePoint
	for _, line := range slices.Backward(p.History.Items) {
		if line.Price != nil {
			points = append(points, projections.PricePoint{Time: line.Time, Price: *line.Price})
		}
	}
	p.Chart = chartOf(points, p.Currency)
	if p.SaleID != nil && !v.refreshing() {
		p.Sale = get[*view.Sale](v, client.Path("sales", p.SaleID.String()), nil)
		beside := params{"sale_id": p.SaleID.String(), "after": p.ID.String(), "limit": "1"}
		p.Previous = get[lots](v, "/v1/auctions", with(beside, params{"order": "ended"})).Items
		p.Next = get[lots](v, "/v1/auctions", with(beside, params{"order": "ending"})).Items
	}
	return show(v, "auction", p)
}
