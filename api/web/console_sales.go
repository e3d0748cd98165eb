package web

import (
	"github.com/google/uuid"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/internal/view"
)

func listSales(v *visit) error {
	return show(v, "console/sales", get[saleList](v, "/v1/sales", params{"limit": "50", "cursor": v.Param("cursor")}))
}

type salePage struct {
	Sale   view.Sale
	Lots   lots
	Titles *saleTitles // nil, since its lots are all of one sale
}

// saleTitles names the sales that a page mentions. The newest come in one read, and an older one takes its own.
type saleTitles struct {
	visit *visit
	known map[uuid.UUID]string
}

// Of is "" for no sale.
func (t *saleTitles) Of(id *uuid.UUID) (string, error) {
	if t == nil || id == nil {
		return "", nil
	}
	if t.known == nil {
		t.known = map[uuid.UUID]string{}
		for _, sale := range get[saleList](t.visit, "/v1/sales", nil).Items {
			t.known[sale.ID] = sale.Title
		}
	}
	if t.known[*id] == "" {
		t.known[*id] = get[view.Sale](t.visit, client.Path("sales", id.String()), nil).Title
	}
	return t.known[*id], t.visit.failure
}

func sale(v *visit) error {
	p := salePage{Sale: get[view.Sale](v, v.subject("sales"), nil)}
	path, query := v.subject("sales", "lots"), params{"limit": "100", "cursor": v.Param("cursor")}
	if v.Param("q")+v.Param("status") != "" {
		path, query["sale_id"], query["order"] = "/v1/auctions", p.Sale.ID.String(), "ending"
		query["q"], query["status"] = v.Param("q"), v.Param("status")
	}
	p.Lots = get[lots](v, path, query)
	return show(v, "console/sale", p)
}

type approvalsPage struct {
	Sale      view.Sale
	Approvals wire.Page[wire.Approval]
}

func approvals(v *visit) error {
	query := params{"bidder_id": v.Param("bidder"), "cursor": v.Param("cursor")}
	return show(v, "console/approvals", approvalsPage{
		Sale:      get[view.Sale](v, v.subject("sales"), nil),
		Approvals: get[wire.Page[wire.Approval]](v, v.subject("sales", "approvals"), query),
	})
}

const reportRows = 1000

func firstRows[Row any](rows []Row) (first []Row, more int) {
	return rows[:min(len(rows), reportRows)], max(0, len(rows)-reportRows)
}
