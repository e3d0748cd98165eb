package api

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"

	"github.com/gin-gonic/gin"

	"outcry/internal/auth"
)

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
