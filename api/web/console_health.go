package web

import (
	"outcry/api/wire"
	"outcry/outbox/webhooks"
)

type healthPage struct {
	Lag       wire.Lag
	Nodes     wire.Page[wire.ClusterNode]
	Outages   wire.Page[wire.Outage]
	Endpoints []endpoint
}

type endpoint struct {
	webhooks.Endpoint
	Attempts []webhooks.Attempt
}

func health(v *visit) error {
	p := healthPage{
		Lag:     get[wire.Lag](v, "/v1/lag", nil),
		Nodes:   get[wire.Page[wire.ClusterNode]](v, "/v1/nodes", nil),
		Outages: get[wire.Page[wire.Outage]](v, "/v1/outages", params{"limit": "10"}),
	}
	for _, e := range get[wire.Page[webhooks.Endpoint]](v, "/v1/webhooks", nil).Items {
		attempts := get[wire.Page[webhooks.Attempt]](v, "/v1/webhooks/"+e.ID.String()+"/attempts", params{"limit": "5"})
		p.Endpoints = append(p.Endpoints, endpoint{e, attempts.Items})
	}
	return show(v, "console/health", p)
}
