package watch

import (
	"bytes"
	"fmt"
	"io"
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
	w, err := h.connect(c.Request.Context(), viewer, ids, func() (transport, *outlet, error) {
		c.Header("Content-Type", EventStream)
		c.Header("X-Accel-Buffering", "no") // or nginx holds events back
		reply := http.Response{             // It ends with its connection, and so needs no chunks.
			StatusCode: http.StatusOK, ProtoMajor: 1, ProtoMinor: 1, Close: true, ContentLength: -1,
			Header: c.Writer.Header().Clone(),
		}
		conn, _, err := http.NewResponseController(c.Writer).Hijack()
		if err != nil {
			return nil, nil, err
		}
		var head bytes.Buffer
		_ = reply.Write(&head) // A buffer does not fail.
		o := newOutlet(conn, h.limits.Patience)
		_, _ = io.WriteString(o, head.String()+"retry: 1000\n\n") // A failure ends the read below.
		return events{o}, o, nil
	})
	if err == nil {
		go func() {
			// Either side may end the stream. So does the client's first byte, since it has no more to say.
			_, _ = w.outlet.to.Read(make([]byte, 1))
			w.leave()
		}()
	}
	return err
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
