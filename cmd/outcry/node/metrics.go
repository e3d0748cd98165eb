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

// health collects what is read at each scrape, rather than counted as it happens.
type health struct{ *Node }

// Describe lists nothing, since what a scrape yields depends on the database.
func (health) Describe(chan<- *prometheus.Desc) {}

// A scrape takes gauges, each with at most one label: its name, and then its value.
type scrape chan<- prometheus.Metric

func (s scrape) gauge(name, help string, value float64, label ...string) {
	desc := prometheus.NewDesc(name, help, label[:len(label)/2], nil)
	s <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, label[len(label)/2:]...)
}

func (h health) Collect(metrics chan<- prometheus.Metric) {
	s := scrape(metrics)
	s.gauge("outcry_build_info", "Always 1.", 1, "version", h.config.Version)
	s.gauge("outcry_ready", "1 while the node can take bids.", oneIf(h.isReady()))
	_, liveBytes := h.Live.Size()
	s.gauge("outcry_live_cache_bytes", "Memory held by auctions cached for reading.", float64(liveBytes))

	ctx, cancel := context.WithTimeout(h.background.Context, scrapeTimeout)
	defer cancel()
	s.gauge("outcry_database_up", "1 if the database answered this scrape.", oneIf(h.readDatabase(ctx, s) == nil))
}

func (h health) readDatabase(ctx context.Context, s scrape) error {
	const stateSQL = `SELECT current_setting('fsync')::boolean, count(*) FROM partitions WHERE node IS NULL`
	var fsync bool
	var unowned float64
	if err := h.Pool.QueryRow(ctx, stateSQL).Scan(&fsync, &unowned); err != nil {
		return err
	}
	s.gauge("outcry_database_fsync", "1 while the database has fsync on.", oneIf(fsync))
	s.gauge("outcry_partitions_unowned", "Partitions that no node leases.", unowned)

	late, err := h.Log.Overdue(ctx, h.Clock.Now())
	if err != nil {
		return err
	}
	s.gauge("outcry_overdue_seconds", "How long the oldest close or expiry that is due has waited.", late.Seconds())

	backlog, err := h.Webhooks.Backlog(ctx)
	if err != nil {
		return err
	}
	for status, count := range map[string]int64{"pending": backlog.Pending, "dead": backlog.Dead} {
		s.gauge("outcry_webhook_deliveries", "Deliveries that are pending, or dead.", float64(count), "status", status)
	}
	s.gauge("outcry_webhook_oldest_pending_seconds", "How long the oldest pending delivery has waited.",
		backlog.OldestPending.Seconds())

	setAside, err := h.Reader.SetAside(ctx)
	if err != nil {
		return err
	}
	s.gauge("outcry_set_aside_streams", "Streams with an event that the projections could not apply.",
		float64(len(setAside)))

	lags, err := outbox.Lags(ctx, h.Pool)
	for _, lag := range lags {
		s.gauge("outcry_consumer_lag_seconds", "Age of the oldest commit that a consumer has not handled.",
			lag.Age.Seconds(), "consumer", lag.Consumer)
		s.gauge("outcry_consumer_lag_commits", "Commits that a consumer has not handled.",
			float64(lag.Commits), "consumer", lag.Consumer)
	}
	return err
}

func oneIf(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}
