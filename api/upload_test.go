package api

import (
	"bufio"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/semaphore"

	"outcry/internal/auth"
	"outcry/internal/platform/listener"
)

const uploadBytes = 8 << 20 // more than a socket buffers

// serveUploads has room for one file. Its function starts an upload, and returns what sends the last byte.
func serveUploads(t *testing.T, patience time.Duration) (start func() (finish func() *http.Response)) {
	s, err := New(Config{Auth: &auth.Authenticator{}, Logger: slog.Default()}, func(s *Server) {
		r := Route{
			ID: "upload", Method: http.MethodPost, Path: "/file", Needs: auth.Public, TakesFile: true,
			MaxBody: uploadBytes,
		}
		Stream[int](s, r, func(c *Call, _ *None) error {
			return WriteJSON(c.Gin, http.StatusOK, len(c.TakeFile()))
		})
	})
	require.NoError(t, err)
	s.uploads.room, s.uploads.size, s.uploads.patience = semaphore.NewWeighted(uploadBytes), uploadBytes, patience
	l, err := listener.Open(t.Context(), listener.Config{Address: "127.0.0.1:0"})
	require.NoError(t, err)
	server := s.HTTPServer()
	go func() { _ = l.Serve(server) }()
	t.Cleanup(func() { _ = server.Close() })

	return func() func() *http.Response {
		conn, err := net.Dial("tcp", l.Addr().String())
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		isFirst := s.uploads.room.TryAcquire(1)
		if isFirst {
			s.uploads.room.Release(1)
		}
		sent := make(chan error, 1)
		go func() {
			const head = "POST /file HTTP/1.1\r\nHost: outcry\r\nContent-Length: %d\r\n\r\n%s"
			_, err := fmt.Fprintf(conn, head, uploadBytes, strings.Repeat("x", uploadBytes-1))
			sent <- err
		}()
		if isFirst { // Wait until it has the room.
			require.Eventually(t, func() bool { return len(sent) == 1 }, time.Minute, time.Millisecond)
		}
		return func() *http.Response {
			require.NoError(t, <-sent)
			_, err := io.WriteString(conn, "x")
			require.NoError(t, err)
			reply, err := http.ReadResponse(bufio.NewReader(conn), nil)
			require.NoError(t, err)
			return reply
		}
	}
}

func TestAnUploadWaitsForRoom(t *testing.T) {
	t.Parallel()
	start := serveUploads(t, time.Minute)
	for _, finish := range []func() *http.Response{start(), start()} {
		length, err := io.ReadAll(finish().Body)
		require.NoError(t, err)
		require.Equal(t, fmt.Sprint(uploadBytes), string(length))
	}
}

func TestAnUploadThatFindsNoRoomIsToldSoAndNotReset(t *testing.T) {
	t.Parallel()
	start := serveUploads(t, 50*time.Millisecond)
	first, second := start(), start()
	refusal := second()
	require.Equal(t, http.StatusServiceUnavailable, refusal.StatusCode)
	require.NotEmpty(t, refusal.Header.Get("Retry-After"))
	require.Equal(t, http.StatusOK, first().StatusCode)
}
