package watch_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/api/watch"
	"outcry/cmd/outcry/node"
	"outcry/internal/testing/outcrytest"
)

const (
	socketHeaders = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n" +
		"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
	eventHeaders = "Accept: text/event-stream\r\n"
)

// dial connects a client that reads the first byte of the reply, and then nothing unless the test does.
func dial(t testing.TB, s *outcrytest.Server, path, headers string) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	require.NoError(t, conn.(*net.TCPConn).SetReadBuffer(4096))
	require.NoError(t, conn.SetDeadline(time.Now().Add(outcrytest.Patience)))
	_, err = fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: outcry\r\n%s\r\n", path, headers)
	require.NoError(t, err)
	_, err = conn.Read(make([]byte, 1))
	require.NoError(t, err)
	return conn
}

func TestStalledReadersAreDroppedAndHoldUpNobody(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, func(c *node.Config) { c.Watchers.Patience = 3 * time.Second })
	id, quiet := s.Auction(), s.Auction()
	dial(t, s, path(id), socketHeaders)
	dial(t, s, path(id), eventHeaders)
	dial(t, s, path(quiet), socketHeaders) // Only a ping finds this one out.
	idle, idleEvents := s.Anonymous().Watch(path(quiet)), bufio.NewScanner(dial(t, s, path(quiet), eventHeaders))
	healthy := s.Anonymous().Watch(path(id))
	healthy.Next("snapshot")

	round := 0
	outcrytest.Eventually(t, "the three are dropped", func() bool {
		round++
		description := fmt.Sprint(round, strings.Repeat("é", 9000))
		s.Do(http.MethodPatch, "/v1/auctions/"+id, object{"description": description}).Expect(http.StatusOK)
		require.Equal(t, description, healthy.Next("update").String("auction.description"))
		return s.Hub.Stats().Stalled == 3
	})
	for idleEvents.Text() != ": ping" {
		require.True(t, idleEvents.Scan())
	}
	require.Equal(t, 3, s.Hub.Stats().Watchers)
	idle.UntilSequence(bid(s, quiet, "ann", "amount", 1000))
}

func TestAMessageOnTheHeelsOfTheHandshakeIsHeard(t *testing.T) {
	t.Parallel()
	const maskedText = "\x81\x8d\x00\x00\x00\x00" // of 13 bytes: the message, and the line break that dial adds
	conn := dial(t, outcrytest.Start(t), "/v1/watch", socketHeaders+"\r\n"+maskedText+`{"id":"me"}`)
	heard, err := bufio.NewReader(conn).ReadString('}')
	require.NoError(t, err)
	require.Contains(t, heard, `"id":"me"`)
}

func TestRefusalsAreProblemsThatNameTheirCause(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, func(c *node.Config) { c.Edge.AllowedOrigins = []string{"https://shop.example"} })
	id, anyone := s.Auction(), s.Anonymous()
	events := anyone.WithHeader("Accept", watch.EventStream)

	for origin, status := range map[string]int{
		s.URL: 101, "https://shop.example": 101,
		"http://shop.example": 403, "https://shop.example.org": 403, "null": 403,
	} {
		anyone.WithHeader("Origin", origin).Handshake(path(id)).Expect(status)
	}
	anyone.WithHeader("Origin", "https://other.example").Handshake(path(id)).
		ExpectCode(http.StatusForbidden, "FORBIDDEN")
	anyone.Handshake(path(uuid.NewString())).Expect(http.StatusNotFound)
	anyone.Handshake(path("lot-1")).Expect(http.StatusNotFound)
	anyone.Handshake(path(id)+"?token="+outcrytest.AdminKey).ExpectCode(http.StatusUnauthorized, "UNAUTHENTICATED")
	anyone.Handshake(path(id)+"?token=a.b.c").ExpectCode(http.StatusUnauthorized, "UNAUTHENTICATED")
	anyone.Get(path(id)).ExpectCode(http.StatusBadRequest, "VALIDATION")
	anyone.WithHeader("Upgrade", "websocket").Get(path(id)).ExpectCode(http.StatusBadRequest, "VALIDATION")
	events.Get("/v1/watch").ExpectCode(http.StatusBadRequest, "VALIDATION")
	events.Get("/v1/watch?auctions=lot-1").ExpectCode(http.StatusBadRequest, "VALIDATION")
	events.Get("/v1/watch?auctions=" + id + "," + uuid.NewString()).Expect(http.StatusNotFound)
	outcrytest.Eventually(t, "nothing is left behind", func() bool {
		return s.Hub.Stats().Watchers+s.Hub.Stats().Auctions == 0
	})
}

func TestConnectionsAreLimitedByAddressByBidderAndInAll(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, func(c *node.Config) {
		c.Watchers = watch.Limits{Watchers: 4, PerAddress: 1, PerBidder: 1}
	})
	office, ann := s.Anonymous().WithHeader("X-Forwarded-For", "203.0.113.7"), s.Bidder("ann")
	first := office.Watch("/v1/watch")
	office.Handshake("/v1/watch").ExpectCode(http.StatusTooManyRequests, "TOO_MANY")
	ann.Watch("/v1/watch")
	ann.Handshake("/v1/watch").ExpectCode(http.StatusTooManyRequests, "TOO_MANY")
	requireError(t, first, object{"type": "token", "token": ann.Credential}, http.StatusTooManyRequests, "one bidder")

	s.Anonymous().Watch("/v1/watch") // A proxy that names no client stands for many.
	s.Anonymous().Watch("/v1/watch")
	require.NotEmpty(t,
		s.Anonymous().Handshake("/v1/watch").Expect(http.StatusServiceUnavailable).Header.Get("Retry-After"))
	first.Close()
	outcrytest.Eventually(t, "there is room again", func() bool {
		return office.Handshake("/v1/watch").Status == http.StatusSwitchingProtocols
	})
}

func TestShutdownAnswersBidsThenSaysGoodbyeAndNoTokenIsLogged(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	s := outcrytest.Start(t, func(c *node.Config) {
		c.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	id, token := s.Auction(), s.Bidder("ann").Credential
	socket, stream := s.Anonymous().Watch("/v1/watch?token="+token), dial(t, s, path(id)+"?token="+token, eventHeaders)
	dial(t, s, path(id), socketHeaders) // It will not return the goodbye.
	s.Anonymous().Handshake(path(id) + "?token=" + token + "x").Expect(http.StatusUnauthorized)
	for i := range 50 {
		socket.Send(bidMessage(id, fmt.Sprint(i), object{"max_amount": 2000 + i}))
	}
	socket.Next("decision")
	require.NoError(t, s.Stop())

	left, err := socket.End()
	require.Equal(t, websocket.StatusGoingAway, websocket.CloseStatus(err))
	rest, err := io.ReadAll(stream)
	require.NoError(t, err)
	require.True(t, bytes.HasSuffix(rest, []byte(": the server is shutting down\n\n")))
	require.NotEmpty(t, log.String())
	require.NotContains(t, log.String(), token[strings.LastIndex(token, "."):])
	require.Equal(t, 1+count(left, "decision"), s.Join().Get("/v1/auctions/"+id).Int("bid_count"))
}

func TestWatchingOverTLS(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction()
	secured := httptest.NewTLSServer(s.API)
	defer secured.Close()

	request, err := http.NewRequest(http.MethodGet, secured.URL+path(id), nil)
	require.NoError(t, err)
	request.Header.Set("Accept", watch.EventStream)
	stream, err := secured.Client().Do(request)
	require.NoError(t, err)
	defer stream.Body.Close()

	conn, _, err := websocket.Dial(t.Context(), secured.URL+path(id),
		&websocket.DialOptions{HTTPClient: secured.Client()})
	require.NoError(t, err)
	defer func() { _ = conn.CloseNow() }()

	bid(s, id, "ann", "amount", 1234)
	for message := []byte{}; !bytes.Contains(message, []byte(`"price":1234`)); require.NoError(t, err) {
		_, message, err = conn.Read(t.Context())
	}
	lines := bufio.NewScanner(stream.Body)
	for !strings.Contains(lines.Text(), `"price":1234`) {
		require.True(t, lines.Scan())
	}
	conn.CloseRead(t.Context())
	require.NoError(t, s.Stop())
	for lines.Text() != ": the server is shutting down" {
		require.True(t, lines.Scan())
	}
}
