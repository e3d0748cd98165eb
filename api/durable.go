package api

import (
	"context"
	"net/http"

	"github.com/gin-gonic/gin"

	"outcry/internal/store/eventlog"
)

// confirmEvery is how much of a long reply, such as an export, shares one confirmation.
const confirmEvery = 64 << 10

// confirmed holds a route's reply back until no failover can lose anything that its handler read or wrote.
func (s *Server) confirmed(r Route, handle gin.HandlerFunc) gin.HandlerFunc {
	if s.Witness == nil || r.Durable { // A gateway has no database.
		return handle
	}
	return func(c *gin.Context) {
		reading, err := s.Witness.Begin()
		if err != nil {
			s.fail(c, err)
			return
		}
		w := &confirmingWriter{ctx: c.Request.Context(), reading: reading}
		w.ResponseWriter = c.Writer
		func() {
			c.Writer = w
			defer func() { c.Writer = w.ResponseWriter }()
			handle(c)
		}()
		if err := w.release(nil); err != nil {
			c.Writer.Header().Del("Content-Length")
			c.Writer.Header().Del(ReplayedHeader)
			s.fail(c, err)
		}
	}
}

// A confirmingWriter passes on nothing, not even a status, before it has been confirmed.
type confirmingWriter struct {
	heldWriter
	ctx     context.Context
	reading eventlog.Reading
	err     error // of a confirmation; nothing is sent after it
}

func (w *confirmingWriter) Write(p []byte) (int, error) {
	if w.err == nil && w.body.Len()+len(p) < confirmEvery {
		return w.heldWriter.Write(p)
	}
	w.started = true
	if err := w.release(p); err != nil {
		return 0, err
	}
	return w.ResponseWriter.Write(p)
}

// release confirms and sends what is held. The caller may then send what it has coming.
func (w *confirmingWriter) release(coming []byte) error {
	hasNews := w.body.Len()+len(coming) > 0 || !w.ResponseWriter.Written()
	if w.err == nil && hasNews && tellsOfData(w.Status()) {
		w.err = w.reading.Confirm(w.ctx)
	}
	if w.err == nil && w.body.Len() > 0 {
		_, _ = w.body.WriteTo(w.ResponseWriter) // If the client has gone, the next write fails too.
	}
	return w.err
}

// tellsOfData is true of most refusals too: "that name is taken" tells of a write as much as a 201 does.
func tellsOfData(status int) bool {
	return status < http.StatusInternalServerError &&
		status != http.StatusUnauthorized && status != http.StatusTooManyRequests
}

func (w *confirmingWriter) WriteString(s string) (int, error) { return w.Write([]byte(s)) }

func (w *confirmingWriter) Flush() {
	if w.release(nil) == nil {
		w.ResponseWriter.Flush()
	}
}

// Written is false again after a failed first confirmation, when a clean 503 can still be sent.
func (w *confirmingWriter) Written() bool {
	return w.started && w.err == nil || w.ResponseWriter.Written()
}

func (w *confirmingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
