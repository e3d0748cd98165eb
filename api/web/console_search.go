package web

import (
	"net/http"
	"slices"

	"github.com/google/uuid"

	"outcry/api"
	"outcry/api/client"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/projections/notices"
)

type searchPage struct {
	Lots   lots
	Titles *saleTitles
	Bidder bool // the text is the id of someone who has bid
}

// search takes words, an auction's id, the host's own id for it, or a bidder's id.
func search(v *visit) error {
	text := v.Param("q")
	query := params{"q": text, "status": v.Param("status"), "limit": "50", "cursor": v.Param("cursor")}
	p := searchPage{Lots: get[lots](v, "/v1/auctions", query), Titles: &saleTitles{visit: v}}
	if v.keepFaults(); text == "" || v.Param("cursor") != "" {
		return show(v, "console/search", p)
	}
	// Text that cannot be an id is refused as one, and has been searched for as words.
	named, _ := call[lots](v, http.MethodGet, "/v1/auctions", params{"external_id": text}, http.NoBody)
	p.Lots.Items = slices.Concat(named.Items, slices.DeleteFunc(p.Lots.Items, func(found lot) bool {
		return slices.ContainsFunc(named.Items, func(l lot) bool { return l.ID == found.ID })
	}))
	if v.Can(auth.ReadBidders) {
		path := client.Path("bidders", text, "auctions")
		tried, _ := call[lots](v, http.MethodGet, path, params{"limit": "1"}, http.NoBody)
		p.Bidder = len(tried.Items) > 0
	}
	if id, err := uuid.Parse(text); err == nil && len(p.Lots.Items) == 0 && !p.Bidder {
		return v.redirect("/console/auctions/" + id.String())
	}
	return show(v, "console/search", p)
}

type bidderPage struct {
	Record   wire.BidderRecord
	Auctions wire.Page[wire.BidderAuction]
	Notices  wire.Page[notices.Message]
	Titles   *saleTitles
}

func bidder(v *visit) error {
	if err := domain.ValidateID("id", v.Param("id")); err != nil {
		v.failure = api.ProblemFor(err)
		v.keepFaults()
		return show(v, "console/search", searchPage{})
	}
	path := client.Path("bidders", v.Param("id"))
	tried := params{"standing": v.Param("standing"), "limit": "50", "cursor": v.Param("cursor")}
	told := params{"limit": "10", "cursor": v.Param("notices_cursor")}
	return show(v, "console/bidder", bidderPage{
		Record:   get[wire.BidderRecord](v, path, nil),
		Auctions: get[wire.Page[wire.BidderAuction]](v, path+"/auctions", tried),
		Notices:  get[wire.Page[notices.Message]](v, path+"/notices", told),
		Titles:   &saleTitles{visit: v},
	})
}
