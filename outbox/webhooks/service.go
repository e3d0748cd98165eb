// Package webhooks sends notices to the host's endpoints, signed as Standard Webhooks.
//
// Deliveries are queued in the transaction that stores their notices, and any node may make
// the calls. Each endpoint is served apart from the others, so a slow one delays only itself.
// The many notices of one cause rank behind the rest, so they too delay only themselves.
//
// It touches only its own tables, and does not know what a notice says.
package webhooks

import (
	"cmp"
	"log/slog"
	"net/http"
	"time"

	"outcry/internal/platform/clock"
	"outcry/internal/platform/work"
)

type Config struct {
	Pool    work.DB
	Work    *work.Scheduler // for Run
	Clock   *clock.Clock
	Guard   Guard
	Types   []Type        // all that there are
	Timeout time.Duration // of one call; DefaultTimeout if left out
	Logger  *slog.Logger
}

// DefaultTimeout is how long an endpoint has to answer.
const DefaultTimeout = 15 * time.Second

// A Service keeps the endpoints and their deliveries. It is safe for concurrent use.
type Service struct {
	config Config
	pool   work.DB
	client *http.Client
}

// New returns a service, which makes no calls until it is Run.
func New(config Config) *Service {
	config.Timeout = cmp.Or(config.Timeout, DefaultTimeout)
	config.Logger = cmp.Or(config.Logger, slog.Default())
	return &Service{config: config, pool: config.Pool, client: newClient(config.Guard, config.Timeout)}
}

func (s *Service) now() time.Time { return s.config.Clock.Now().Time() }
