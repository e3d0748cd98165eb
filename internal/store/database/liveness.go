package database

import (
	"context"
	"net"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sys/unix"
)

// pingTimeout is how long a pool waits for a server that vanished without closing its connections.
const pingTimeout = 2 * time.Second

// mayBeDead tells a pool to ping a connection before lending it. By itself, pgx does so only after a second of
// idleness, and PostgreSQL can restart in less.
func mayBeDead(_ context.Context, idle pgxpool.ShouldPingParams) bool {
	return idle.IdleDuration > time.Second || hasInput(idle.Conn.PgConn().Conn())
}

// hasInput costs no round trip. An idle session is sent nothing, unless the server is ending it.
func hasInput(conn net.Conn) bool {
	switch conn := conn.(type) {
	case interface{ NetConn() net.Conn }: // a wrapper, such as TLS
		return hasInput(conn.NetConn())
	case syscall.Conn:
		raw, err := conn.SyscallConn()
		if err != nil {
			return true
		}
		quiet := false
		_ = raw.Control(func(socket uintptr) { // It fails only on a closed socket.
			ready, err := unix.Poll([]unix.PollFd{{Fd: int32(socket), Events: unix.POLLIN}}, 0)
			quiet = ready == 0 && err == nil
		})
		return !quiet
	}
	return false
}
