package web

import (
	"github.com/google/uuid"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/projections/audit"
	"outcry/projections/notices"
)

func myBids(v *visit) error {
	query := params{"standing": v.Param("standing"), "limit": cardsOnAPage, "cursor": v.Param("cursor")}
	return show(v, "my-bids", get[lots](v, client.Path("bidders", v.BidderID, "auctions"), query))
}

type inboxPage struct {
	wire.Page[notices.Message]
	Titles map[uuid.UUID]string
}

func inbox(v *visit) error {
	query := params{"limit": "30", "cursor": v.Param("cursor")}
	messages := get[wire.Page[notices.Message]](v, client.Path("bidders", v.BidderID, "notices"), query)
	titles := map[uuid.UUID]string{}
	for _, notice := range messages.Items {
		if id := notice.AuctionID; titles[id] == "" {
			titles[id] = get[lot](v, client.Path("auctions", id.String()), nil).Title
		}
	}
	return show(v, "inbox", inboxPage{messages, titles})
}

// statement is the same page for a bidder and for support.
func statement(v *visit) error {
	query := params{"bidder_id": v.Param("bidder")}
	return show(v, "statement", get[audit.Statement](v, v.subject("auctions", "explain"), query))
}
