package api

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"outcry/internal/auth"
)

// admit identifies the caller by the Authorization header, counts the request against their rate and checks that they
// hold the permission.
func (s *Server) admit(c *gin.Context, needed auth.Permission) (auth.Caller, error) {
	credential, err := bearer(c.Request)
	if err != nil {
		return auth.Caller{}, err
	}
	return s.admitCredential(c, credential, needed)
}

// admitCredential is admit for a credential that came in a cookie or a query. A wrong credential is refused even on a
// public route, so that an expired token never passes for "you have not bid".
func (s *Server) admitCredential(c *gin.Context, credential string, needed auth.Permission) (auth.Caller, error) {
	caller, refusal := s.Auth.Authenticate(c.Request.Context(), credential)
	if err := s.gate.count(c, caller); err != nil {
		return auth.Caller{}, err
	}
	if refusal != nil {
		return auth.Caller{}, refusal
	}
	return caller, caller.Require(needed)
}

func bearer(r *http.Request) (string, error) {
	header := r.Header.Get("Authorization")
	if header == "" {
		return "", nil
	}
	scheme, credential, _ := strings.Cut(header, " ")
	credential = strings.TrimSpace(credential)
	if !strings.EqualFold(scheme, "Bearer") || credential == "" {
		return "", fmt.Errorf("%w: Authorization must be the word Bearer, then an API key or a bidder token", auth.ErrUnauthenticated)
	}
	return credential, nil
}

// gate holds bidders and anonymous callers to their rates. Keys have none: they carry a whole site's traffic.
type gate struct {
	bidderWrites, bidderReads *auth.Limiter[string]
	anonymous                 *auth.Limiter[netip.Prefix]
	proxies                   []netip.Prefix
}

func newGate(edge Edge, router *gin.Engine) (*gate, error) {
	for _, rate := range []auth.Rate{edge.BidderWrites, edge.BidderReads, edge.Anonymous} {
		if rate.PerSecond <= 0 || rate.Burst <= 0 {
			return nil, fmt.Errorf("a rate limit and its burst must be above zero, not %g and %d", rate.PerSecond, rate.Burst)
		}
	}
	g := &gate{
		bidderWrites: auth.NewLimiter[string](edge.BidderWrites),
		bidderReads:  auth.NewLimiter[string](edge.BidderReads),
		anonymous:    auth.NewLimiter[netip.Prefix](edge.Anonymous),
	}
	proxies := append([]string{"127.0.0.0/8", "::1"}, edge.TrustedProxies...)
	for _, proxy := range proxies {
		prefix, err := netip.ParsePrefix(proxy)
		if address, notAddress := netip.ParseAddr(proxy); notAddress == nil {
			prefix, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("trusted proxy %q is neither an address nor a CIDR range", proxy)
		}
		g.proxies = append(g.proxies, prefix)
	}
	router.RemoteIPHeaders = []string{"X-Forwarded-For"}
	return g, router.SetTrustedProxies(proxies)
}

func (g *gate) count(c *gin.Context, caller auth.Caller) error {
	switch {
	case caller.Role == auth.Anonymous:
		return g.countAddress(clientAddress(c))
	case c.Request.Method != http.MethodGet:
		return g.countWrite(caller)
	}
	return g.countRead(caller)
}

func (g *gate) countRead(caller auth.Caller) error {
	if caller.Role != auth.Bidder {
		return nil
	}
	return g.bidderReads.Take(caller.BidderID)
}

// countWrite is all the counting that a bid over a WebSocket needs.
func (g *gate) countWrite(caller auth.Caller) error {
	if caller.Role != auth.Bidder {
		return nil
	}
	return g.bidderWrites.Take(caller.BidderID)
}

func (g *gate) countAddress(address netip.Addr) error {
	if g.isProxy(address) {
		return nil
	}
	return g.anonymous.Take(subscriber(address))
}

// isProxy reports whether the address is a trusted proxy's. As a client's address it then stands for any number of people.
func (g *gate) isProxy(address netip.Addr) bool {
	return slices.ContainsFunc(g.proxies, func(proxy netip.Prefix) bool { return proxy.Contains(address) })
}

// subscriber is the block of addresses that one customer of a network holds.
func subscriber(address netip.Addr) netip.Prefix {
	block, _ := address.Prefix(min(address.BitLen(), 64))
	return block
}

// clientAddress is the peer's address or, behind trusted proxies, the one that they report.
func clientAddress(c *gin.Context) netip.Addr {
	if c.Request.Header["X-Forwarded-For"] != nil {
		if address, err := netip.ParseAddr(c.ClientIP()); err == nil {
			return address.Unmap()
		}
	}
	peer, _ := netip.ParseAddrPort(c.Request.RemoteAddr)
	return peer.Addr().Unmap()
}
