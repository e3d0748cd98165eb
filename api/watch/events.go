package watch

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"
)

// EventStream is the media type of server-sent events.
const EventStream = "text/event-stream"

// serveEvents answers with server-sent events. It takes the connection and returns, as serveWebSocket does.
// On an error, nothing has been written.
func (h *Hub) serveEvents(c *gin.Context, viewer Viewer, ids []uuid.UUID) error {
	var await func() // returns when either side has ended the stream
	w, err := h.connect(c.Request.Context(), viewer, ids, func() (_ transport, o *outlet, err error) {
		c.Header("Content-Type", EventStream)
		c.Header("X-Accel-Buffering", "no") // or nginx holds events back
		if o, await, err = takeConnection(c.Writer, h.limits.Patience); err != nil {
			return nil, nil, err
		}
		_, _ = io.WriteString(o, "retry: 1000\n\n") // A failure ends await.
		return events{o}, o, nil
	})
	if err != nil {
		return err
	}
	go func() {
		await()
		w.leave()
	}()
	return nil
}

type events struct{ outlet *outlet }

func (e events) send(message *frame) { _, _ = e.outlet.Write(message.event) }

func (e events) ping(time.Duration) error {
	_, err := io.WriteString(e.outlet, ": ping\n\n")
	return err
}

func (e events) goodbye(why Farewell) {
	_, _ = fmt.Fprintf(e.outlet, ": %s\n\n", why.reason)
	_ = e.outlet.Close()
}

// takeConnection starts a reply that ends with its connection, and so needs no chunks.
func takeConnection(rw http.ResponseWriter, patience time.Duration) (_ *outlet, await func(), _ error) {
	header := rw.Header().Clone()
	conn, _, err := http.NewResponseController(rw).Hijack()
	if err != nil {
		return nil, nil, err
	}
	o := newOutlet(conn, patience)
	reply := http.Response{
		StatusCode: http.StatusOK, ProtoMajor: 1, ProtoMinor: 1, Header: header, Close: true, ContentLength: -1,
	}
	var head bytes.Buffer
	_ = reply.Write(&head) // A buffer does not fail.
	_, _ = head.WriteTo(o)
	return o, func() { awaitEnd(conn) }, nil
}

// awaitEnd returns at the client's first byte too: it has no more to say.
func awaitEnd(conn net.Conn) { _, _ = conn.Read(make([]byte, 1)) }
