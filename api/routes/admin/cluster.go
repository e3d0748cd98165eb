package admin

import (
	"slices"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/cluster"
)

func listNodes(c *api.Call, _ *api.None) (page wire.Page[wire.ClusterNode], _ error) {
	view := c.Engine.Cluster().View()
	for _, n := range view.Nodes {
		page.Items = append(page.Items, wire.ClusterNode{
			ID: n.ID, URL: n.URL, JoinedAt: n.JoinedAt.UTC(), HeartbeatAt: n.HeartbeatAt.UTC(),
			Ready: n.Eligible, Partitions: view.OwnedBy(n.ID).Count(),
		})
	}
	return page, nil
}

func outageOf(o cluster.Outage) wire.Outage {
	return wire.Outage{
		ID: o.ID, Kind: string(o.Kind), StartedAt: o.Start, EndedAt: o.End, Partitions: o.Partitions.Count(),
		Key: o.Cause.Key, Why: wire.Why{Actor: o.Cause.Actor, Reason: o.Cause.Reason},
	}
}

func listOutages(c *api.Call, in *api.Paging) (wire.Page[wire.Outage], error) {
	return api.Paginate(*in, func(last int64, limit int) (outages []wire.Outage, _ error) {
		for _, o := range slices.Backward(c.Engine.Cluster().View().Outages) {
			if (last == 0 || o.ID < last) && len(outages) < limit {
				outages = append(outages, outageOf(o))
			}
		}
		return outages, nil
	}, func(o wire.Outage) int64 { return o.ID })
}

func declareOutage(c *api.Call, in *struct{ Body wire.OutageRequest }) (wire.Outage, error) {
	declared, err := c.Engine.Cluster().Declare(c, in.Body.StartedAt, in.Body.EndedAt, c.Cause)
	return outageOf(declared), err
}

func getLag(c *api.Call, _ *api.None) (wire.Lag, error) {
	overdue, err := c.Stored.Overdue(c, c.Clock.Now())
	if err != nil {
		return wire.Lag{}, err
	}
	lag := wire.Lag{Overdue: domain.Millis(overdue.Milliseconds())}
	consumers, err := c.Stored.Lags(c)
	for _, behind := range consumers {
		lag.Consumers = append(lag.Consumers, wire.ConsumerLag{
			Name: behind.Consumer, Commits: behind.Commits, Age: domain.Millis(behind.Age.Milliseconds()),
		})
	}
	return lag, err
}

func advanceClock(c *api.Call, in *struct{ Body wire.ClockAdvance }) (wire.ClockReading, error) {
	err := c.Advance(c, in.Body.By.Duration())
	return wire.ClockReading{ServerTime: c.Clock.Now()}, err
}
