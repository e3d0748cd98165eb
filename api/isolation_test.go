package api_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
)

// lockTable holds up every query on a table, until the function that it returns is called.
func lockTable(t *testing.T, s *outcrytest.Server, table string) (unlock func()) {
	conn, err := pgx.ConnectConfig(t.Context(), s.Pool.Config().ConnConfig)
	require.NoError(t, err)
	unlock = func() { _ = conn.Close(t.Context()) }
	t.Cleanup(unlock)
	_, err = conn.Exec(t.Context(), `BEGIN; LOCK `+table)
	require.NoError(t, err)
	return unlock
}

func TestAFloodOfAnonymousSearchesIsShedAndHoldsUpNobodyElse(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id, ann, doomed := s.Auction(), s.Bidder("ann"), s.As(auth.Support)
	s.CatchUp()
	unlock := lockTable(t, s, "auction_terms") // Each search that is let in now keeps its connection.

	const searches = 200
	replies := make(chan outcrytest.Reply, searches)
	for i := range searches {
		go func() {
			path := []string{"/v1/auctions?q=clock", "/?q=clock"}[i%2] // A page's calls count too.
			reply, _ := s.Anonymous().Try(http.MethodGet, path, nil)
			replies <- reply
		}()
	}
	shed := <-replies
	require.Equal(t, http.StatusServiceUnavailable, shed.Status)
	require.NotEmpty(t, shed.Header.Get("Retry-After"))

	ann.Bid(id, outcrytest.JSON{"amount": 1000}).Expect(201)
	ann.Get("/v1/bidders/ann/notices").Expect(200)
	s.Anonymous().Get("/v1/auctions/" + id).Expect(200)
	s.WithKey("pause").Post("/v1/auctions/"+id+"/pause", nil).Expect(200)
	_, err := s.Pool.Exec(t.Context(), `UPDATE api_keys SET revoked_at = now() WHERE role = 'support'`)
	require.NoError(t, err)
	outcrytest.Eventually(t, "the revoked key stops", func() bool {
		return doomed.Get("/v1/auctions/"+id).Status == 401
	})

	unlock()
	for range searches - 1 {
		reply := <-replies
		require.Contains(t, []int{http.StatusOK, http.StatusServiceUnavailable}, reply.Status)
		require.Equal(t, reply.Status != http.StatusOK, reply.Header.Get("Retry-After") != "")
	}
}

func TestABidThatWaitsToBeAuthenticatedHoldsUpNoClose(t *testing.T) {
	t.Parallel()
	for name, bid := range map[string]func(*testing.T, *outcrytest.Server, string) (send func() string){
		"alone": func(_ *testing.T, s *outcrytest.Server, id string) func() string {
			return func() string {
				reply, _ := s.WithCredential("outcry_wrong").TryBid(id,
					outcrytest.JSON{"bidder_id": "ann", "amount": 1000})
				return fmt.Sprint(reply.Status)
			}
		},
		"in a batch": func(_ *testing.T, s *outcrytest.Server, _ string) func() string {
			return func() string {
				batch := outcrytest.JSON{"bids": []int{}}
				reply, _ := s.WithCredential("outcry_wrong").Try(http.MethodPost, "/v1/bids", batch)
				return fmt.Sprint(reply.Status)
			}
		},
		"over a socket whose key was revoked": func(t *testing.T, s *outcrytest.Server, id string) func() string {
			key := s.Post("/v1/keys", outcrytest.JSON{"name": "doomed", "role": "host"}).Expect(201)
			socket := s.WithCredential(key.String("key")).Watch("/v1/watch")
			t.Cleanup(socket.Close)
			s.Do(http.MethodDelete, "/v1/keys/"+key.String("id"), nil).Expect(200)
			return func() string {
				socket.Send(outcrytest.JSON{
					"type": "bid", "auction_id": id, "idempotency_key": "k", "bidder_id": "ann", "amount": 1000,
				})
				return fmt.Sprint(socket.Until(func(r outcrytest.Reply) bool { return r.Value("type") == "error" }))
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := outcrytest.Start(t)
			id := s.Auction(outcrytest.JSON{"preset": "fixed", "ends_at": s.In(time.Hour)})
			send := bid(t, s, id)
			lockTable(t, s, "api_keys") // An unknown key is now looked up for seconds.
			answered := make(chan string, 1)
			go func() { answered <- send() }()
			outcrytest.Eventually(t, "a lookup waits", func() (waits bool) {
				const ask = `SELECT EXISTS (SELECT FROM pg_locks WHERE relation = 'api_keys'::regclass AND NOT granted)`
				require.NoError(t, s.Pool.QueryRow(t.Context(), ask).Scan(&waits))
				return waits
			})
			s.Advance(2 * time.Hour)
			require.Equal(t, "unsold", s.Get("/v1/auctions/"+id).String("status"))
			require.Empty(t, answered, "the close came first")
			<-answered
		})
	}
}
