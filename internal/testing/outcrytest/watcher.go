package outcrytest

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"
)

// A Watcher is a WebSocket or an event stream that is being read, until the test ends.
type Watcher struct {
	t        testing.TB
	conn     *websocket.Conn // nil for an event stream
	messages chan []byte
	end      error // set before messages is closed
	cancel   context.CancelFunc
}

// Watch opens a WebSocket.
func (c Client) Watch(path string) *Watcher {
	c.t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	c.t.Cleanup(cancel)
	options := &websocket.DialOptions{HTTPHeader: c.headers()}
	conn, _, err := websocket.Dial(ctx, c.base+path, options) //nolint:bodyclose // The library closes it.
	require.NoError(c.t, err)
	conn.SetReadLimit(-1)
	return c.keepReading(conn, cancel, func() ([]byte, error) {
		_, message, err := conn.Read(ctx)
		return message, err
	})
}

// Handshake asks for a WebSocket that is expected to be refused.
func (c Client) Handshake(path string) Reply {
	c.t.Helper()
	options := &websocket.DialOptions{HTTPHeader: c.headers()}
	//nolint:bodyclose // The library closes it.
	conn, response, err := websocket.Dial(c.t.Context(), c.base+path, options)
	require.NotNil(c.t, response, "%v", err)
	reply := Reply{Status: response.StatusCode, Header: response.Header, t: c.t, asked: "WebSocket " + path}
	if err == nil {
		_ = conn.CloseNow()
	} else {
		reply.Body, _ = io.ReadAll(response.Body)
	}
	return reply
}

// Events opens a stream of server-sent events.
func (c Client) Events(path string) *Watcher {
	c.t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	c.t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base+path, nil)
	require.NoError(c.t, err)
	request.Header = c.headers()
	request.Header.Set("Accept", "text/event-stream")
	response, err := c.http.Transport.RoundTrip(request) //nolint:bodyclose // The end of ctx closes it.
	require.NoError(c.t, err)
	require.Equal(c.t, "200 OK text/event-stream", response.Status+" "+response.Header.Get("Content-Type"))
	lines := bufio.NewReader(response.Body)
	return c.keepReading(nil, cancel, func() ([]byte, error) {
		for {
			line, err := lines.ReadBytes('\n')
			if data, found := bytes.CutPrefix(line, []byte("data: ")); found || err != nil {
				return data, err
			}
		}
	})
}

func (c Client) keepReading(conn *websocket.Conn, cancel context.CancelFunc, read func() ([]byte, error)) *Watcher {
	w := &Watcher{t: c.t, conn: conn, messages: make(chan []byte, 1<<13), cancel: cancel}
	go func() {
		defer close(w.messages)
		for {
			var message []byte
			if message, w.end = read(); w.end != nil {
				return
			}
			w.messages <- message
		}
	}()
	return w
}

func (w *Watcher) receive() (_ Reply, open bool) {
	w.t.Helper()
	select {
	case message, open := <-w.messages:
		return Reply{Body: message, t: w.t, asked: "a watcher"}, open
	case <-time.After(Patience):
		require.FailNow(w.t, "a watcher heard nothing")
		return Reply{}, false
	}
}

// Next returns the next message, which must be of the given type.
func (w *Watcher) Next(kind string) Reply {
	w.t.Helper()
	message := w.Until(func(Reply) bool { return true })[0]
	require.Equal(w.t, kind, message.String("type"), "%s", message.Body)
	return message
}

// Until returns the messages up to and including the first for which last holds.
func (w *Watcher) Until(last func(Reply) bool) (messages []Reply) {
	w.t.Helper()
	for {
		message, open := w.receive()
		if !open {
			require.FailNow(w.t, "a watcher's connection ended", "%v", w.end)
		}
		if messages = append(messages, message); last(message) {
			return messages
		}
	}
}

// UntilSequence is Until a snapshot, an update or a close shows at least that sequence.
func (w *Watcher) UntilSequence(sequence int) []Reply {
	w.t.Helper()
	return w.Until(func(m Reply) bool {
		return m.Value("auction") != nil && m.String("type") != "outbid" && m.Int("auction.sequence") >= sequence
	})
}

// Send sends a message over a WebSocket. A string goes as it is; anything else as JSON.
func (w *Watcher) Send(message any) {
	w.t.Helper()
	payload, err := encode(message)
	require.NoError(w.t, err)
	require.NoError(w.t, w.conn.Write(w.t.Context(), websocket.MessageText, payload))
}

// End waits for the server to end the connection. It returns the messages that were left, and the error from reading.
func (w *Watcher) End() (left []Reply, _ error) {
	w.t.Helper()
	for {
		message, open := w.receive()
		if !open {
			return left, w.end
		}
		left = append(left, message)
	}
}

// Close hangs up.
func (w *Watcher) Close() { w.cancel() }
