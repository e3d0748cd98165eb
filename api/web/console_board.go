package web

type boardPage struct {
	Open, Closed lots
	Sales        saleList
}

func board(v *visit) error {
	return show(v, "console/board", boardPage{
		Open:   openLots(v, "", "50"),
		Closed: get[lots](v, "/v1/auctions", params{"status": "closed", "limit": "10"}),
		Sales:  get[saleList](v, "/v1/sales", params{"limit": "50"}),
	})
}
