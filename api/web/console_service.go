package web

import (
	"maps"
	"slices"

	"github.com/danielgtaylor/huma/v2"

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

type docsPage struct {
	*huma.OpenAPI
	ByTag map[string][]*huma.Operation // each group in the order of its paths
}

func apiDocs(v *visit) error {
	get[struct{}](v, "/openapi.json", nil) // so that the page counts against the rate limit, as the document does
	p := docsPage{v.site.api.OpenAPI(), map[string][]*huma.Operation{}}
	for _, path := range slices.Sorted(maps.Keys(p.Paths)) {
		item := p.Paths[path]
		for _, op := range []*huma.Operation{item.Delete, item.Get, item.Patch, item.Post, item.Put} {
			if op != nil {
				p.ByTag[op.Tags[0]] = append(p.ByTag[op.Tags[0]], op)
			}
		}
	}
	return show(v, "console/docs", p)
}
