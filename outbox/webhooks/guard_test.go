package webhooks_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/outbox/webhooks"
)

// Nothing in this file opens a socket.

func TestOnlyPublicAddressesPassByDefault(t *testing.T) {
	for _, text := range strings.Fields(`
		127.0.0.1 127.255.0.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.0.1 100.64.0.1
		192.0.0.1 192.0.2.1 198.18.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
		:: ::1 fe80::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1
		64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1::1 2001::1 2001:db8::1 2001:db8::1%eth0`) {
		require.False(t, webhooks.Guard{}.Allows(netip.MustParseAddr(text)), text)
	}
	for _, text := range strings.Fields(`11.0.0.1 172.32.0.1 100.128.0.1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1 2600::1`) {
		require.True(t, webhooks.Guard{}.Allows(netip.MustParseAddr(text)), text)
	}
	require.False(t, webhooks.Guard{}.Allows(netip.Addr{}))
}

func TestTheAllowListOpensOnlyWhatItNames(t *testing.T) {
	guard, err := webhooks.NewGuard([]string{"10.20.0.0/16", " 192.168.1.7", "FD00::/8", "Billing.Internal."})
	require.NoError(t, err)
	for text, want := range map[string]bool{
		"10.20.3.4": true, "::ffff:10.20.3.4": true, "192.168.1.7": true, "fd00::1": true,
		"10.21.0.1": false, "192.168.1.8": false, "127.0.0.1": false,
	} {
		require.Equal(t, want, guard.Allows(netip.MustParseAddr(text)), text)
	}
	for _, entry := range []string{"", "10.0.0.0/33", "10.0.0.256", "billing:8443", "https://billing", "*.internal"} {
		_, err := webhooks.NewGuard([]string{entry})
		require.ErrorContains(t, err, "--webhook-allow", entry)
	}
}

func TestAURLThatCouldNeverBeCalledIsRefused(t *testing.T) {
	for url, cause := range map[string]string{
		"shop.example/hook":          "absolute",
		"ftp://shop.example":         "absolute",
		"https://":                   "absolute",
		"https://a:b@shop.example":   "password",
		"http://127.0.0.1:9000":      "--webhook-allow",
		"http://LocalHost.:9000":     "--webhook-allow",
		"http://[::ffff:10.0.0.1]/x": "--webhook-allow",
	} {
		require.ErrorContains(t, webhooks.Guard{}.CheckURL(url), cause, url)
	}
	require.NoError(t, webhooks.Guard{}.CheckURL("HTTPS://shop.example:8443/hook?shop=1"))
}
