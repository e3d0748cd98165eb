//go:build slow && linux

package main_test

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
)

// A machine of memoryCap gives the server a soft limit of 60% of it, from which its other limits follow.
const (
	memoryCap = 512 << 20
	softLimit = memoryCap / 10 * 6
	room      = softLimit/(160<<10) - 1 // connections, beside the honest client's
)

var idle, upload = request("GET /healthz"), "POST /v1/sales/" + uuid.NewString() + "/import"

func TestSlowClientsStayUnderTheMemoryCap(t *testing.T) {
	s := startCapped(t)
	s.largeHoldersAreCut()
	s.uploadsWaitForRoom()
	s.smallHoldersFit()
	s.oversizeIsRefused()
}

// Each kind has enough clients to ask for more than the cap.
func (s *cappedServer) largeHoldersAreCut() {
	wordy := func() outcrytest.JSON { return outcrytest.JSON{"description": strings.Repeat(rand.Text()[:10], 5000)} }
	for range 100 {
		s.Auction(wordy())
	}
	watched := s.Auction()
	outcrytest.Eventually(s.t, "all are listed", func() bool { return len(s.Get("/v1/auctions").Body) > 99*50_000 })
	nothing := func() {}
	amend := func() { _, _ = s.Try(http.MethodPatch, "/v1/auctions/"+watched, wordy()) } // It may be cut too.

	for _, kind := range []struct {
		name      string
		clients   int
		sends     string
		meanwhile func()
	}{
		{"headers that never end", room, tinyHeaders("GET /healthz", 19_000), nothing},
		{
			"a bid that never ends, under large headers", room,
			tinyHeaders(s.bids, 19_000) + "Content-Length: 99\r\n\r\n", nothing,
		},
		{"a batch that never ends", 600, allButAByte("POST /v1/bids", 1<<20, s.key), nothing},
		{"JSON that never ends", 600, allButAByte("POST /v1/auctions", 1<<20, s.key), nothing},
		{"a list that is never read", 110, request("GET /v1/auctions?limit=102"), nothing},
		{
			"updates that are never read", room,
			request("GET /v1/watch?auctions="+watched, "Accept: text/event-stream"), amend,
		},
	} {
		cut := s.turnedAway()
		conns := s.open(kind.clients, kind.sends)
		s.takesABid()
		outcrytest.Eventually(s.t, "most clients are cut off: "+kind.name, func() bool {
			kind.meanwhile()
			cuts := s.turnedAway() - cut
			// On a slow machine the rest time out.
			return cuts > kind.clients*3/4 || cuts > 0 && s.metric("outcry_connections") == 1
		})
		s.takesABid()
		s.underTheCap(kind.name)
		s.hangUp(conns)
	}
}

// turnedAway counts the clients that were cut off, or whose list was shed before it was made.
func (s *cappedServer) turnedAway() int {
	return s.metric("outcry_connections_cut_total") + s.metric(`outcry_work_shed_total{class="browsing"}`)
}

// Between them, the sheets that never end are larger than the cap. Those that have room lose it by their silence.
func (s *cappedServer) uploadsWaitForRoom() {
	conns, sends := s.open(60, ""), []byte(allButAByte(upload, 10<<20, s.key))
	answers := make(chan string, len(conns))
	for _, conn := range conns {
		go func() {
			_, _ = conn.Write(sends) // It ends with the connection.
			answer, _ := io.ReadAll(conn)
			answers <- string(answer)
		}()
	}
	require.Regexp(s.t, "^HTTP/1.1 408", <-answers)
	s.takesABid()
	s.underTheCap("sheets that never end")
	for _, conn := range conns {
		require.NoError(s.t, conn.(*net.TCPConn).SetLinger(0))
	}
	s.hangUp(conns)
}

func (s *cappedServer) smallHoldersFit() {
	token := "Authorization: Bearer " + s.Bidder("ann").Credential
	largestSmall := tinyHeaders(s.bids, 4000) + "Content-Length: 99\r\n\r\n"
	for _, kinds := range [][]string{{largestSmall}, {
		idle, "", "GET /healthz HTTP/1.1\r\n", allButAByte(s.bids, 4096), allButAByte(s.bids, 4096, token),
		allButAByte("POST /v1/auctions", 4096), allButAByte(upload, 4096),
	}} {
		var conns []net.Conn
		for i := range room {
			conns = append(conns, s.open(1, kinds[i%len(kinds)])...)
		}
		extra := s.fill()
		s.takesABid()
		for i, conn := range conns {
			if kinds[i%len(kinds)] != idle { // which has two minutes
				s.heard(conn)
			}
		}
		s.underTheCap("a full server")
		s.hangUp(append(conns, extra...))
	}
}

// fill adds idle connections until one is closed unanswered.
func (s *cappedServer) fill() (conns []net.Conn) {
	for range room + 1 {
		conn := s.open(1, idle)[0]
		if _, err := conn.Read(make([]byte, 1)); err != nil {
			require.NotErrorIs(s.t, err, os.ErrDeadlineExceeded)
			return conns
		}
		conns = append(conns, conn)
	}
	require.Fail(s.t, "no connection was refused")
	return nil
}

func (s *cappedServer) oversizeIsRefused() {
	chunk := fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", 1<<20+1, strings.Repeat(" ", 1<<20+1))
	for sends, status := range map[string]string{
		request("GET /healthz", "X-Padding: "+strings.Repeat("x", 32<<10)):                             "431",
		request(upload, s.key, "Content-Length: 10000000000"):                                          "413",
		request(upload, "Content-Length: 60000000"):                                                    "401",
		request(s.bids, "Content-Length: 60000000"):                                                    "413",
		request("POST /v1/auctions", s.key, "Transfer-Encoding: chunked", "Connection: close") + chunk: "413",
	} {
		require.Regexp(s.t, "^HTTP/1.1 "+status, s.heard(s.open(1, sends)[0]))
	}
	s.takesABid()
	s.underTheCap("oversize requests")
}

type cappedServer struct {
	*outcrytest.Process
	t       *testing.T
	metrics outcrytest.Client

	auction, bids, key string
	amount             int
}

func startCapped(t *testing.T) *cappedServer {
	metrics := fmt.Sprintf("127.0.0.1:%d", pgtest.FreePort(t))
	cmd := outcrytest.Command(t, "serve", "--database-url", pgtest.URL(t),
		"--metrics-listen", metrics, "--request-timeout", "4s")
	cmd.Env = append(cmd.Env, fmt.Sprint("GOMEMLIMIT=", softLimit))
	s := &cappedServer{
		Process: outcrytest.Launch(t, cmd), t: t, metrics: outcrytest.NewClient(t, "http://"+metrics, ""),
	}
	s.auction, s.key = s.Auction(), "Authorization: Bearer "+s.Credential
	s.bids = "POST /v1/auctions/" + s.auction + "/bids"
	require.Equal(t, room+1, s.metric("outcry_connections_limit"))
	return s
}

func (s *cappedServer) takesABid() {
	s.t.Helper()
	s.amount += 1000
	s.Bid(s.auction, outcrytest.JSON{"bidder_id": fmt.Sprint("b", s.amount), "amount": s.amount}).
		Expect(http.StatusCreated)
}

func (s *cappedServer) number(text []byte, pattern string) int {
	found := regexp.MustCompile(pattern).FindSubmatch(text)
	require.NotNil(s.t, found, pattern)
	value, err := strconv.ParseFloat(string(found[1]), 64)
	require.NoError(s.t, err)
	return int(value)
}

func (s *cappedServer) metric(name string) int {
	return s.number(s.metrics.Get("/metrics").Body, `\n`+name+` (\S+)`)
}

func (s *cappedServer) underTheCap(after string) {
	s.t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.PID()))
	require.NoError(s.t, err)
	peak := s.number(status, `VmHWM:\s*(\d+) kB`) << 10
	s.t.Logf("%s: the peak is %d MiB", after, peak>>20)
	require.Less(s.t, peak, memoryCap, after)
}

// open makes connections that send this and read nothing.
func (s *cappedServer) open(count int, sends string) []net.Conn {
	conns := make([]net.Conn, count)
	for i := range conns {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		require.NoError(s.t, err)
		s.t.Cleanup(func() { _ = conn.Close() })
		require.NoError(s.t, cmp.Or(conn.(*net.TCPConn).SetReadBuffer(4096),
			conn.SetDeadline(time.Now().Add(outcrytest.Patience))))
		_, _ = io.WriteString(conn, sends) // It may be cut off already.
		conns[i] = conn
	}
	return conns
}

func (s *cappedServer) hangUp(conns []net.Conn) {
	for _, conn := range conns {
		_ = conn.Close()
	}
	outcrytest.Eventually(s.t, "only the honest client is left", func() bool {
		return s.metric("outcry_connections") == 1 && s.metric("outcry_connections_held_bytes") == 0
	})
}

// heard is what the server says before it hangs up, which it must.
func (s *cappedServer) heard(conn net.Conn) string {
	text, err := io.ReadAll(conn)
	require.NotErrorIs(s.t, err, os.ErrDeadlineExceeded)
	return string(text)
}

func request(line string, headers ...string) string {
	return strings.Join(append([]string{line + " HTTP/1.1", "Host: outcry"}, headers...), "\r\n") + "\r\n\r\n"
}

func allButAByte(line string, length int, headers ...string) string {
	return request(line, append(headers, fmt.Sprint("Content-Length: ", length))...) + strings.Repeat(" ", length-1)
}

// tinyHeaders have no end, and take the most memory for their length.
func tinyHeaders(line string, length int) string {
	text := []byte(strings.TrimSuffix(request(line), "\r\n"))
	for i := int64(0); len(text) < length; i++ {
		text = append(strconv.AppendInt(text, i, 36), ":\n"...)
	}
	return string(text)
}
