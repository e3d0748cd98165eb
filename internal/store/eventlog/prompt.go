package eventlog

import (
	"context"
	"errors"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const pollInterval = 2 * time.Millisecond

// A promptConn polls its socket for a reply, on a timer. Go tells a goroutine that its socket is
// ready only after all the sockets that were ready before, so on a saturated node each round
// trip to the database would wait behind every client. Timers do not wait.
type promptConn struct {
	net.Conn
	readDeadline atomic.Pointer[time.Time]
}

func dialPrompt(dial pgconn.DialFunc) pgconn.DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		prompt := &promptConn{Conn: conn}
		return prompt, prompt.SetReadDeadline(time.Time{})
	}
}

// NetConn lets a pool see whether the server has closed the socket.
func (c *promptConn) NetConn() net.Conn { return c.Conn }

func (c *promptConn) Read(p []byte) (int, error) {
	for {
		until, deadline := time.Now().Add(pollInterval), *c.readDeadline.Load()
		last := !deadline.IsZero() && deadline.Before(until)
		if last {
			until = deadline
		}
		if err := c.Conn.SetReadDeadline(until); err != nil {
			return 0, err
		}
		if n, err := c.Conn.Read(p); last || !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
	}
}

func (c *promptConn) SetReadDeadline(t time.Time) error {
	c.readDeadline.Store(&t)
	return nil
}

func (c *promptConn) SetDeadline(t time.Time) error {
	return errors.Join(c.SetReadDeadline(t), c.SetWriteDeadline(t))
}
