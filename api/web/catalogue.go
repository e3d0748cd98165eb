package web

import (
	"slices"

	"github.com/google/uuid"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/internal/view"
	"outcry/projections"
)

const (
	cardsOnAPage = "60"
	lotsOnAPage  = "500"
)

type saleList = wire.Page[view.Sale]

type cataloguePage struct {
	Lots  lots
	Sales saleList
}

func catalogue(v *visit) error {
	var p cataloguePage
	query := params{"q": v.Param("q"), "limit": cardsOnAPage, "cursor": v.Param("cursor")}
	switch v.Param("show") {
	case "all":
		p.Lots = get[lots](v, "/v1/auctions", query)
	case "upcoming":
		query["status"], query["order"] = "scheduled", "ending"
		p.Lots = get[lots](v, "/v1/auctions", query)
	default:
		p.Lots = openLots(v, query["q"], cardsOnAPage)
	}
	p.Sales = get[saleList](v, "/v1/sales", params{"limit": "4"})
	if v.SignedIn() {
		markMine(v, p.Lots.Items)
	}
	return show(v, "catalogue", p)
}

// markMine adds where the visitor stands, which the API's search leaves out, from their latest auctions.
func markMine(v *visit, shown []lot) {
	parts := map[uuid.UUID]*view.You{}
	for _, mine := range get[lots](v, client.Path("bidders", v.BidderID, "auctions"), params{"limit": "200"}).Items {
		parts[mine.ID] = mine.You
	}
	for i := range shown {
		shown[i].You = parts[shown[i].ID]
	}
}

type saleLots struct {
	Sale view.Sale
	Lots lots
}

func readSale(v *visit) saleLots {
	return saleLots{
		Sale: get[view.Sale](v, v.subject("sales"), nil),
		Lots: get[lots](v, v.subject("sales", "lots"), params{"limit": lotsOnAPage, "cursor": v.Param("cursor")}),
	}
}

func saleCatalogue(v *visit) error { return show(v, "sale", readSale(v)) }

type auctionPage struct {
	lot
	History wire.Page[wire.HistoryLine]
	Chart   *priceChart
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
