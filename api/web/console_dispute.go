package web

import (
	"cmp"

	"outcry/api/client"
	"outcry/api/routes/disputes"
	"outcry/api/wire"
	"outcry/internal/auth"
	"outcry/projections"
	"outcry/projections/audit"
)

type disputePage struct {
	lot
	Timeline wire.Page[audit.Entry]
	Replay   *moment
	Chart    *priceChart
}

// dispute shows as much of one auction as the key may see.
func dispute(v *visit) error {
	p := disputePage{lot: get[lot](v, v.subject("auctions"), nil)}
	if v.Can(auth.ReadTimelines) {
		p.Timeline = get[wire.Page[audit.Entry]](v, v.subject("auctions", "timeline"), params{
			"bidder_id": v.Param("bidder"), "idempotency_key": v.Param("key"),
			"order": cmp.Or(v.Param("order"), "newest"), "cursor": v.Param("cursor"),
		})
	}
	if v.Can(auth.ReadSecrets) {
		p.Replay = readMoment(v, "")
	}
	if v.Can(auth.ReadAnalytics) {
		curve := get[wire.Page[projections.PricePoint]](v, v.subject("auctions", "price-curve"), nil)
		p.Chart = chartOf(curve.Items, p.Currency)
	}
	return show(v, "console/auction", p)
}

// A moment is an auction as it stood after one event.
type moment struct {
	wire.ReplayedAuction
	Text string // the event, as the timeline words it
}

func readMoment(v *visit, sequence string) *moment {
	replayed := get[wire.ReplayedAuction](v, v.subject("auctions", "replay"), params{"sequence": sequence})
	m := &moment{ReplayedAuction: replayed}
	then := params{"from": m.AsOf.String(), "until": m.AsOf.String(), "limit": "1000"}
	for _, entry := range get[wire.Page[audit.Entry]](v, v.subject("auctions", "timeline"), then).Items {
		if entry.Sequence == m.Sequence {
			m.Text = entry.Text
		}
	}
	return m
}

func replay(v *visit) error {
	return showPart(v, "console/auction", "moment", readMoment(v, v.Param("sequence")))
}

func verify(v *visit) error {
	verdict := get[disputes.Verification](v, v.subject("auctions", "verify"), params{"receipt": v.Param("receipt")})
	return showPart(v, "console/auction", "verdict", verdict)
}

// voidPage shows what a void would do, and holds the form that does it.
type voidPage struct {
	Path     string // of the API's route
	Back     string
	Before   *lot // nil when a bidder is blocked, and all their bids are voided
	Auctions []wire.VoidedAuction
}

var previewOnly = wire.VoidRequest{Reason: "a preview", DryRun: true}

func previewVoid(v *visit) error {
	before := get[lot](v, v.subject("auctions"), nil)
	path := v.subject("auctions", "bids", v.r.PathValue("sequence"), "void")
	after := []wire.VoidedAuction{post[wire.VoidedAuction](v, path, previewOnly)}
	back := "/console/auctions/" + before.ID.String()
	return show(v, "console/void", voidPage{Path: path, Back: back, Before: &before, Auctions: after})
}

func previewBlockAndVoid(v *visit) error {
	path := client.Path("bidders", v.Param("id"), "block-and-void")
	after := post[wire.VoidedBidder](v, path, previewOnly).Auctions
	back := "/console/bidder?" + params{"id": v.Param("id")}.Encode()
	return show(v, "console/void", voidPage{Path: path, Back: back, Auctions: after})
}
