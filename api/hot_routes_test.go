package api_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"outcry/internal/testing/outcrytest"
)

// These benchmarks leave the socket out, to show what the server itself adds. make bench measures the whole path.

type statusOnly struct {
	header http.Header
	status int
}

func (w *statusOnly) Header() http.Header         { return w.header }
func (w *statusOnly) WriteHeader(status int)      { w.status = status }
func (w *statusOnly) Write(p []byte) (int, error) { return len(p), nil }

func BenchmarkGetAuction(b *testing.B) {
	s := outcrytest.Start(b)
	request := httptest.NewRequest(http.MethodGet, "/v1/auctions/"+s.Auction(), nil)
	w := &statusOnly{header: http.Header{}}
	request.RemoteAddr = "127.0.0.1:50000"
	b.ReportAllocs()
	for b.Loop() {
		if s.API.ServeHTTP(w, request); w.status != http.StatusOK {
			b.Fatal(w.status)
		}
	}
}

func BenchmarkPlaceBid(b *testing.B) {
	s := outcrytest.Start(b)
	path := "/v1/auctions/" + s.Auction() + "/bids"
	var keys atomic.Int64
	b.ReportAllocs()
	b.SetParallelism(128)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		body, w := strings.NewReader(""), &statusOnly{header: http.Header{}}
		request := httptest.NewRequest(http.MethodPost, path, io.NopCloser(body))
		request.Header = http.Header{"Authorization": {"Bearer " + outcrytest.AdminKey}, "Idempotency-Key": {""}}
		bid := fmt.Sprintf(`{"bidder_id":"b%d","amount":1000}`, keys.Add(1))
		request.ContentLength = int64(len(bid))
		for pb.Next() {
			body.Reset(bid)
			request.Header["Idempotency-Key"][0] = strconv.FormatInt(keys.Add(1), 10)
			if s.API.ServeHTTP(w, request); w.status != http.StatusCreated && w.status != http.StatusConflict {
				b.Error(w.status)
			}
		}
	})
}
