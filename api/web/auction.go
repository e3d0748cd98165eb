package web

import (
	"slices"

	"outcry/api"
	"outcry/domain"
	"outcry/projections"
)

type auctionPage struct {
	lot
	History api.Page[historyLine]
	Chart   *priceChart
}

type historyLine struct {
	Kind   projections.BidKind `json:"kind"`
	Time   domain.Instant      `json:"time"`
	Bidder string              `json:"bidder"`
	Price  domain.Money        `json:"price"`
	Void   bool                `json:"void"`
}

// Alias is the visitor's name in the history, or "".
func (p auctionPage) Alias() string {
	if p.You == nil || p.You.Alias == nil {
		return ""
	}
	return *p.You.Alias
}

func auction(v *visit) error {
	p := auctionPage{lot: get[lot](v, v.subject("auctions"), nil)}
	query := params{"order": "newest", "limit": "50", "cursor": v.Param("cursor")}
	p.History = get[api.Page[historyLine]](v, v.subject("auctions", "bids"), query)
	var points []projections.PricePoint
	for _, line := range slices.Backward(p.History.Items) {
		if line.Price != 0 {
			points = append(points, projections.PricePoint{Time: line.Time, Price: line.Price})
		}
	}
	p.Chart = chartOf(points, p.Currency)
	return show(v, "auction", p)
}
