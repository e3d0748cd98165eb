package web

import (
	"cmp"

	"outcry/api"
	"outcry/internal/view"
)

type boardPage struct {
	Open, Closed lots
	Sales        api.Page[view.Sale]
}

func board(v *visit) (err error) {
	var p boardPage
	p.Open, err = openLots(v, "", "50")
	if err := cmp.Or(err,
		get(v, &p.Closed, "/v1/auctions", params{"status": "closed", "limit": "10"}),
		get(v, &p.Sales, "/v1/sales", params{"limit": "50"}),
	); err != nil {
		return err
	}
	return show(v, "console/board", p)
}
