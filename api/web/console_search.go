package web

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"outcry/api"
	"outcry/internal/view"
)

// search takes words, an auction's id or the host's own id for it.
func search(v *visit) error {
	text := v.Param("q")
	var found, named lots
	if err := get(v, &found, "/v1/auctions", params{"q": text, "limit": "50", "cursor": v.Param("cursor")}); err != nil {
		return err
	}
	if text == "" || v.Param("cursor") != "" {
		return show(v, "console/search", found)
	}
	// Text that cannot be an external id is refused as one, and has been searched for as words.
	if get(v, &named, "/v1/auctions", params{"external_id": text}) == nil && len(named.Items) > 0 {
		others := slices.DeleteFunc(found.Items, func(l lot) bool { return l.ID == named.Items[0].ID })
		found.Items = slices.Concat(named.Items, others)
	}
	if id, err := uuid.Parse(text); err == nil && len(found.Items) == 0 {
		return v.redirect("/console/auctions/" + id.String())
	}
	return show(v, "console/search", found)
}

type bidderPage struct {
	Record   api.BidderRecord
	Auctions api.Page[struct {
		lot
		Standing view.Standing `json:"standing"`
		Alias    string        `json:"alias"`
	}]
}

func bidder(v *visit) error {
	var p bidderPage
	id := v.Param("id")
	if err := cmp.Or(
		get(v, &p.Record, bidderPath(id, ""), nil),
		get(v, &p.Auctions, bidderPath(id, "/auctions"), params{"cursor": v.Param("cursor")}),
	); err != nil {
		return err
	}
	return show(v, "console/bidder", p)
}
