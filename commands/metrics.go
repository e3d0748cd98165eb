package commands

import (
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

type metrics struct {
	decisions *prometheus.CounterVec
	accepted  prometheus.Counter
	latency   prometheus.Histogram
	groupSize prometheus.Histogram
	commits   prometheus.Histogram
	failures  prometheus.Counter
	damaged   prometheus.Counter
	all       []prometheus.Collector
}

func newMetrics(e *Engine) *metrics {
	counter := func(name, help string) prometheus.Counter {
		return prometheus.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	histogram := func(name, help string, lowest float64) prometheus.Histogram {
		buckets := prometheus.ExponentialBuckets(lowest, 2, 16)
		return prometheus.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets})
	}
	gauge := func(name, help string, read func() int) prometheus.Collector {
		value := func() float64 { return float64(read()) }
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, value)
	}
	m := &metrics{
		decisions: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "outcry_bid_decisions_total",
			Help: "Bids answered by this node, by refusal code, ACCEPTED, REPLAYED, BUSY, UNAVAILABLE or ERROR.",
		}, []string{"code"}),
		latency:   histogram("outcry_bid_seconds", "Time from a bid request's arrival to its answer.", 0.00025),
		groupSize: histogram("outcry_commit_events", "Events in one commit.", 1),
		commits:   histogram("outcry_commit_seconds", "Time that one commit took.", 0.00025),
		failures: counter("outcry_commit_failures_total",
			"Times that the owner threw away its uncommitted decisions."),
		damaged: counter("outcry_owner_damaged_streams_total", "Loads of a stream that could not be decoded."),
	}
	m.accepted = m.decisions.WithLabelValues("ACCEPTED")
	m.all = []prometheus.Collector{
		m.decisions, m.latency, m.groupSize, m.commits, m.failures, m.damaged,
		gauge("outcry_queue_depth", "Commands waiting for an answer.", func() int { return int(e.waiting.Load()) }),
		gauge("outcry_partitions_owned", "Partitions that this node leases.",
			func() int { return e.standing().Owned.Count() }),
		gauge("outcry_nodes", "Live nodes in the cluster.", func() int { return len(e.member.View().Nodes) }),
		gauge("outcry_outages", "Outages stored so far.", func() int { return len(e.member.View().Outages) }),
	}
	return m
}

// Collectors returns the engine's metrics, to be registered.
func (e *Engine) Collectors() []prometheus.Collector { return e.metrics.all }

func (m *metrics) decided(ticket *Ticket, decisions []Decision) {
	m.latency.Observe(time.Since(ticket.Issued).Seconds())
	for i := range decisions {
		if label := labelOf(&decisions[i]); label == "" {
			m.accepted.Inc()
		} else {
			m.decisions.WithLabelValues(label).Inc()
		}
	}
}

func labelOf(d *Decision) string {
	switch {
	case d.Replayed:
		return "REPLAYED"
	case d.Err == nil:
		return string(d.Code)
	case errors.Is(d.Err, ErrBusy):
		return "BUSY"
	case errors.Is(d.Err, ErrUnavailable):
		return "UNAVAILABLE"
	}
	return "ERROR"
}

func (m *metrics) committed(events int, took time.Duration) {
	m.commits.Observe(took.Seconds())
	if events > 0 {
		m.groupSize.Observe(float64(events))
	}
}
