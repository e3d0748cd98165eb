// Package api is the edge of Outcry over HTTP: what every request passes on the way to its handler, and the way to
// declare a route. Each route is declared once, with who may call it and the Go types that it takes and gives, and the
// OpenAPI document is made from those declarations. The routes themselves are under api/routes and in api/watch.
package api

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"outcry/api/wire"
	"outcry/commands"
	"outcry/commands/corrections"
	"outcry/commands/edits"
	"outcry/commands/erasure"
	"outcry/internal/auth"
	"outcry/internal/platform/clock"
	"outcry/internal/platform/work"
	"outcry/internal/store/eventlog"
	"outcry/internal/store/replies"
	"outcry/outbox"
	"outcry/outbox/webhooks"
	"outcry/projections"
	"outcry/projections/stored"
)

// Config is what the routes work with. A gateway has only Auth, Ready and the settings.
type Config struct {
	Engine    *commands.Engine
	Editor    *edits.Editor
	Corrector *corrections.Corrector
	Eraser    *erasure.Eraser

	Live     *projections.Live
	Reader   *projections.Reader
	Stored   *stored.Reader
	Follower *outbox.Follower
	Webhooks *webhooks.Service

	Auth    *auth.Authenticator
	Clock   *clock.Clock
	Advance func(context.Context, time.Duration) error // moves the clock; nil but on a throwaway database
	Ready   func() bool                                // whether the node can take bids
	Work    *work.Scheduler
	Witness *eventlog.Witness
	Replies *replies.Store

	Logger  *slog.Logger
	Version string
	Edge    Edge
}

// Server is the http.Handler of a node or a gateway.
type Server struct {
	Config
	Gate *Gate

	router   *gin.Engine
	spec     huma.Config
	declared []Route
	queries  map[string]queryParameters // by route id
	uploads  *uploads
}

// New returns a server with the probes, the OpenAPI document and the routes that each subject declares.
func New(config Config, subjects ...func(*Server)) (*Server, error) {
	config.Logger = cmp.Or(config.Logger, slog.Default())
	if config.Work == nil {
		config.Work = work.NewScheduler(func() bool { return false })
	}
	s := &Server{Config: config, router: gin.New(), spec: newSpec(config.Version)}
	s.queries = map[string]queryParameters{}
	s.spec.OnAddOperation = []huma.AddOpFunc{documentIdempotency, s.noteQuery}
	if err := s.buildEdge(); err != nil {
		return nil, err
	}
	s.uploads = newUploads(s.Edge.RequestTimeout)
	s.probe("get-health", "/healthz", "Whether the process lives", func() bool { return true })
	s.probe("get-readiness", "/readyz", "Whether the node can take bids", s.Ready)
	for _, declare := range subjects {
		declare(s)
	}
	return s, s.publishSpec()
}

// probe declares a route outside the rate limits, since a probe must get the truth. It takes the HEAD that some
// monitors send.
func (s *Server) probe(id, path, summary string, healthy func() bool) {
	answer := func(_ *Server, c *gin.Context) error {
		if !healthy() {
			return Unavailable("this node is not ready")
		}
		return WriteJSON(c, http.StatusOK, wire.Health{Status: "ok"})
	}
	Direct[None, wire.Health](s, Route{
		ID: id, Method: http.MethodGet, Path: path, Tag: "Service", Needs: auth.Public, Durable: true, Summary: summary,
	}, answer)
	s.router.HEAD(path, func(c *gin.Context) { s.fail(c, answer(s, c)) })
}

func (s *Server) Routes() []Route { return s.declared }

// OpenAPI is the published document. Callers must not change it.
func (s *Server) OpenAPI() *huma.OpenAPI { return s.spec.OpenAPI }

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

// A Front is the handler of a socket that stays open while the parts behind it are replaced.
// The zero value has nothing behind it.
type Front struct{ behind atomic.Pointer[http.Handler] }

// Open sends requests to a handler from now on.
func (f *Front) Open(handler http.Handler) { f.behind.Store(&handler) }

// Shut answers requests with 503 from now on.
func (f *Front) Shut() { f.behind.Store(nil) }

func (f *Front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if handler := f.behind.Load(); handler != nil {
		(*handler).ServeHTTP(w, r)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	if r.URL.Path == "/healthz" {
		w.Header().Set("Content-Type", jsonType)
		_, _ = io.WriteString(w, `{"status":"ok"}`) // A client that has gone needs no answer.
		return
	}
	w.Header().Set("Content-Type", wire.ProblemType)
	w.Header().Set("Retry-After", "1")
	w.WriteHeader(http.StatusServiceUnavailable)
	_ = EncodeProblem(w, Unavailable("this server is starting afresh, since what it held may no longer be true"))
}
