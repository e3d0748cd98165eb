package web

import (
	"github.com/google/uuid"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/internal/view"
	"outcry/projections/audit"
	"outcry/projections/notices"
)

// own is the API's path of something of the visitor's.
func (v *visit) own(list string) string { return client.Path("bidders", v.BidderID, list) }

// myBids starts with what closes next.
func myBids(v *visit) error {
	open := params{"standing": v.Param("standing"), "status": "open"}
	mine := getInTurn[lot](v, v.own("auctions"), 100, open, with(open, params{"status": "ended"}))
	return show(v, "my-bids", mine)
}

type followedLot struct {
	ID       uuid.UUID     `json:"id"`
	Name     string        `json:"name"`
	Alias    string        `json:"alias"`
	Standing view.Standing `json:"standing"`
	Sequence int64         `json:"sequence"`
}

// following tells following.js of each open lot on which the visitor can lose or regain the lead.
func following(v *visit) error {
	var followed []followedLot
	for _, l := range getAll[lot](v, v.own("auctions"), params{"status": "open"}) {
		if is := l.You.Standing; is == view.Leading || is == view.Outbid {
			followed = append(followed, followedLot{l.ID, l.Name(), l.Alias(), is, l.Sequence})
		}
	}
	return answer(v, struct {
		Bidder string        `json:"bidder"`
		Lots   []followedLot `json:"lots"`
	}{v.BidderID, followed})
}

// A notice comes with its lot as that stands now, so that old news is not worded as if it still held.
type notice struct {
	notices.Message
	Lot lot
}

// Stands reports whether the offer that the notice tells of is still open, on the same terms.
func (n notice) Stands() bool {
	offer := n.Lot.You.Offer
	return offer != nil && offer.ExpiresAt == n.Data.ExpiresAt && offer.Amount == n.Data.Price
}

func inbox(v *visit) error {
	query := params{"limit": "30", "cursor": v.Param("cursor")}
	messages := get[wire.Page[notices.Message]](v, v.own("notices"), query)
	page, read := wire.Page[notice]{NextCursor: messages.NextCursor}, map[uuid.UUID]lot{}
	for _, message := range messages.Items {
		if _, done := read[message.AuctionID]; !done {
			read[message.AuctionID] = get[lot](v, client.Path("auctions", message.AuctionID.String()), nil)
		}
		page.Items = append(page.Items, notice{message, read[message.AuctionID]})
	}
	return show(v, "inbox", page)
}

// saleAccount is a part that a script adds to a lot's or a sale's page. The API may take seconds over it while many
// lots close, and the page must not wait for that.
func saleAccount(v *visit) error {
	standing := get[wire.SaleStanding](v, v.subject("sales", "approvals", v.BidderID), nil)
	return showPart(v, "sale", "sale-account", standing)
}

// statement is the same page for a bidder and for support.
func statement(v *visit) error {
	query := params{"bidder_id": v.Param("bidder")}
	return show(v, "statement", get[audit.Statement](v, v.subject("auctions", "explain"), query))
}
