package node

import (
	"log/slog"
	"time"

	"outcry/api"
	"outcry/api/watch"
	"outcry/api/web"
	"outcry/internal/auth"
	"outcry/internal/platform/clock"
	"outcry/internal/platform/listener"
	"outcry/internal/platform/work"
	"outcry/internal/store/database"
)

// Config is everything that can be chosen about a node. Database and Listen are required.
type Config struct {
	Database database.Config
	// PoolSize is half the connections that the classes of work divide among them.
	PoolSize int32

	Listen        listener.Config
	Advertise     string // where other nodes reach this one; the listen address by default
	MetricsListen string // serves metrics and profiles; empty for neither
	Edge          api.Edge
	Web           web.Options
	Watchers      watch.Limits
	NATSURL       string // where the outbox is relayed to; empty for nowhere

	Auth auth.Config
	// ShowKey is given the admin key that a database's first start makes.
	ShowKey func(key string)

	// WebhookAllow lists the private addresses, networks and host names that webhooks may call.
	WebhookAllow   []string
	WebhookTimeout time.Duration

	MaxQueue   int
	CacheBytes int // for deciding, and again for reading; by default, their shares of the memory
	// DrainDelay is how long a stopping node serves on while unready, for a load balancer to notice.
	DrainDelay time.Duration

	// Clock is for tests, whose nodes share one.
	Clock *clock.Clock
	// TestClock adds the route that advances the clock. Only for a throwaway database.
	TestClock bool

	Logger  *slog.Logger
	Version string
}

const (
	defaultPoolSize = work.DefaultConnections / 2
	// A scrape uses one of these. The others are for starting up.
	operationsConnections = 4
)
