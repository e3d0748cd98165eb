package web

import (
	"fmt"
	"net/http"
	"time"

	"outcry/api/wire"
	"outcry/domain"
	"outcry/outbox/webhooks"
)

const (
	// behind is how long a close or a consumer may wait before Health calls it late.
	behind domain.Millis = 2000
	// silence is ten heartbeats. A node that stays silent is soon taken out, and leaves an outage on record.
	silence = time.Second
	// An outage stays in the verdict this long, so that a node which died is not simply missing from the list.
	recentOutage = 15 * time.Minute
	partitions   = 64
)

type healthPage struct {
	Lag      wire.Lag
	Nodes    []nodeHealth
	Troubles []trouble
}

type nodeHealth struct {
	wire.ClusterNode
	Silent bool
}

type trouble struct{ Text, Link string }

func (p *healthPage) report(link, format string, args ...any) {
	p.Troubles = append(p.Troubles, trouble{fmt.Sprintf(format, args...), link})
}

// check reads one part of the service's health. A part that cannot be read is a trouble, and the rest is still shown.
func check[Reply any](v *visit, p *healthPage, what, path string) Reply {
	reply, err := call[Reply](v, http.MethodGet, path, nil, http.NoBody)
	if err != nil {
		p.report("", "%s could not be confirmed: %s", what, err)
	}
	return reply
}

func health(v *visit) error {
	var p healthPage
	check[wire.Health](v, &p, "This node's readiness", "/readyz")
	lag := check[wire.Lag](v, &p, "The state of closes", "/v1/lag")
	if p.Troubles != nil { // What a node remembers of the others is worth nothing without the database.
		return show(v, "console/health", p)
	}
	p.judgeLag(lag)
	p.judgeNodes(check[wire.Page[wire.ClusterNode]](v, &p, "The nodes", "/v1/nodes").Items)
	for _, outage := range check[wire.Page[wire.Outage]](v, &p, "Outages", "/v1/outages").Items {
		if outage.EndedAt.Add(recentOutage) > v.Now() {
			p.report("/console/outages", "There has been an outage within the last 15 minutes")
			break
		}
	}
	for _, e := range check[wire.Page[webhooks.Endpoint]](v, &p, "Webhooks", "/v1/webhooks").Items {
		path := "/webhooks/" + e.ID.String()
		if stuck(e) || e.Pending > 0 && len(check[failures](v, &p, "A webhook", "/v1"+path+"/failures").Items) > 0 {
			p.report("/console"+path, "Notices are not reaching %s", e.URL)
		}
	}
	return show(v, "console/health", p)
}

func (p *healthPage) judgeNodes(nodes []wire.ClusterNode) {
	var latest time.Time
	for _, n := range nodes {
		if n.HeartbeatAt.After(latest) {
			latest = n.HeartbeatAt
		}
	}
	unowned := partitions
	for _, n := range nodes {
		silent := latest.Sub(n.HeartbeatAt) > silence
		p.Nodes, unowned = append(p.Nodes, nodeHealth{n, silent}), unowned-n.Partitions
		if silent {
			p.report("", "The node at %s has gone silent", n.URL)
		}
	}
	if unowned > 0 {
		p.report("", "No node is deciding bids for %d of the %d partitions", unowned, partitions)
	}
}

func (p *healthPage) judgeLag(lag wire.Lag) {
	waited := func(ms domain.Millis) string { return span(ms / 1000 * 1000) }
	if p.Lag = lag; lag.Overdue > behind {
		p.report("", "Closes are overdue: the oldest close or expiry has waited %s", waited(lag.Overdue))
	}
	for _, consumer := range lag.Consumers {
		if consumer.Age > behind {
			p.report("", "The consumer “%s” is %s behind", consumer.Name, waited(consumer.Age))
		}
	}
}
