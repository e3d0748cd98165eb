package watch

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"
)

// EventStream is the media type of server-sent events.
const EventStream = "text/event-stream"

// ServeEvents answers with server-sent events. Over HTTP/1 it takes the connection and returns, as ServeWebSocket does.
// On an error, nothing has been written.
func (h *Hub) ServeEvents(rw http.ResponseWriter, r *http.Request, request Request) error {
	var await func() // returns when either side has ended the stream
	w, err := h.connect(r.Context(), request.Viewer, request.Auctions, func() (_ transport, o *outlet, err error) {
		rw.Header().Set("Content-Type", EventStream)
		rw.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
		if r.ProtoMajor == 1 {
			o, await, err = takeConnection(rw, h.limits.Patience)
		} else {
			o, await = takeStream(rw, r, h.limits.Patience)
		}
		if err != nil {
			return nil, nil, err
		}
		_, _ = io.WriteString(o, "retry: 1000\n\n") // A failure ends await.
		return events{o}, o, nil
	})
	if err != nil {
		return err
	}
	serve := func() {
		await()
		w.leave()
	}
	if r.ProtoMajor == 1 {
		go serve()
	} else {
		serve()
	}
	return nil
}

type events struct{ outlet *outlet }

func (e events) send(message *frame) { _, _ = e.outlet.Write(message.event) }

func (e events) ping(time.Duration) error {
	_, err := io.WriteString(e.outlet, ": ping\n\n")
	return err
}

func (e events) goodbye(why farewell) {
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
	reply := http.Response{StatusCode: http.StatusOK, ProtoMajor: 1, ProtoMinor: 1, Header: header, Close: true, ContentLength: -1}
	var head bytes.Buffer
	_ = reply.Write(&head) // A buffer does not fail.
	_, _ = head.WriteTo(o)
	return o, func() { awaitEnd(conn) }, nil
}

// awaitEnd returns at the client's first byte too: it has no more to say.
func awaitEnd(conn net.Conn) { _, _ = conn.Read(make([]byte, 1)) }

func takeStream(rw http.ResponseWriter, r *http.Request, patience time.Duration) (_ *outlet, await func()) {
	s := &stream{ResponseWriter: rw, control: http.NewResponseController(rw), woken: make(chan struct{})}
	return newOutlet(s, patience), func() {
		select {
		case <-r.Context().Done():
		case <-s.woken:
		}
	}
}

// A stream is an HTTP/2 reply as a destination. It may be used only until Close, for then its handler returns.
type stream struct {
	http.ResponseWriter
	control *http.ResponseController
	woken   chan struct{}
	wake    sync.Once

	mu     sync.Mutex
	closed bool
}

func (s *stream) Write(p []byte) (int, error) {
	n, err := s.ResponseWriter.Write(p)
	if err != nil {
		return n, err
	}
	return n, s.control.Flush()
}

func (s *stream) SetWriteDeadline(t time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return net.ErrClosed
	}
	return s.control.SetWriteDeadline(t)
}

// SetReadDeadline is how an outlet wakes its reader.
func (s *stream) SetReadDeadline(time.Time) error {
	s.wake.Do(func() { close(s.woken) })
	return nil
}

func (s *stream) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	return nil
}
