package web

import (
	"cmp"
	"slices"

	"outcry/api/wire"
	"outcry/internal/auth"
	"outcry/outbox/webhooks"
)

type boardPage struct {
	Unpaid, Paused lots
	Webhooks       []webhooks.Endpoint // that have given up on a delivery, or hold some while disabled
	Status         string              // of Lots
	Lots           lots
	Titles         *saleTitles
}

// board leads with what will not move until a person acts.
func board(v *visit) error {
	list := func(filter, value, atFirst, cursor string) lots {
		query := params{filter: value, "order": "ending", "limit": "50", "cursor": v.Param(cursor)}
		if query["cursor"] == "" {
			query["limit"] = atFirst
		}
		return get[lots](v, "/v1/auctions", query)
	}
	p := boardPage{Status: cmp.Or(v.Param("status"), "live"), Titles: &saleTitles{visit: v}}
	p.Unpaid = list("awaiting", "operator", "5", "unpaid_cursor")
	p.Paused = list("status", "paused", "5", "paused_cursor")
	p.Lots = list("status", p.Status, "50", "cursor")
	if v.Can(auth.ReadOperations) {
		p.Webhooks = slices.DeleteFunc(get[wire.Page[webhooks.Endpoint]](v, "/v1/webhooks", nil).Items,
			func(e webhooks.Endpoint) bool { return !stuck(e) })
	}
	return show(v, "console/board", p)
}

func stuck(e webhooks.Endpoint) bool { return e.Dead > 0 || !e.Enabled && e.Pending > 0 }
