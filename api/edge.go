package api

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/rs/cors"

	"outcry/internal/auth"
)

// Edge is how the server meets the network. The zero value gives the defaults.
type Edge struct {
	AllowedOrigins []string      // the sites whose pages may call the API, as https://shop.example; none by default
	TrustedProxies []string      // addresses or CIDR ranges whose X-Forwarded-For is believed, besides loopback
	BidderWrites   auth.Rate     // for each bidder with a token
	BidderReads    auth.Rate     // for each bidder with a token
	Anonymous      auth.Rate     // for each address
	RequestTimeout time.Duration // for a request to arrive
}

// The default rates are far above what a person, a page of 500 lots or an office behind one address asks for.
var (
	defaultBidderWrites = auth.Rate{PerSecond: 20, Burst: 200}
	defaultBidderReads  = auth.Rate{PerSecond: 200, Burst: 2000}
	defaultAnonymous    = auth.Rate{PerSecond: 2000, Burst: 10_000}
)

func init() { gin.SetMode(gin.ReleaseMode) }

// buildEdge sets up what every request passes before it reaches its route.
func (s *Server) buildEdge() (err error) {
	s.Edge.BidderWrites = cmp.Or(s.Edge.BidderWrites, defaultBidderWrites)
	s.Edge.BidderReads = cmp.Or(s.Edge.BidderReads, defaultBidderReads)
	s.Edge.Anonymous = cmp.Or(s.Edge.Anonymous, defaultAnonymous)
	s.Edge.RequestTimeout = cmp.Or(s.Edge.RequestTimeout, requestTimeout)
	if s.Edge.RequestTimeout < 0 { // net/http would take it for no limit
		return fmt.Errorf("--request-timeout is %s, and must be above 0", s.Edge.RequestTimeout)
	}
	if s.Gate, err = newGate(s.Edge, s.router); err != nil {
		return err
	}
	s.router.Use(s.recoverPanics, commonHeaders())
	if len(s.Edge.AllowedOrigins) > 0 {
		allow, err := allowOrigins(s.Edge.AllowedOrigins)
		if err != nil {
			return err
		}
		s.router.Use(allow)
	}
	s.router.RedirectTrailingSlash = false
	s.router.HandleMethodNotAllowed = true
	s.router.NoRoute(func(c *gin.Context) { s.fail(c, notFound("route")) })
	s.router.NoMethod(func(c *gin.Context) {
		allowed := c.Writer.Header().Get("Allow")
		s.fail(c, NewProblem(http.StatusMethodNotAllowed, "METHOD_NOT_ALLOWED", "this path takes "+allowed))
	})
	return nil
}

func (s *Server) recoverPanics(c *gin.Context) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		if err, ok := cause.(error); ok && errors.Is(err, http.ErrAbortHandler) {
			panic(cause)
		}
		s.fail(c, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
	}()
	c.Next()
}

const requestIDHeader = "X-Request-Id"

var plainRequestID = regexp.MustCompile(`^[\w.:-]{1,128}$`)

// commonHeaders names each request, keeping a proxy's name for it, and keeps replies out of shared caches.
func commonHeaders() gin.HandlerFunc {
	var (
		process = strings.ToLower(rand.Text()[:8]) + "-"
		count   atomic.Uint64
		noStore = []string{"no-store"}
		noSniff = []string{"nosniff"}
	)
	return func(c *gin.Context) {
		id := c.Request.Header[requestIDHeader]
		if len(id) != 1 || !plainRequestID.MatchString(id[0]) {
			id = []string{string(strconv.AppendUint(append(make([]byte, 0, 32), process...), count.Add(1), 36))}
		}
		header := c.Writer.Header()
		header[requestIDHeader] = id
		header["Cache-Control"] = noStore
		header["X-Content-Type-Options"] = noSniff
	}
}

// allowOrigins answers CORS for the listed sites. Cookies are never allowed across sites.
func allowOrigins(origins []string) (gin.HandlerFunc, error) {
	for _, origin := range origins {
		site, err := url.Parse(origin)
		if origin != "*" && (err != nil || site.Host == "" || origin != site.Scheme+"://"+site.Host) {
			return nil, fmt.Errorf(
				"allowed origin %q must be a scheme and a host with no path, as in https://shop.example", origin)
		}
	}
	policy := cors.New(cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete},
		AllowedHeaders: []string{"Authorization", "Content-Type", IdempotencyHeader, "Last-Event-ID", requestIDHeader},
		ExposedHeaders: []string{ReplayedHeader, "Retry-After", requestIDHeader},
		MaxAge:         int(time.Hour.Seconds()),
	})
	return func(c *gin.Context) {
		if c.Request.Header["Origin"] == nil || !strings.HasPrefix(c.Request.URL.Path, "/v1/") {
			return
		}
		policy.HandlerFunc(c.Writer, c.Request)
		if c.Request.Method == http.MethodOptions {
			c.AbortWithStatus(http.StatusNoContent)
		}
	}, nil
}
