package web

import (
	"outcry/api"
	"outcry/outbox/webhooks"
)

type healthPage struct {
	Lag       api.Lag
	Nodes     api.Page[api.ClusterNode]
	Outages   api.Page[api.Outage]
	Endpoints []endpoint
}

type endpoint struct {
	webhooks.Endpoint
	Attempts []webhooks.Attempt
}

func health(v *visit) error {
	p := healthPage{
		Lag:     get[api.Lag](v, "/v1/lag", nil),
		Nodes:   get[api.Page[api.ClusterNode]](v, "/v1/nodes", nil),
		Outages: get[api.Page[api.Outage]](v, "/v1/outages", params{"limit": "10"}),
	}
	for _, e := range get[api.Page[webhooks.Endpoint]](v, "/v1/webhooks", nil).Items {
		attempts := get[api.Page[webhooks.Attempt]](v, "/v1/webhooks/"+e.ID.String()+"/attempts", params{"limit": "5"})
		p.Endpoints = append(p.Endpoints, endpoint{e, attempts.Items})
	}
	return show(v, "console/health", p)
}
