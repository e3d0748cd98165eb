package bids

import (
	stdjson "encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/api"
	"outcry/domain"
	"outcry/internal/auth"
)

var hostCaller = auth.Caller{Role: auth.Host}

// FuzzParseBid holds the parser against the standard library's: what it accepts means the same to both, and whatever it
// refuses is the client's fault.
func FuzzParseBid(f *testing.F) {
	for _, seed := range []string{
		`{"bidder_id":"a","amount":1}`, `{"bidder_id":"a","amount":5,"max_amount":9007199254740991}`,
		`{"amount":"1,000"}`,
		`{"bidder_id":"\u0061","max_amount":10.5}`, `{"bidder_id":"a\u0000"}`, `{"amount":1,"amount":2}`, `null`,
		`[] x`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		bid, err := parseBid(body, hostCaller, "k")
		if err != nil {
			require.Equal(t, http.StatusBadRequest, api.ProblemFor(err).Status)
			return
		}
		var plain domain.Bid
		require.NoError(t, stdjson.Unmarshal(body, &plain))
		plain.IdempotencyKey = "k"
		require.Equal(t, plain, bid)
		require.NoError(t, bid.Validate())
	})
}

func FuzzParseBatch(f *testing.F) {
	f.Add(batchOf(2))
	f.Add([]byte(`{"bids":[null,1,{"auction_id":5},[{}]]}`))
	f.Add([]byte(`{"bids":[{}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		parsed, err := parseBatch(body, hostCaller)
		if err != nil {
			require.Equal(t, http.StatusBadRequest, api.ProblemFor(err).Status)
			return
		}
		var plain struct{ Bids []stdjson.RawMessage }
		require.NoError(t, stdjson.Unmarshal(body, &plain))
		require.Len(t, parsed.faults, len(plain.Bids))
		faults := slices.DeleteFunc(parsed.faults, func(fault error) bool { return fault == nil })
		require.Len(t, parsed.bids, len(plain.Bids)-len(faults))
		for _, fault := range faults {
			require.Equal(t, http.StatusBadRequest, api.ProblemFor(fault).Status)
		}
		for _, bid := range parsed.bids {
			require.NoError(t, bid.Validate())
		}
	})
}

func batchOf(n int) []byte {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(`{"auction_id":"0198c5f2-7b1e-7000-8000-000000000001",`+
			`"idempotency_key":"k%d","bidder_id":"b%d","amount":%d}`, i, i, 100+i)
	}
	return []byte(`{"bids":[` + strings.Join(items, ",") + `]}`)
}

func BenchmarkParseBatch(b *testing.B) {
	body := batchOf(maxBatch)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := parseBatch(body, hostCaller); err != nil {
			b.Fatal(err)
		}
	}
}
