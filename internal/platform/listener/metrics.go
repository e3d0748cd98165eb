package listener

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// OpenMetrics binds a socket for metrics and profiles. It is never the public one: a profile shows what is in memory.
// serve runs until its context ends.
func OpenMetrics(
	ctx context.Context, address string, metrics *prometheus.Registry,
) (url string, serve func(context.Context) error, _ error) {
	socket, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return "", nil, fmt.Errorf("--metrics-listen: %w", err)
	}
	metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	mux := http.NewServeMux()
	options := promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}
	mux.Handle("GET /metrics", promhttp.HandlerFor(metrics, options))
	// Not /cmdline, which would show a password given as a flag.
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 5 * time.Minute}
	return "http://" + socket.Addr().String(), func(ctx context.Context) error {
		context.AfterFunc(ctx, func() { _ = server.Close() })
		return server.Serve(socket)
	}, nil
}

// Collectors returns the listener's metrics, to be registered.
func (l *Listener) Collectors() []prometheus.Collector {
	limit, held := func() int64 { return l.limit }, l.budget.held.Load
	return []prometheus.Collector{
		gauge("outcry_connections", "Open client connections.", l.open.Load),
		gauge("outcry_connections_limit", "The most client connections allowed.", limit),
		counter("outcry_connections_refused_total", "Connections closed for being past the limit.", l.refused.Load),
		gauge("outcry_connections_held_bytes", "Memory held for large requests and unread replies.", held),
		counter("outcry_connections_cut_total", "Stalled connections cut to free that memory.", l.budget.cuts.Load),
	}
}

func gauge(name, help string, read func() int64) prometheus.Collector {
	opts := prometheus.GaugeOpts{Name: name, Help: help}
	return prometheus.NewGaugeFunc(opts, func() float64 { return float64(read()) })
}

func counter(name, help string, read func() int64) prometheus.Collector {
	opts := prometheus.CounterOpts{Name: name, Help: help}
	return prometheus.NewCounterFunc(opts, func() float64 { return float64(read()) })
}
