package node

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"outcry/internal/platform/listener"
	"outcry/outbox"
)

const scrapeTimeout = 3 * time.Second

func (n *Node) serveMetrics(ctx context.Context) error {
	if n.config.MetricsListen == "" {
		return nil
	}
	url, serve, err := listener.OpenMetrics(ctx, n.config.MetricsListen, n.metrics)
	if err != nil {
		return err
	}
	n.MetricsURL = url
	n.metrics.MustRegister(health{n})
	n.background.GoOrFail("serve metrics", serve)
	return nil
}

var (
	infoDesc      = describe("outcry_build_info", "Always 1.", "version")
	readyDesc     = describe("outcry_ready", "1 while the node can take bids.")
	liveBytesDesc = describe("outcry_live_cache_bytes", "Memory held by auctions cached for reading.")
	databaseDesc  = describe("outcry_database_up", "1 if the database answered this scrape.")
	fsyncDesc     = describe("outcry_database_fsync", "1 while the database has fsync on.")
	unownedDesc   = describe("outcry_partitions_unowned", "Partitions that no node leases.")
	overdueDesc   = describe("outcry_overdue_seconds", "How long the oldest close or expiry that is due has waited.")
	setAsideDesc  = describe("outcry_set_aside_streams", "Streams with an event that the projections could not apply.")
	lagDesc       = describe("outcry_consumer_lag_seconds", "Age of the oldest commit that a consumer has not handled.", "consumer")
	backlogDesc   = describe("outcry_consumer_lag_commits", "Commits that a consumer has not handled.", "consumer")

	deliveriesDesc  = describe("outcry_webhook_deliveries", "Deliveries that are pending, or dead.", "status")
	deliveryAgeDesc = describe("outcry_webhook_oldest_pending_seconds", "How long the oldest pending delivery has waited.")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

// health collects what is read at each scrape, rather than counted as it happens.
type health struct{ *Node }

// Describe lists nothing, since what a scrape yields depends on the database.
func (health) Describe(chan<- *prometheus.Desc) {}

type report func(desc *prometheus.Desc, value float64, labels ...string)

func (h health) Collect(metrics chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	gauge(infoDesc, 1, h.config.Version)
	gauge(readyDesc, oneIf(h.isReady()))
	_, liveBytes := h.Live.Size()
	gauge(liveBytesDesc, float64(liveBytes))

	ctx, cancel := context.WithTimeout(h.background.Context, scrapeTimeout)
	defer cancel()
	gauge(databaseDesc, oneIf(h.readDatabase(ctx, gauge) == nil))
}

func (h health) readDatabase(ctx context.Context, gauge report) error {
	var fsync bool
	var unowned float64
	err := h.Pool.QueryRow(ctx, `SELECT current_setting('fsync')::boolean, count(*) FROM partitions WHERE node IS NULL`).Scan(&fsync, &unowned)
	if err != nil {
		return err
	}
	gauge(fsyncDesc, oneIf(fsync))
	gauge(unownedDesc, unowned)

	overdue, err := h.Log.Overdue(ctx, h.Clock.Now())
	if err != nil {
		return err
	}
	gauge(overdueDesc, overdue.Seconds())

	if err := h.readWebhooks(ctx, gauge); err != nil {
		return err
	}

	setAside, err := h.Reader.SetAside(ctx)
	if err != nil {
		return err
	}
	gauge(setAsideDesc, float64(len(setAside)))

	lags, err := outbox.Lags(ctx, h.Pool)
	for _, lag := range lags {
		gauge(lagDesc, lag.Age.Seconds(), lag.Consumer)
		gauge(backlogDesc, float64(lag.Commits), lag.Consumer)
	}
	return err
}

func oneIf(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

func (h health) readWebhooks(ctx context.Context, gauge report) error {
	backlog, err := h.Webhooks.Backlog(ctx)
	if err == nil {
		gauge(deliveriesDesc, float64(backlog.Pending), "pending")
		gauge(deliveriesDesc, float64(backlog.Dead), "dead")
		gauge(deliveryAgeDesc, backlog.OldestPending.Seconds())
	}
	return err
}
