package load

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// echo sends one request again and again, and counts the replies by their text.
type echo struct {
	request string
	replies map[string]int
}

func (e *echo) Request(b []byte, _ int) []byte { return append(b, e.request...) }

func (e *echo) Reply(_, status int, body []byte) bool {
	e.replies[strconv.Itoa(status)+" "+string(body)]++
	return true
}

const get = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"

func run(t *testing.T, handler http.HandlerFunc, request string, job Job) (Result, map[string]int) {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	script := &echo{request, map[string]int{}}
	job.Ports, job.Script = []int{server.Listener.Addr().(*net.TCPAddr).Port}, script
	g := Dial(t.Context(), job)
	defer g.Close()
	return g.Run(t.Context(), 200*time.Millisecond)[0], script.replies
}

func TestEveryRequestIsAnsweredOnceAndWhole(t *testing.T) {
	for _, size := range []int{0, 100, 600_000} { // the last is chunked
		var served atomic.Int64
		body := strings.Repeat("x", size)
		result, replies := run(t, func(w http.ResponseWriter, _ *http.Request) {
			served.Add(1)
			w.WriteHeader(http.StatusConflict)
			_, _ = w.Write([]byte(body))
		}, get, Job{Connections: 4})
		require.GreaterOrEqual(t, result.Answers, 4)
		require.EqualValues(t, served.Load(), result.Answers)
		require.Equal(t, map[string]int{"409 " + body: result.Answers}, replies)
	}
}

func TestAFixedRateCountsTheWaitOfRequestsThatWereNeverSent(t *testing.T) {
	slow := func(http.ResponseWriter, *http.Request) {
		time.Sleep(300 * time.Millisecond) //nolint:forbidigo // A slow server is the stimulus.
	}
	result, _ := run(t, slow, get, Job{Connections: 1, Rate: 1000})
	require.Equal(t, 1, result.Answers)
	require.GreaterOrEqual(t, result.Unsent, 199)
	require.GreaterOrEqual(t, result.Latency.Percentile(50), 95*time.Millisecond)
}

func TestALaterRunGoesOnWithTheConnectionsThatHaveRestedLongest(t *testing.T) {
	var clients sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, again := clients.LoadOrStore(r.RemoteAddr, true)
		assert.False(t, again, "a connection that stays unused is closed by a real server")
	}))
	defer server.Close()
	g := Dial(t.Context(), Job{
		Ports: []int{server.Listener.Addr().(*net.TCPAddr).Port}, Connections: 3,
		Script: &echo{get, map[string]int{}}, Gap: time.Hour,
	})
	defer g.Close()
	for range 3 {
		require.Equal(t, 1, g.Run(t.Context(), 0)[0].Answers)
	}
}

func TestPausesBoundTheRate(t *testing.T) {
	const pause = 50 * time.Millisecond
	nothing := func(http.ResponseWriter, *http.Request) {}
	result, _ := run(t, nothing, get, Job{Connections: 8, Gap: pause})
	require.LessOrEqual(t, result.Answers, 1+int(result.Elapsed/pause))
	result, _ = run(t, nothing, get, Job{Connections: 8, Think: func() time.Duration { return pause }})
	require.LessOrEqual(t, result.Answers, 8*int(result.Elapsed/pause))
}

func TestSocketsCarryFragmentsAndAnswerPings(t *testing.T) {
	message := strings.Repeat("bid ", 100)
	result, replies := run(t, func(w http.ResponseWriter, r *http.Request) {
		socket, _ := websocket.Accept(w, r, nil)
		defer func() { _ = socket.CloseNow() }()
		ctx, messages := context.Background(), make(chan []byte, 1)
		go func() {
			defer close(messages)
			for _, data, err := socket.Read(ctx); err == nil; _, data, err = socket.Read(ctx) {
				messages <- data
			}
		}()
		for data := range messages {
			if socket.Ping(ctx) == nil {
				out, _ := socket.Writer(ctx, websocket.MessageText)
				_, _ = out.Write(data[:10])
				_, _ = out.Write(data[10:])
				_ = out.Close()
			}
		}
	}, message, Job{Connections: 2, Socket: func(int) (string, string) { return "/", "" }})
	require.Equal(t, map[string]int{"0 " + message: result.Answers}, replies)
}

func FuzzParsersStayWithinTheirInput(f *testing.F) {
	f.Add([]byte("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"))
	f.Add([]byte("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n"))
	f.Add([]byte("\x81\x7e\x00\x02ok"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, body, size, _ := parseReply(data)
		require.True(t, len(body) <= size && size <= len(data))
		frame, size := parseFrame(data)
		require.True(t, len(frame.payload) <= size && size <= len(data))
	})
}
