package web

import (
	"cmp"

	"github.com/google/uuid"

	"outcry/api"
	"outcry/internal/view"
)

const (
	cardsOnAPage = "60"
	lotsOnAPage  = "500"
)

type cataloguePage struct {
	Lots  lots
	Sales api.Page[view.Sale]
}

func catalogue(v *visit) (err error) {
	var p cataloguePage
	query := params{"q": v.Param("q"), "limit": cardsOnAPage, "cursor": v.Param("cursor")}
	switch v.Param("show") {
	case "all":
		err = get(v, &p.Lots, "/v1/auctions", query)
	case "upcoming":
		query["status"], query["order"] = "scheduled", "ending"
		err = get(v, &p.Lots, "/v1/auctions", query)
	default:
		p.Lots, err = openLots(v, query["q"], cardsOnAPage)
	}
	if err := cmp.Or(err, get(v, &p.Sales, "/v1/sales", params{"limit": "4"}), markMine(v, p.Lots.Items)); err != nil {
		return err
	}
	return show(v, "catalogue", p)
}

// markMine adds where the visitor stands, which the API's search leaves out, from their latest auctions.
func markMine(v *visit, shown []lot) error {
	if !v.SignedIn() {
		return nil
	}
	var mine api.Page[struct {
		ID  uuid.UUID `json:"id"`
		You *view.You `json:"you"`
	}]
	err := get(v, &mine, bidderPath(v.BidderID, "/auctions"), params{"limit": "200"})
	parts := map[uuid.UUID]*view.You{}
	for _, auction := range mine.Items {
		parts[auction.ID] = auction.You
	}
	for i := range shown {
		shown[i].You = parts[shown[i].ID]
	}
	return err
}

type saleLots struct {
	Sale view.Sale
	Lots lots
}

func readSale(v *visit) (s saleLots, _ error) {
	if err := get(v, &s.Sale, v.subject("sales"), nil); err != nil {
		return s, err
	}
	err := get(v, &s.Lots, v.subject("sales", "lots"), params{"limit": lotsOnAPage, "cursor": v.Param("cursor")})
	return s, err
}

func saleCatalogue(v *visit) error {
	sale, err := readSale(v)
	if err != nil {
		return err
	}
	return show(v, "sale", sale)
}
