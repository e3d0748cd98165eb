package web

import (
	"cmp"

	"outcry/api/client"
	"outcry/api/routes/disputes"
	"outcry/api/wire"
	"outcry/internal/auth"
	"outcry/internal/view"
	"outcry/projections"
	"outcry/projections/audit"
)

type disputePage struct {
	lot
	Sale     *view.Sale
	Timeline wire.Page[audit.Entry]
	Bids     wire.Page[wire.HistoryLine] // for a key that may not read the timeline
	Chart    *priceChart
}

// dispute shows as much of one auction as the key may see.
func dispute(v *visit) error {
	p := disputePage{lot: get[lot](v, v.subject("auctions"), nil)}
	if id := p.SaleID; id != nil {
		p.Sale = get[*view.Sale](v, client.Path("sales", id.String()), nil)
	}
	if v.Can(auth.ReadAnalytics) {
		curve := get[wire.Page[projections.PricePoint]](v, v.subject("auctions", "price-curve"), nil)
		p.Chart = chartOf(curve.Items, p.Currency)
	}
	query := params{"order": cmp.Or(v.Param("order"), "newest"), "limit": "50", "cursor": v.Param("cursor")}
	if v.Can(auth.ReadTimelines) {
		query["bidder_id"], query["idempotency_key"] = v.Param("bidder"), v.Param("idempotency_key")
		p.Timeline = get[wire.Page[audit.Entry]](v, v.subject("auctions", "timeline"), query)
	} else {
		p.Bids = get[wire.Page[wire.HistoryLine]](v, v.subject("auctions", "bids"), query)
	}
	if p.Private != nil {
		v.keepFaults()
	}
	return show(v, "console/auction", p)
}

// replayPage is an auction as it stood after one event.
type replayPage struct {
	Now  lot
	Then wire.ReplayedAuction
	Text string // the event, as the timeline words it
}

func replay(v *visit) error {
	p := replayPage{
		Then: get[wire.ReplayedAuction](v, v.subject("auctions", "replay"), params{"sequence": v.Param("sequence")}),
		Now:  get[lot](v, v.subject("auctions"), nil),
	}
	then := params{"from": p.Then.AsOf.String(), "until": p.Then.AsOf.String()}
	for _, entry := range getAll[audit.Entry](v, v.subject("auctions", "timeline"), then) {
		if entry.Sequence == p.Then.Sequence {
			p.Text = entry.Text
		}
	}
	return show(v, "console/replay", p)
}

type verdictPage struct {
	lot
	History *disputes.Verification // nil if the receipt was not readable
	Receipt *disputes.Verification // nil if none was given
}

// verify judges the history apart from the receipt, so that a mistyped receipt does not pass for a damaged history.
func verify(v *visit) error {
	p, path := verdictPage{lot: get[lot](v, v.subject("auctions"), nil)}, v.subject("auctions", "verify")
	if receipt := v.Param("receipt"); receipt != "" && v.failure == nil {
		p.Receipt = get[*disputes.Verification](v, path, params{"receipt": receipt})
		v.keepFaults()
	}
	if p.History = p.Receipt; v.Faults == nil && !client.OrZero(p.Receipt).OK {
		p.History = get[*disputes.Verification](v, path, nil)
	}
	return show(v, "console/verify", p)
}
