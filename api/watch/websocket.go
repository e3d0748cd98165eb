package watch

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"outcry/api"
)

// These hold a bid, and any control frame. net/http's own buffers would be most of a watcher's memory.
const (
	readBufferBytes  = 256
	writeBufferBytes = 160
)

var (
	// ErrForeignOrigin means that a page of a site that is not allowed asked for a WebSocket.
	ErrForeignOrigin = api.NewProblem(http.StatusForbidden, "FORBIDDEN", "this Origin is not among the allowed ones")
	// ErrHandshake means that a request is not a WebSocket handshake.
	ErrHandshake = api.NewProblem(http.StatusBadRequest, "VALIDATION", "not a WebSocket handshake")
)

// serveWebSocket upgrades a request and returns, so that the request, its buffers and its goroutine's deep stack are
// freed. Pages of the server's own site and of the allowed origins may connect. On an error, nothing has been written.
func (h *Hub) serveWebSocket(c *gin.Context, viewer Viewer, ids []uuid.UUID, talk *conversation) error {
	s := &socket{conversation: talk}
	w, err := h.connect(c.Request.Context(), viewer, ids, func() (_ transport, _ *outlet, err error) {
		u := &upgrader{ResponseWriter: c.Writer, patience: h.limits.Patience}
		options := &websocket.AcceptOptions{OriginPatterns: talk.server.Edge.AllowedOrigins}
		if s.conn, err = websocket.Accept(u, c.Request, options); err != nil {
			return nil, nil, u.refusal(err)
		}
		s.outlet = u.outlet
		s.conn.SetReadLimit(MaxMessageBytes)
		return s, s.outlet, nil
	})
	if err == nil {
		go s.read(w)
	}
	return err
}

type socket struct {
	conn         *websocket.Conn
	outlet       *outlet
	conversation *conversation
	closing      atomic.Bool
}

// read is the one goroutine that an idle watcher costs.
func (s *socket) read(w *Watcher) {
	for {
		_, message, err := s.conn.Read(context.Background())
		if err != nil {
			break
		}
		s.conversation.hear(w, message)
	}
	s.conversation.finish()
	_ = s.conn.CloseNow()
	w.leave()
}

// send writes past the library, whose own frames fit its buffer and so reach the outlet whole.
func (s *socket) send(message *frame) {
	if !s.closing.Load() {
		_, _ = s.outlet.Write(message.socket) // A failure ends read.
	}
}

func (s *socket) ping(timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return s.conn.Ping(ctx)
}

func (s *socket) goodbye(why Farewell) {
	s.conversation.finish()
	s.closing.Store(true)
	impatience := time.AfterFunc(goodbyeTimeout, func() { s.outlet.abort(nil) })
	defer impatience.Stop()
	_ = s.conn.Close(websocket.StatusCode(why.code), why.reason) // It is closed whether or not the client replies.
}

// An upgrader puts an outlet and small buffers under the library, and leaves the wording of a refusal to the caller.
type upgrader struct {
	gin.ResponseWriter
	patience time.Duration
	status   int
	outlet   *outlet
}

func (u *upgrader) WriteHeader(status int) {
	if u.status = status; status == http.StatusSwitchingProtocols {
		u.ResponseWriter.WriteHeader(status)
		u.WriteHeaderNow() // gin only notes a status
	}
}

func (*upgrader) Write(p []byte) (int, error) { return len(p), nil }

func (u *upgrader) refusal(err error) error {
	if u.status == http.StatusForbidden {
		return ErrForeignOrigin
	}
	return fmt.Errorf("%w: %s", ErrHandshake, errors.Unwrap(err).Error())
}

// Hijack keeps what net/http has read ahead: the handshake is answered before it stops reading, and a client can be
// quick.
func (u *upgrader) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(u.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	u.outlet = newOutlet(conn, u.patience)
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	through := outletConn{conn, io.MultiReader(bytes.NewReader(bytes.Clone(early)), conn), u.outlet}
	reader, writer := bufio.NewReaderSize(through, readBufferBytes), bufio.NewWriterSize(through, writeBufferBytes)
	return through, bufio.NewReadWriter(reader, writer), nil
}

// An outletConn is a connection that is written and closed through its outlet.
type outletConn struct {
	net.Conn
	incoming io.Reader
	outlet   *outlet
}

func (c outletConn) Read(p []byte) (int, error)  { return c.incoming.Read(p) }
func (c outletConn) Write(p []byte) (int, error) { return c.outlet.Write(p) }
func (c outletConn) Close() error                { return c.outlet.Close() }
