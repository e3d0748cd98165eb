package pgtest

import (
	"net"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
)

// FreePort returns a loopback port that was free a moment ago.
func FreePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return int(netip.MustParseAddrPort(listener.Addr().String()).Port())
}
