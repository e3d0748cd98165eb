// Package apitest holds the fixtures that the tests of the API's subjects share. It talks to a node that outcrytest
// has started.
package apitest

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
	"outcry/projections/audit"
)

type object = outcrytest.JSON

// Columns lists some fields of each item, as one text an item.
func Columns(items []object, fields ...string) []string {
	rows := []string{}
	for _, item := range items {
		var row []any
		for _, field := range fields {
			if number, ok := item[field].(float64); ok {
				row = append(row, int64(number))
			} else {
				row = append(row, item[field])
			}
		}
		text := fmt.Sprintln(row...)
		rows = append(rows, text[:len(text)-1])
	}
	return rows
}

// StoredTypes lists the types of an auction's events.
func StoredTypes(s *outcrytest.Server, auction string) (types []string) {
	for _, event := range s.Get("/v1/auctions/" + auction + "/events?limit=1000").Items() {
		types = append(types, event["type"].(string))
	}
	return types
}

// RequireVerified fails the test unless the whole database passes outcry verify.
func RequireVerified(t *testing.T, s *outcrytest.Server) {
	t.Helper()
	report, err := audit.DatabaseCheck{Pool: s.Pool, Log: s.Log}.Run(t.Context())
	require.NoError(t, err)
	require.Empty(t, report.Faults)
}

// AllAtOnce releases n requests together, and returns their replies.
func AllAtOnce(t *testing.T, n int, request func(i int) (outcrytest.Reply, error)) []outcrytest.Reply {
	t.Helper()
	var racers sync.WaitGroup
	start, replies, errs := make(chan struct{}), make([]outcrytest.Reply, n), make([]error, n)
	for i := range n {
		racers.Go(func() {
			<-start
			replies[i], errs[i] = request(i)
		})
	}
	close(start)
	racers.Wait()
	require.Equal(t, make([]error, n), errs)
	return replies
}

// StartRawRequest sends a request's headers on a socket of its own, leaving the body to the test.
func StartRawRequest(
	t *testing.T, s *outcrytest.Server, target string, headers ...string,
) (net.Conn, func() (int, string)) {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(outcrytest.Patience)))
	_, err = fmt.Fprintf(conn,
		"%s HTTP/1.1\r\nHost: outcry\r\nAuthorization: Bearer %s\r\nIdempotency-Key: raw\r\n%s\r\n\r\n",
		target, outcrytest.AdminKey, strings.Join(headers, "\r\n"))
	require.NoError(t, err)
	reader := bufio.NewReader(conn)
	return conn, func() (int, string) {
		response, err := http.ReadResponse(reader, nil)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return response.StatusCode, string(body)
	}
}
