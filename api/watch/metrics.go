package watch

import "github.com/prometheus/client_golang/prometheus"

type Stats struct {
	Watchers, Auctions int
	Encodings          int64 // of updates, each for all of an auction's watchers
	Pushes             int64 // of updates, each to one watcher
	Stalled            int64 // watchers dropped for not reading
}

func (h *Hub) Stats() Stats {
	h.mu.Lock()
	defer h.mu.Unlock()
	return Stats{len(h.watchers), len(h.topics), h.encodings.Load(), h.pushes.Load(), h.stalled.Load()}
}

// Collectors returns the hub's metrics, to be registered.
func (h *Hub) Collectors() []prometheus.Collector {
	gauge := func(name, help string, read func() int) prometheus.Collector {
		options := prometheus.GaugeOpts{Name: name, Help: help}
		return prometheus.NewGaugeFunc(options, func() float64 { return float64(read()) })
	}
	counter := func(name, help string, read func() int64) prometheus.Collector {
		options := prometheus.CounterOpts{Name: name, Help: help}
		return prometheus.NewCounterFunc(options, func() float64 { return float64(read()) })
	}
	return []prometheus.Collector{
		gauge("outcry_watchers", "Open WebSockets and event streams.", func() int { return h.Stats().Watchers }),
		gauge("outcry_watched_auctions", "Auctions with a watcher.", func() int { return h.Stats().Auctions }),
		counter("outcry_watch_updates_total", "Updates encoded, each for all of an auction's watchers.",
			h.encodings.Load),
		counter("outcry_watch_pushes_total", "Updates written, each to one watcher.", h.pushes.Load),
		counter("outcry_watchers_stalled_total", "Watchers dropped for not reading.", h.stalled.Load),
	}
}
