package web

import (
	"net/http"
	"slices"

	"github.com/google/uuid"

	"outcry/api/client"
	"outcry/api/wire"
)

type boardPage struct {
	Open, Closed lots
	Sales        saleList
}

func board(v *visit) error {
	return show(v, "console/board", boardPage{
		Open:   openLots(v, "", "50"),
		Closed: get[lots](v, "/v1/auctions", params{"status": "closed", "limit": "10"}),
		Sales:  get[saleList](v, "/v1/sales", params{"limit": "50"}),
	})
}

// search takes words, an auction's id or the host's own id for it.
func search(v *visit) error {
	text := v.Param("q")
	found := get[lots](v, "/v1/auctions", params{"q": text, "limit": "50", "cursor": v.Param("cursor")})
	if text == "" || v.Param("cursor") != "" {
		return show(v, "console/search", found)
	}
	// Text that cannot be an external id is refused as one, and has been searched for as words.
	named, _ := call[lots](v, http.MethodGet, "/v1/auctions", params{"external_id": text}, http.NoBody)
	if len(named.Items) > 0 {
		others := slices.DeleteFunc(found.Items, func(l lot) bool { return l.ID == named.Items[0].ID })
		found.Items = slices.Concat(named.Items, others)
	}
	if id, err := uuid.Parse(text); err == nil && len(found.Items) == 0 {
		return v.redirect("/console/auctions/" + id.String())
	}
	return show(v, "console/search", found)
}

type bidderPage struct {
	Record   wire.BidderRecord
	Auctions wire.Page[wire.BidderAuction]
}

func bidder(v *visit) error {
	path := client.Path("bidders", v.Param("id"))
	return show(v, "console/bidder", bidderPage{
		Record:   get[wire.BidderRecord](v, path, nil),
		Auctions: get[wire.Page[wire.BidderAuction]](v, path+"/auctions", params{"cursor": v.Param("cursor")}),
	})
}
