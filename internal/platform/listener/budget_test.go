package listener

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestPastTheBudgetTheLongestStillAreCut(t *testing.T) {
	const part = 200 << 10
	l, err := Open(t.Context(), Config{Address: "127.0.0.1:0"})
	require.NoError(t, err)
	l.budget.limit = 7 * part * bufferCost / 2
	drain := func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }
	server := &http.Server{Handler: http.HandlerFunc(drain)}
	go func() { _ = l.Serve(server) }()
	defer server.Close()

	holds := func(parts int64) {
		counted := func() bool { return l.budget.held.Load()/(part*bufferCost) == parts }
		require.Eventually(t, counted, time.Minute, time.Millisecond)
	}
	send := func(conn net.Conn, bytes int) {
		_, err := conn.Write(make([]byte, bytes))
		require.NoError(t, err)
	}
	start := func(length int) (net.Conn, func() (int, error)) {
		conn, err := net.Dial("tcp", l.Addr().String())
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		replies := bufio.NewReader(conn)
		status := func() (int, error) {
			if _, err := replies.Peek(1); err != nil {
				return 0, err
			}
			reply, err := http.ReadResponse(replies, nil)
			require.NoError(t, err)
			return reply.StatusCode, nil
		}
		const head = "POST / HTTP/1.1\r\nHost: outcry\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n"
		_, err = fmt.Fprintf(conn, head, length)
		require.NoError(t, err)
		_, err = status()
		require.NoError(t, err)
		return conn, status
	}

	small, smallReply := start(1)
	moving, movingReply := start(20 * part)
	still, stillReply := start(20 * part)
	later, laterReply := start(part + 1)
	send(moving, part)
	holds(1)
	send(still, part)
	holds(2)
	send(later, part)
	holds(3)
	send(moving, 19*part-1)

	_, err = stillReply()
	require.ErrorIs(t, err, syscall.ECONNRESET)
	for _, conn := range []net.Conn{small, later, moving} {
		send(conn, 1)
	}
	for _, reply := range []func() (int, error){smallReply, laterReply, movingReply} {
		status, err := reply()
		require.NoError(t, err)
		require.Equal(t, http.StatusOK, status, "one larger than the whole budget leaves room for others")
	}
	require.Eventually(t, func() bool { return l.budget.held.Load() == 0 }, time.Minute, time.Millisecond)
	require.EqualValues(t, 1, l.budget.cuts.Load())
}

func TestHeadersPipelinedOverTLSAreCounted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "site.pem")
	trusted := issue(t, path)
	l := serve(t, Config{TLSCert: path, TLSKey: path})
	conn, err := tls.Dial("tcp", l.Addr().String(), &tls.Config{RootCAs: trusted, DynamicRecordSizingDisabled: true})
	require.NoError(t, err)
	defer conn.Close()

	// One record holds a whole request and 15 KB of the next one's headers, which never end.
	const head = "GET / HTTP/1.1\r\nHost: outcry\r\n"
	_, err = io.WriteString(conn, head+"\r\n"+head+strings.Repeat("a: b\n", 3000))
	require.NoError(t, err)
	reply, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	require.Equal(t, http.StatusNotFound, reply.StatusCode)
	counted := func() bool { return l.budget.held.Load() > 10_000*headerCost }
	require.Eventually(t, counted, 20*time.Second, time.Millisecond)

	plain, err := http.Get("http://" + l.Addr().String())
	require.NoError(t, err)
	require.Equal(t, http.StatusBadRequest, plain.StatusCode, "a client that forgot the s is told so")
}
