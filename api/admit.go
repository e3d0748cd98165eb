package api

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"outcry/commands"
	"outcry/internal/auth"
	"outcry/internal/store/eventlog"
)

// Admit identifies the caller by the Authorization header, counts the request against their rate and checks that they
// hold the permission.
func (s *Server) Admit(c *gin.Context, needed auth.Permission) (auth.Caller, error) {
	credential, err := Bearer(c.Request)
	if err != nil {
		return auth.Caller{}, err
	}
	return s.AdmitCredential(c, credential, needed)
}

// AdmitCredential is Admit for a credential that came in a cookie or a query. A wrong credential is refused even on a
// public route, so that an expired token never passes for "you have not bid".
func (s *Server) AdmitCredential(c *gin.Context, credential string, needed auth.Permission) (auth.Caller, error) {
	caller, refusal := s.Auth.Authenticate(c.Request.Context(), credential)
	if err := s.Gate.Count(c, caller); err != nil {
		return auth.Caller{}, err
	}
	if refusal != nil {
		return auth.Caller{}, refusal
	}
	return caller, caller.Require(needed)
}

// Bearer returns the credential in a request's Authorization header, if it has one.
func Bearer(r *http.Request) (string, error) {
	header := r.Header.Get("Authorization")
	if header == "" {
		return "", nil
	}
	scheme, credential, _ := strings.Cut(header, " ")
	credential = strings.TrimSpace(credential)
	if !strings.EqualFold(scheme, "Bearer") || credential == "" {
		return "", fmt.Errorf("%w: Authorization must be the word Bearer, then an API key or a bidder token",
			auth.ErrUnauthenticated)
	}
	return credential, nil
}

// unconfirmedHold is how long a bid keeps its stamp while its credential is looked up. It covers
// a key that was made a moment ago, and most fetches of an issuer's keys.
const unconfirmedHold = 150 * time.Millisecond

// IdentifyBidder authenticates the sender of a stamped bid. Closes wait for a ticket, and anyone can send a credential
// that takes long to refuse. So meanwhile the ticket holds only its auction's partition, and not for long: a bid whose
// credential is confirmed later than that gets a new ticket, and counts from then. The caller releases the one
// returned.
func (s *Server) IdentifyBidder(
	ctx context.Context, credential string, auction uuid.UUID, ticket *commands.Ticket,
) (auth.Caller, *commands.Ticket, error) {
	if caller, known := s.Auth.Remembered(credential); known {
		return caller, ticket, nil
	}
	ticket.Narrow(eventlog.PartitionSet(0).With(eventlog.PartitionOf(auction)))
	lapse := time.AfterFunc(unconfirmedHold, ticket.Release)
	caller, err := s.Auth.Authenticate(ctx, credential)
	if !lapse.Stop() {
		ticket = s.Engine.Receive()
	}
	return caller, ticket, err
}

// A Gate holds bidders and anonymous callers to their rates. Keys have none: they carry a whole site's traffic.
type Gate struct {
	bidderWrites, bidderReads *auth.Limiter[string]
	anonymous                 *auth.Limiter[netip.Prefix]
	proxies                   []netip.Prefix
}

func newGate(edge Edge, router *gin.Engine) (*Gate, error) {
	for _, rate := range []auth.Rate{edge.BidderWrites, edge.BidderReads, edge.Anonymous} {
		if rate.PerSecond <= 0 || rate.Burst <= 0 {
			return nil, fmt.Errorf("a rate limit and its burst must be above zero, not %g and %d",
				rate.PerSecond, rate.Burst)
		}
	}
	g := &Gate{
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

func (g *Gate) Count(c *gin.Context, caller auth.Caller) error {
	var address netip.Addr
	if caller.Role == auth.Anonymous {
		address = ClientAddress(c)
	}
	if c.Request.Method == http.MethodGet {
		return g.CountRead(caller, address)
	}
	return g.CountWrite(caller, address)
}

// CountRead counts a read, a subscription, or another message of a WebSocket that is not a bid.
func (g *Gate) CountRead(caller auth.Caller, from netip.Addr) error {
	return g.take(g.bidderReads, caller, from)
}

// CountWrite counts a write, or a bid over a WebSocket.
func (g *Gate) CountWrite(caller auth.Caller, from netip.Addr) error {
	return g.take(g.bidderWrites, caller, from)
}

func (g *Gate) take(bidders *auth.Limiter[string], caller auth.Caller, from netip.Addr) error {
	switch {
	case caller.Role == auth.Bidder:
		return bidders.Take(caller.BidderID)
	case caller.Role == auth.Anonymous && !g.isProxy(from):
		return g.anonymous.Take(g.Subscriber(from))
	}
	return nil
}

// isProxy reports whether the address is a trusted proxy's, which as a client's stands for any number of people.
func (g *Gate) isProxy(address netip.Addr) bool {
	return slices.ContainsFunc(g.proxies, func(proxy netip.Prefix) bool { return proxy.Contains(address) })
}

// Subscriber is the block of addresses that one customer of a network holds, or the zero block for a trusted proxy.
func (g *Gate) Subscriber(address netip.Addr) (block netip.Prefix) {
	if !g.isProxy(address) {
		block, _ = address.Prefix(min(address.BitLen(), 64))
	}
	return block
}

// ClientAddress is the peer's address or, behind trusted proxies, the one that they report.
func ClientAddress(c *gin.Context) netip.Addr {
	if c.Request.Header["X-Forwarded-For"] != nil {
		if address, err := netip.ParseAddr(c.ClientIP()); err == nil {
			return address.Unmap()
		}
	}
	peer, _ := netip.ParseAddrPort(c.Request.RemoteAddr)
	return peer.Addr().Unmap()
}
