package web

import (
	"cmp"

	"outcry/api"
	"outcry/outbox/webhooks"
)

type healthPage struct {
	Lag       api.Lag
	Nodes     api.Page[api.ClusterNode]
	Outages   api.Page[api.Outage]
	Endpoints api.Page[endpoint]
}

type endpoint struct {
	webhooks.Endpoint
	Attempts api.Page[webhooks.Attempt] `json:"-"`
}

func health(v *visit) error {
	var p healthPage
	err := cmp.Or(
		get(v, &p.Lag, "/v1/lag", nil),
		get(v, &p.Nodes, "/v1/nodes", nil),
		get(v, &p.Outages, "/v1/outages", params{"limit": "10"}),
		get(v, &p.Endpoints, "/v1/webhooks", nil),
	)
	for i := range p.Endpoints.Items {
		e := &p.Endpoints.Items[i]
		err = cmp.Or(err, get(v, &e.Attempts, "/v1/webhooks/"+e.ID.String()+"/attempts", params{"limit": "5"}))
	}
	if err != nil {
		return err
	}
	return show(v, "console/health", p)
}
