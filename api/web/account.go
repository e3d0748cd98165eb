package web

import (
	"github.com/google/uuid"

	"outcry/api"
	"outcry/projections/audit"
	"outcry/projections/notices"
)

func myBids(v *visit) error {
	var mine lots
	query := params{"standing": v.Param("standing"), "limit": cardsOnAPage, "cursor": v.Param("cursor")}
	if err := get(v, &mine, bidderPath(v.BidderID, "/auctions"), query); err != nil {
		return err
	}
	return show(v, "my-bids", mine)
}

type inboxPage struct {
	api.Page[notices.Message]
	Titles map[uuid.UUID]string
}

func inbox(v *visit) error {
	p := inboxPage{Titles: map[uuid.UUID]string{}}
	if err := get(v, &p.Page, bidderPath(v.BidderID, "/notices"), params{"limit": "30", "cursor": v.Param("cursor")}); err != nil {
		return err
	}
	for _, notice := range p.Items {
		if p.Titles[notice.AuctionID] != "" {
			continue
		}
		var about lot
		if err := get(v, &about, "/v1/auctions/"+notice.AuctionID.String(), nil); err != nil {
			return err
		}
		p.Titles[notice.AuctionID] = about.Title
	}
	return show(v, "inbox", p)
}

// statement is the same page for a bidder and for support.
func statement(v *visit) error {
	var s audit.Statement
	if err := get(v, &s, v.subject("auctions", "explain"), params{"bidder_id": v.Param("bidder")}); err != nil {
		return err
	}
	return show(v, "statement", s)
}
