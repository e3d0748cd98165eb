package web

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/view"
	"outcry/projections"
)

const (
	cardsOnAPage   = 60
	mostCategories = "300" // in the filter, which says so if there are more
)

type saleList = wire.Page[view.Sale]

// finder is the form that narrows a list of lots, with what it found.
type finder struct {
	Lots       lots
	Categories wire.Page[string]
	Filtered   bool
}

// A window is a choice of closing time.
type window struct {
	Value, Words string
	length       time.Duration
}

// Windows are the choices of the filter by closing time.
func (finder) Windows() []window {
	return []window{
		{"hour", "Within an hour", time.Hour}, {"day", "Within 24 hours", 24 * time.Hour},
		{"week", "Within 7 days", 7 * 24 * time.Hour},
	}
}

// newFinder returns the API's query for what the visitor chose, among the lots that scope leaves.
func newFinder(v *visit, scope params) (finder, params) {
	f := finder{Filtered: v.Param("q")+v.Param("category")+v.Param("closing") != ""}
	query := with(scope, params{"limit": mostCategories})
	f.Categories = get[wire.Page[string]](v, "/v1/categories", query)
	query["q"], query["category"] = v.Param("q"), v.Param("category")
	for _, w := range f.Windows() {
		if w.Value == v.Param("closing") {
			query["status"] = cmp.Or(scope["status"], string(projections.AnyOpen))
			query["ends_before"] = domain.InstantOf(v.Now().Time().Add(w.length)).String()
		}
	}
	return f, query
}

type cataloguePage struct {
	finder
	Show  string
	Sales saleList
}

func catalogue(v *visit) error {
	text := v.Param("q")
	p := cataloguePage{Show: v.Param("show")}
	if p.Show == "" && text != "" {
		p.Show = "all"
	}
	status := map[string]domain.Status{
		"": projections.AnyOpen, "open": projections.AnyOpen,
		"upcoming": domain.StatusScheduled, "ended": projections.AnyEnded,
	}[p.Show]
	var query params
	p.finder, query = newFinder(v, params{"status": string(status)})
	open, ended := with(query, params{"order": "ending"}), with(query, params{"order": "ended"})
	lists := []params{open}
	switch domain.Status(query["status"]) {
	case projections.AnyEnded:
		lists = []params{ended}
	case "":
		lists = []params{with(open, params{"status": "open"}), with(ended, params{"status": "ended"})}
	default:
	}
	p.Lots = getInTurn[lot](v, "/v1/auctions", cardsOnAPage, lists...)
	if to := pasted(text, p.Lots.Items); to != "" {
		return v.redirect(to)
	}
	p.Sales = get[saleList](v, "/v1/sales", params{"q": text, "limit": "3"})
	return show(v, "catalogue", p)
}

// pasted returns the page of the lot or sale whose id is in a search, or "".
func pasted(text string, found []lot) string {
	id := projections.IDIn(text)
	switch {
	case id == uuid.Nil || len(found) == 0:
	case found[0].ID == id:
		return "/auctions/" + id.String()
	case client.OrZero(found[0].SaleID) == id:
		return "/sales/" + id.String()
	}
	return ""
}

func allSales(v *visit) error {
	query := params{"q": v.Param("q"), "limit": "50", "cursor": v.Param("cursor")}
	return show(v, "sales", get[saleList](v, "/v1/sales", query))
}

type saleCataloguePage struct {
	finder
	Sale view.Sale
}

func saleCatalogue(v *visit) error {
	p := saleCataloguePage{Sale: get[view.Sale](v, v.subject("sales"), nil)}
	var query params
	if p.finder, query = newFinder(v, params{"sale_id": p.Sale.ID.String()}); p.Filtered {
		p.Lots = getInTurn[lot](v, "/v1/auctions", cardsOnAPage, with(query, params{"order": "ending"}))
	} else {
		p.Lots = getInTurn[lot](v, v.subject("sales", "lots"), cardsOnAPage, nil)
	}
	return show(v, "sale", p)
}
