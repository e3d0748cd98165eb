package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

func TestWritesAreSafeToRetry(t *testing.T) {
	t.Parallel()
	shared := outcrytest.Start(t)
	other := shared.Join()
	request := outcrytest.JSON{"title": "Clock", "seller_id": "s", "starting_price": 1, "ends_at": shared.In(time.Hour)}

	t.Run("retries racing across nodes create one auction", func(t *testing.T) {
		nodes := []outcrytest.Client{shared.For(t).WithKey("race"), other.For(t).WithKey("race")}
		replies := apitest.AllAtOnce(t, 10, func(i int) (outcrytest.Reply, error) {
			return nodes[i%2].Try(http.MethodPost, "/v1/auctions", request)
		})
		replayed := 0
		for _, reply := range replies {
			require.Equal(t, replies[0].Body, reply.Expect(201).Body)
			require.Equal(t, "application/json", reply.Header.Get("Content-Type"))
			if reply.Header.Get("Idempotent-Replayed") == "true" {
				replayed++
			}
		}
		require.Equal(t, 9, replayed)
	})

	t.Run("a key belongs to its caller and is bound to its request", func(t *testing.T) {
		s := shared.For(t)
		first := s.WithKey("bound").Post("/v1/auctions", request).Expect(201)
		require.NotEqual(t, first.String("id"),
			s.As(auth.Host).WithKey("bound").Post("/v1/auctions", request).Expect(201).String("id"))
		s.WithKey("bound").Post("/v1/tokens", outcrytest.JSON{"bidder_id": "ann"}).
			ExpectCode(422, "IDEMPOTENCY_MISMATCH")
		s.WithKey("block").Do(http.MethodPut, "/v1/bidders/ann/block", nil).Expect(200)
		s.WithKey("block").Do(http.MethodPut, "/v1/bidders/bob/block", nil).Expect(422)
		s.WithKey("block").Do(http.MethodDelete, "/v1/bidders/ann/block", nil).Expect(422)
	})

	t.Run("a creation whose reply was lost in a crash is found again", func(t *testing.T) {
		s := shared.For(t)
		first := s.WithKey("crash").Post("/v1/auctions", request).Expect(201)
		_, err := s.Pool.Exec(t.Context(),
			`UPDATE idempotent_replies SET sealed_reply = NULL, held_until = now() WHERE resource_id = $1`,
			first.String("id"))
		require.NoError(t, err)
		again := other.For(t).WithKey("crash").Post("/v1/auctions", request).Expect(201)
		require.Empty(t, again.Header.Get("Idempotent-Replayed"))
		require.Equal(t, first.String("id"), again.String("id"))
	})

	t.Run("a refusal is repeated too", func(t *testing.T) {
		s := shared.For(t)
		path := "/v1/auctions/" + s.Auction() + "/offer/pay"
		for _, replayed := range []string{"", "true"} {
			reply := s.WithKey("pay").Post(path, outcrytest.JSON{"bidder_id": "ann"}).ExpectCode(409, "NOT_PAYABLE")
			require.Equal(t, replayed, reply.Header.Get("Idempotent-Replayed"))
			require.Equal(t, "application/problem+json", reply.Header.Get("Content-Type"))
		}
	})

	t.Run("a new key's secret is repeated and never stored in the clear", func(t *testing.T) {
		s := shared.For(t)
		body := outcrytest.JSON{"name": "storefront", "role": "host"}
		secret := s.WithKey("key").Post("/v1/keys", body).Expect(201).String("key")
		require.Equal(t, secret, other.For(t).WithKey("key").Post("/v1/keys", body).Expect(201).String("key"))
		other.For(t).WithCredential(secret).Bidder("ann")
		s.Post("/v1/keys", body).ExpectCode(409, "NAME_TAKEN")

		var stored string
		require.NoError(t,
			s.Pool.QueryRow(t.Context(), `SELECT string_agg(r::text, '') FROM idempotent_replies r`).Scan(&stored))
		require.NotContains(t, stored, fmt.Sprintf("%x", secret))
		require.NotContains(t, string(s.Get("/v1/keys").Expect(200).Body), secret)
	})
}

func TestAKeyInQuotesIsTheSameKey(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	bids := "/v1/auctions/" + s.Auction() + "/bids"
	creation := outcrytest.JSON{"title": "Clock", "seller_id": "s", "starting_price": 1, "ends_at": s.In(time.Hour)}
	longest := strings.Repeat("k", 255)
	for i, keys := range [][2]string{{`a`, `"a"`}, {`"b"`, `b`}, {`c"\`, `"c\"\\"`}, {longest, `"` + longest + `"`}} {
		bid := outcrytest.JSON{"bidder_id": fmt.Sprint("bidder-", i), "amount": 1000 * (i + 1)}
		for path, body := range map[string]outcrytest.JSON{bids: bid, "/v1/auctions": creation} {
			first := s.WithKey(keys[0]).Post(path, body).Expect(201)
			retry := s.WithKey(keys[1]).Post(path, body).Expect(201)
			require.Equal(t, first.Body, retry.Body)
			require.Equal(t, "true", retry.Header.Get("Idempotent-Replayed"))
		}
	}
}
