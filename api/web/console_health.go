package web

import (
	"cmp"

	"outcry/api"
	"outcry/domain"
	"outcry/internal/webhooks"
)

type healthPage struct {
	Lag   api.Lag
	Nodes api.Page[struct {
		URL         string         `json:"url"`
		JoinedAt    domain.Instant `json:"joined_at"`
		HeartbeatAt domain.Instant `json:"heartbeat_at"`
		Ready       bool           `json:"ready"`
		Partitions  int            `json:"partitions"`
	}]
	Outages api.Page[struct {
		Kind      string         `json:"kind"`
		StartedAt domain.Instant `json:"started_at"`
		EndedAt   domain.Instant `json:"ended_at"`
		Reason    string         `json:"reason"`
	}]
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
