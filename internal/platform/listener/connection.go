package listener

import (
	"container/list"
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
)

const (
	// smallBytes is what a connection may hold outside the budget: 4 KiB of headers.
	// A bid stays under it, so it takes no lock and is never cut.
	smallBytes = 4096 * headerCost
	// headerCost is the memory for a byte of headers. A line of five bytes takes a map's slot and two strings.
	headerCost = 24
	// bufferCost is that for a byte of a body or a reply, whose buffer doubles as it grows.
	bufferCost = 2
)

// A connection keeps an estimate of the memory that its client is making the server hold.
type connection struct {
	*net.TCPConn
	listener *Listener
	closed   sync.Once

	state         atomic.Int32 // an http.ConnState
	input, output atomic.Int64
	exempt        atomic.Bool
	decrypted     atomic.Bool // TLS is up, and what it yields is counted in place of the socket's bytes

	// The budget's lock guards these, though recorded may be read without it.
	recorded atomic.Int64
	place    *list.Element
	gone     bool
}

type connectionKey struct{}

// connectionUnder is nil for a connection that no Listener accepted.
func connectionUnder(conn net.Conn) *connection {
	if s, ok := conn.(secured); ok {
		return s.under
	}
	c, _ := conn.(*connection)
	return c
}

// Hold notes that a request's reply waits in a buffer with this many bytes. It lapses when the reply has gone.
func Hold(request context.Context, bytes int) {
	cost := int64(bytes) * bufferCost
	if cost <= smallBytes {
		return
	}
	if c, ok := request.Value(connectionKey{}).(*connection); ok {
		c.output.Store(max(c.output.Load(), cost))
		c.report()
	}
}

// Exempt leaves the rest of a request's body out of the budget. The caller bounds that memory itself.
func Exempt(request context.Context) {
	if c, ok := request.Value(connectionKey{}).(*connection); ok {
		c.exempt.Store(true)
	}
}

// HoldBacklog notes how many bytes now wait for the client of a hijacked connection.
func HoldBacklog(conn net.Conn, bytes int) {
	if c := connectionUnder(conn); c != nil {
		c.output.Store(int64(bytes))
		c.report()
	}
}

func (c *connection) Read(p []byte) (int, error) {
	n, err := c.TCPConn.Read(p)
	if !c.decrypted.Load() {
		c.count(n)
	}
	return n, err
}

func (c *connection) count(bytes int) {
	state := http.ConnState(c.state.Load())
	// A WebSocket's message fits a connection's own share.
	if bytes == 0 || c.exempt.Load() || state == http.StateHijacked {
		return
	}
	cost := headerCost
	if handshake := c.listener.tls != nil && !c.decrypted.Load(); handshake || state == http.StateActive {
		cost = bufferCost
	}
	c.input.Add(int64(bytes * cost))
	c.report()
}

// enter follows net/http, to which a connection is active from the end of a request's headers to the end of its reply.
func (c *connection) enter(state http.ConnState) {
	c.state.Store(int32(state))
	if state == http.StateIdle || state == http.StateHijacked {
		c.forgetRequest()
	}
}

func (c *connection) forgetRequest() {
	c.exempt.Store(false)
	c.input.Store(0)
	c.output.Store(0)
	c.report()
}

// large is what the connection holds, or 0 while that is small.
func (c *connection) large() int64 {
	if held := c.input.Load() + c.output.Load(); held > smallBytes {
		return held
	}
	return 0
}

func (c *connection) report() {
	if c.large() == 0 && c.recorded.Load() == 0 {
		return
	}
	for _, stalled := range c.listener.budget.record(c) {
		_ = stalled.SetLinger(0) // so that the kernel drops what it holds too
		_ = stalled.Close()
	}
}

func (c *connection) Close() error {
	c.closed.Do(func() {
		c.listener.open.Add(-1)
		c.listener.budget.forget(c)
	})
	return c.TCPConn.Close()
}
