package webhooks

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"outcry/domain"
)

// A Guard keeps webhooks off the operator's own network. The zero Guard lets through
// public addresses only.
type Guard struct {
	networks []netip.Prefix
	hosts    []string
}

var hostName = regexp.MustCompile(`^([a-z0-9_-]+\.)*[a-z_][a-z0-9_-]*$`)

// NewGuard returns a guard that also lets through the given addresses, networks and host names.
func NewGuard(allowed []string) (Guard, error) {
	var g Guard
	for _, entry := range allowed {
		entry = canonicalHost(strings.TrimSpace(entry))
		if network, err := netip.ParsePrefix(entry); err == nil {
			g.networks = append(g.networks, network)
		} else if address, err := netip.ParseAddr(entry); err == nil {
			g.networks = append(g.networks, netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen()))
		} else if hostName.MatchString(entry) {
			g.hosts = append(g.hosts, entry)
		} else {
			return Guard{}, fmt.Errorf("--webhook-allow: %q is not an address, "+
				"a network such as 10.1.0.0/16, or a host name without a port", entry)
		}
	}
	return g, nil
}

func canonicalHost(host string) string { return strings.TrimSuffix(strings.ToLower(host), ".") }

// reserved holds the ranges that netip takes for global but that are not the public internet.
var reserved = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),    // carrier-grade NAT
	netip.MustParsePrefix("168.63.129.16/32"), // Azure's host services
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("192.0.2.0/24"),
	netip.MustParsePrefix("192.88.99.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("198.51.100.0/24"),
	netip.MustParsePrefix("203.0.113.0/24"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("2001::/23"), // Teredo among others
	netip.MustParsePrefix("2001:db8::/32"),
	netip.MustParsePrefix("2002::/16"), // 6to4
	netip.MustParsePrefix("3fff::/20"),
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
)

// Allows reports whether a webhook may connect to an address.
func (g Guard) Allows(address netip.Addr) bool {
	address = address.WithZone("").Unmap()
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	holds := func(network netip.Prefix) bool { return network.Contains(address) }
	public := address.IsGlobalUnicast() && !address.IsPrivate() && !slices.ContainsFunc(reserved, holds) &&
		(address.Is4() || holds(globalIPv6))
	return public || slices.ContainsFunc(g.networks, holds)
}

const notPublic = "is not a public address; start the server with --webhook-allow to permit it"

// CheckURL refuses a URL that could never be called. It looks up no name: what a name stands
// for can change, so that is checked at each connection.
func (g Guard) CheckURL(text string) error {
	refuse := func(why string) error { return &domain.Invalid{Field: "url", Message: why} }
	target, err := url.Parse(text)
	switch {
	case err != nil || (target.Scheme != "https" && target.Scheme != "http") || target.Hostname() == "":
		return refuse("must be an absolute http or https URL")
	case target.User != nil:
		return refuse("must not hold a user name or password; check the signature instead")
	}
	host := canonicalHost(target.Hostname())
	if address, err := netip.ParseAddr(host); err == nil && !g.Allows(address) {
		return refuse(notPublic)
	}
	if host == "localhost" && !slices.Contains(g.hosts, host) &&
		!g.Allows(netip.AddrFrom4([4]byte{127, 0, 0, 1})) && !g.Allows(netip.IPv6Loopback()) {
		return refuse(notPublic)
	}
	return nil
}

// dial checks the very address that each socket is about to connect to, after any name lookup.
func (g Guard) dial(ctx context.Context, network, target string) (net.Conn, error) {
	var dialer net.Dialer
	if host, _, _ := net.SplitHostPort(target); !slices.Contains(g.hosts, canonicalHost(host)) {
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error {
			if to, err := netip.ParseAddrPort(resolved); err != nil || !g.Allows(to.Addr()) {
				return fmt.Errorf("%s %s", resolved, notPublic)
			}
			return nil
		}
	}
	return dialer.DialContext(ctx, network, target)
}
