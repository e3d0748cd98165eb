// Package api is Outcry over HTTP. Each route is declared once, with who may call it and the Go types that it takes
// and gives; the OpenAPI document is made from those declarations. Writes go to commands and reads to projections.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"outcry/api/watch"
	"outcry/commands"
	"outcry/commands/corrections"
	"outcry/internal/auth"
	"outcry/internal/platform/clock"
	"outcry/internal/platform/work"
	"outcry/internal/store/eventlog"
	"outcry/internal/store/replies"
	"outcry/outbox"
	"outcry/outbox/webhooks"
	"outcry/projections"
)

// Config is what the routes work with.
type Config struct {
	Advance func(context.Context, time.Duration) error // moves the clock; nil but on a throwaway database
	Clock   *clock.Clock
	Live    *projections.Live
	Reader  *projections.Reader
	Log     *eventlog.Log
	Engine  *commands.Engine
	Hub     *watch.Hub
	Auth    *auth.Authenticator
	Pool    work.DB
	Work    *work.Scheduler             // a gateway needs none
	Ready   func(context.Context) error // nil once the node can take bids
	Logger  *slog.Logger
	Version string
	Edge    Edge

	Witness  *eventlog.Witness
	Follower *outbox.Follower
	Webhooks *webhooks.Service

	Corrector *corrections.Corrector
}

// Server is the http.Handler of a node.
type Server struct {
	Config

	router   *gin.Engine
	spec     huma.API
	binder   *binder
	declared []Route
	gate     *gate
	replies  *replies.Store
	uploads  *uploads

	lastOfFormat1 atomic.Pointer[uuid.UUID] // nil until keyAsStored has read it
}

// New returns the server of a node.
func New(config Config) (*Server, error) {
	return newServer(config,
		(*Server).createAuctionRoute,
		(*Server).getAuctionRoute,
		(*Server).listAuctionsRoute,
		(*Server).listBidsRoute,
		(*Server).bidderRoutes,
		(*Server).bidRoutes,
		(*Server).offerRoutes,
		(*Server).blockRoutes,
		(*Server).listEventsRoute,
		(*Server).historyRoutes,
		(*Server).voidRoutes,
		(*Server).secretReadsRoute,
		(*Server).watchRoutes,
		(*Server).gatewayRoutes,
		(*Server).clusterRoutes,
		(*Server).lagRoute,
		(*Server).listNoticesRoute,
		(*Server).feedRoute,
		(*Server).webhookRoutes,
		(*Server).deliveryRoutes,
		(*Server).specialBidRoutes,
		(*Server).amendRoutes,
		(*Server).controlRoutes,
		(*Server).offerControlRoutes,
		(*Server).saleRoutes,
		(*Server).saleListRoutes,
		(*Server).addLotRoutes,
		(*Server).catalogueRoutes,
		(*Server).importRoutes,
		(*Server).publishRoutes,
		(*Server).approvalRoutes,
		(*Server).saleControlRoutes,
		(*Server).resultRoutes,
		(*Server).analyticsRoutes,
		(*Server).keyRoutes,
		(*Server).tokenRoutes,
		(*Server).testClockRoutes,
	)
}

// newServer returns a server with the health routes, the OpenAPI document and the given groups of routes.
func newServer(config Config, groups ...func(*Server)) (*Server, error) {
	if config.Logger == nil {
		config.Logger = slog.Default()
	}
	if config.Work == nil {
		config.Work = work.NewScheduler(func() bool { return false })
	}
	s := &Server{Config: config, router: gin.New(), binder: &binder{}, replies: replies.NewStore(config.Pool)}
	s.spec = newSpec(config.Version, s.binder)
	if err := s.buildEdge(); err != nil {
		return nil, err
	}
	s.uploads = newUploads(s.Edge.RequestTimeout)
	s.healthRoutes()
	for _, declare := range groups {
		declare(s)
	}
	return s, s.publishSpec()
}

// Routes lists every declared route.
func (s *Server) Routes() []Route { return s.declared }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

const (
	headerTimeout  = 10 * time.Second
	requestTimeout = 30 * time.Second // for the headers and a JSON body together
	writeTimeout   = time.Minute
	// A proxy must be the one to close an idle connection, or it may send a request down one that is closing.
	// Google Cloud's load balancers keep theirs for 10 minutes, and Cloudflare for 15.
	idleTimeout    = 16 * time.Minute
	maxHeaderBytes = 16 << 10
)

// HTTPServer returns an http.Server for s that a slow or idle client cannot hold for long.
func (s *Server) HTTPServer() *http.Server {
	return &http.Server{
		Handler:           s,
		ReadHeaderTimeout: min(headerTimeout, s.Edge.RequestTimeout),
		ReadTimeout:       s.Edge.RequestTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(s.Logger.Handler(), slog.LevelWarn),
	}
}
