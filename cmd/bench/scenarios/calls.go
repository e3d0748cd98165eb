package scenarios

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"regexp"
	"time"

	"github.com/go-json-experiment/json"

	"outcry/cmd/bench/must"
	"outcry/cmd/bench/rig"
)

// call makes one request of the first server, with the admin key.
func (b *bench) call(r rig.Request) []byte {
	var body bytes.Buffer
	err := b.Call(r, &body)
	for tries := 0; b.patient && tries < 100 && errors.Is(err, rig.Status(http.StatusServiceUnavailable)); tries++ {
		b.sleep(100 * time.Millisecond)
		err = b.Call(r, &body)
	}
	must.Succeed(err)
	return body.Bytes()
}

func (b *bench) post(path, body string) []byte {
	return b.call(rig.Request{Method: http.MethodPost, Path: path, Body: body})
}

// A resource holds what scenarios need of a reply that made or listed something.
type resource struct {
	ID, Key, Token string
	Items          []resource
}

func resourceIn(reply []byte) (r resource) {
	must.Succeed(json.Unmarshal(reply, &r, json.MatchCaseInsensitiveNames(true)))
	return r
}

func (b *bench) create(path, body string) resource { return resourceIn(b.post(path, body)) }

// time returns how long one request took, with the whole of its reply.
func (b *bench) time(r rig.Request) time.Duration {
	began := time.Now()
	must.Succeed(b.Call(r, io.Discard))
	return time.Since(began)
}

var anyID = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}`)

// timeReads adds a target for each path: the median of a few reads, the first of them cold.
func (b *bench) timeReads(header http.Header, limit time.Duration, paths ...string) {
	for _, path := range paths {
		times := make([]time.Duration, 5)
		for i := range times {
			times[i] = b.time(rig.Request{Path: path, Header: header})
		}
		b.atMost("`GET "+anyID.ReplaceAllString(path, "{id}")+"`", median(times), limit)
	}
}

// query returns the single value that some SQL selects.
func query[T any](b *bench, sql string, args ...any) (value T) {
	must.Succeed(b.Pool.QueryRow(b.Context, sql, args...).Scan(&value))
	return value
}

func (b *bench) committedAt(commit int64) time.Time {
	return query[time.Time](b, `SELECT committed_at FROM outbox WHERE number = $1`, commit)
}
