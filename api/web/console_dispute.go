package web

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"outcry/api"
	"outcry/api/routes/disputes"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/projections"
	"outcry/projections/audit"
)

type disputePage struct {
	lot
	Timeline api.Page[audit.Entry]
	Replay   *moment
	Chart    *priceChart
}

// dispute shows as much of one auction as the key may see.
func dispute(v *visit) (err error) {
	var p disputePage
	if err := get(v, &p.lot, v.subject("auctions"), nil); err != nil {
		return err
	}
	if v.Can(auth.ReadTimelines) {
		err = get(v, &p.Timeline, v.subject("auctions", "timeline"), params{
			"bidder_id": v.Param("bidder"), "idempotency_key": v.Param("key"), "order": v.paramOr("order", "newest"), "cursor": v.Param("cursor"),
		})
	}
	if err == nil && v.Can(auth.ReadSecrets) {
		p.Replay, err = readMoment(v, "")
	}
	if err == nil && v.Can(auth.ReadAnalytics) {
		var curve api.Page[projections.PricePoint]
		err = get(v, &curve, v.subject("auctions", "price-curve"), nil)
		p.Chart = chartOf(curve.Items, p.Currency)
	}
	if err != nil {
		return err
	}
	return show(v, "console/auction", p)
}

// A moment is an auction as it stood after one event.
type moment struct {
	lot
	AsOf domain.Instant `json:"as_of"`
	Text string         `json:"-"`
}

func readMoment(v *visit, sequence string) (*moment, error) {
	m := &moment{}
	if err := get(v, m, v.subject("auctions", "replay"), params{"sequence": sequence}); err != nil {
		return nil, err
	}
	var then api.Page[audit.Entry]
	err := get(v, &then, v.subject("auctions", "timeline"), params{"from": m.AsOf.String(), "until": m.AsOf.String(), "limit": "1000"})
	for _, entry := range then.Items {
		if entry.Sequence == m.Sequence {
			m.Text = entry.Text
		}
	}
	return m, err
}

func replay(v *visit) error {
	m, err := readMoment(v, v.Param("sequence"))
	if err != nil {
		return err
	}
	return showPart(v, "console/auction", "moment", m)
}

func verify(v *visit) error {
	var verdict disputes.Verification
	if err := get(v, &verdict, v.subject("auctions", "verify"), params{"receipt": v.Param("receipt")}); err != nil {
		return err
	}
	return showPart(v, "console/auction", "verdict", verdict)
}

// voidPage shows what a void would do, and holds the form that does it.
type voidPage struct {
	Path     string   `json:"-"` // of the API's route
	Back     string   `json:"-"`
	Before   *lot     `json:"-"` // nil when a bidder is blocked, and all their bids are voided
	Auctions []voided `json:"auctions"`
}

type voided struct {
	lot
	Void api.VoidSummary `json:"void"`
}

func dryRun[Reply any](v *visit, into *Reply, path string) error {
	return call(v, into, http.MethodPost, path, nil, strings.NewReader(`{"reason": "a preview", "dry_run": true}`))
}

func previewVoid(v *visit) error {
	p := voidPage{Path: v.subject("auctions", "bids", url.PathEscape(v.r.PathValue("sequence")), "void"), Before: &lot{}, Auctions: make([]voided, 1)}
	if err := cmp.Or(get(v, p.Before, v.subject("auctions"), nil), dryRun(v, &p.Auctions[0], p.Path)); err != nil {
		return err
	}
	p.Back = "/console/auctions/" + p.Before.ID.String()
	return show(v, "console/void", p)
}

func previewBlockAndVoid(v *visit) error {
	p := voidPage{Path: bidderPath(v.Param("id"), "/block-and-void"), Back: "/console/bidder?" + params{"id": v.Param("id")}.encode()}
	if err := dryRun(v, &p, p.Path); err != nil {
		return err
	}
	return show(v, "console/void", p)
}
