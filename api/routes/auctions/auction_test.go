package auctions_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/store/localpg"
	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
)

type object = outcrytest.JSON

func TestAnAuctionFromCreationToSecondChance(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	c, host := apitest.ContractOf(t, s), s.As(auth.Host)
	ann, bob, cy := s.Bidder("id-ann"), s.Bidder("id-bob"), s.Bidder("id-cy")
	request := outcrytest.JSON{
		"title": `A "server_time": clock`, "seller_id": "id-seller", "starting_price": 1000, "reserve_price": 2000,
		"ends_at":     s.In(time.Hour),
		"external_id": "id-stock", "metadata": outcrytest.JSON{"id-shelf": 4}, "preset": "flash",
		"rules": outcrytest.JSON{"proxy": true},
	}
	created := c.Holds(t, "POST /v1/auctions", host.Post("/v1/auctions", request).Expect(201))
	host.Post("/v1/auctions", request).ExpectCode(409, "EXTERNAL_ID_TAKEN")
	id := created.String("id")
	path := "/v1/auctions/" + id
	read := func(as outcrytest.Client) outcrytest.Reply {
		require.NotContains(t, string(s.Anonymous().Get(path).Body), "id-")
		return c.Holds(t, "GET /v1/auctions/{id}", as.Get(path).Expect(200))
	}
	offer := func(as outcrytest.Client, verb string, body any) outcrytest.Reply {
		return c.Holds(t, "POST /v1/auctions/{id}/offer/"+verb, as.Post(path+"/offer/"+verb, body))
	}

	fetched, returned := read(host).Object(""), created.Object("")
	require.Greater(t, read(host).Time("server_time"), created.Time("server_time"))
	delete(fetched, "server_time")
	delete(returned, "server_time")
	require.Equal(t, returned, fetched, "the cached encoding is the plain one")
	for field, want := range map[string]any{
		"status": "live", "currency": "USD", "price": nil, "leader": nil, "leader_id": nil, "reserve_met": false,
		"reserve_price": 2000.0,
		"min_next_bid":  1000.0, "max_bid": 11_000.0, "sequence": 1.0, "outcome": nil, "offer": nil, "settlement": nil,
		"sale_id": nil,
	} {
		require.Contains(t, fetched, field)
		require.Equal(t, want, fetched[field], field)
	}

	c.Holds(t, "POST /v1/auctions/{id}/bids", bob.Bid(id, outcrytest.JSON{"max_amount": 3000}).Expect(201))
	c.Holds(t, "POST /v1/auctions/{id}/bids", cy.Bid(id, outcrytest.JSON{"amount": 5}).Expect(409))
	ann.Bid(id, outcrytest.JSON{"max_amount": 7777}).Expect(201)
	require.Equal(t, outcrytest.JSON{
		"alias": "Bidder 2", "standing": "leading", "max_amount": 7777.0, "offer": nil, "due": false,
		"charges": outcrytest.JSON{"hammer": 3100.0, "premium": 0.0, "tax": 0.0, "total": 3100.0},
	}, read(ann).Object("you"))
	require.Equal(t, "outbid", read(bob).String("you.standing"))
	require.Equal(t, "none", read(cy).String("you.standing"))
	for role, seesReserve := range map[auth.Role]bool{
		auth.Anonymous: false, auth.Support: false, auth.Analyst: false, auth.Host: true, auth.Audit: true,
		auth.Admin: true,
	} {
		seen := read(s.As(role))
		require.Equal(t, seesReserve, seen.Value("reserve_price") != nil, role)
		require.Equal(t, role != auth.Anonymous, seen.Value("leader_id") == "id-ann", role)
		require.Nil(t, seen.Value("you"), role)
		require.NotContains(t, string(seen.Body), ":7777,", role)
	}
	offer(host, "pay", outcrytest.JSON{"bidder_id": "id-ann"}).ExpectCode(409, "NOT_PAYABLE")

	s.Advance(time.Hour + time.Second)
	ann, bob = s.Bidder("id-ann"), s.Bidder("id-bob")
	require.Equal(t, 3100, read(s.Anonymous()).Int("outcome.price"))
	require.Equal(t, 3100, read(ann).Int("you.offer.amount"))
	offer(ann, "decline", nil).ExpectCode(409, "NO_OPEN_OFFER")

	s.Advance(3 * time.Minute)
	require.Equal(t, "runner_up", read(s.Anonymous()).String("offer.kind"))
	require.Nil(t, read(ann).Value("offer.amount"))
	offer(host, "pay", outcrytest.JSON{"bidder_id": "id-ann"}).ExpectCode(409, "OFFER_EXPIRED")
	offer(cy, "decline", outcrytest.JSON{"bidder_id": "id-bob"}).Expect(403)
	offer(bob, "decline", outcrytest.JSON{"reason": "I have moved to 5 Elm Street"}).Expect(400)
	paid := offer(host, "pay", outcrytest.JSON{"bidder_id": "id-bob", "actor": "till-2"}).Expect(200)
	require.Equal(t, []any{"settled", "id-ann", "id-bob", 3000.0},
		[]any{
			paid.Value("status"), paid.Value("outcome.winner_id"), paid.Value("settlement.buyer_id"),
			paid.Value("settlement.price"),
		})
	require.Equal(t, "won", read(bob).String("you.standing"))

	var sequences []any
	for query := "?limit=3"; query != ""; {
		page := c.Holds(t, "GET /v1/auctions/{id}/events", s.As(auth.Audit).Get(path+"/events"+query))
		for _, event := range page.Items() {
			sequences = append(sequences, event["sequence"])
		}
		if query = ""; page.Value("next_cursor") != nil {
			query = "?limit=3&cursor=" + page.String("next_cursor")
		}
	}
	require.Equal(t, []any{1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0}, sequences)
	require.Equal(t, "host", s.Get(path+"/events").String("items.9.data.cause.key"))
}

func TestTheRunnerUpDeclines(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id, bob := s.Auction(outcrytest.JSON{"preset": "flash"}), s.Bidder("bob")
	bob.Bid(id, outcrytest.JSON{"amount": 1000}).Expect(201)
	s.Bidder("ann").Bid(id, outcrytest.JSON{"amount": 2000}).Expect(201)
	s.Advance(time.Hour + 4*time.Minute)
	declined := bob.Post("/v1/auctions/"+id+"/offer/decline", nil).Expect(200)
	require.Equal(t, "unsold", declined.String("status"))
	require.Equal(t, "lost", declined.String("you.standing"))
	require.Nil(t, declined.Value("outcome.winner_id"))
}

func TestMinSequenceWaitsForItsEvent(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	other := s.Join()
	id := s.Auction()
	path := "/v1/auctions/" + id + "?min_sequence="
	other.Get(path + "1").Expect(200)
	sequence := s.Bidder("ann").Bid(id, outcrytest.JSON{"amount": 1000}).Expect(201).Int("sequence")
	require.Equal(t, 1000, other.Get(fmt.Sprint(path, sequence)).Expect(200).Int("price"))

	unknown := "/v1/auctions/" + uuid.NewString()
	for _, reply := range apitest.AllAtOnce(t, 2, func(i int) (outcrytest.Reply, error) {
		return other.Try(http.MethodGet, []string{path + "3", unknown + "?min_sequence=1"}[i], nil)
	}) {
		require.NotEmpty(t, reply.ExpectCode(503, "UNAVAILABLE").Header.Get("Retry-After"))
	}
	other.Get(unknown).ExpectCode(404, "NOT_FOUND")
	other.Get(path+"soon").ExpectCode(400, "VALIDATION")
}

func TestADraftExistsOnlyForKeys(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	_, id := apitest.DraftLot(s)
	path := "/v1/auctions/" + id
	require.Equal(t, "draft",
		apitest.ContractOf(t, s).Holds(t, "GET /v1/auctions/{id}", s.As(auth.Support).Get(path)).String("status"))
	absent := s.Anonymous().Get("/v1/auctions/" + uuid.NewString()).Expect(404).Body
	ann := s.Bidder("ann")
	for _, reply := range []outcrytest.Reply{
		s.Anonymous().Get(path), ann.Get(path + "?min_sequence=1"), ann.Bid(id, outcrytest.JSON{"amount": 1000}),
		ann.Post(path+"/offer/decline", nil),
	} {
		require.Equal(t, string(absent), string(reply.Body))
	}
}

func TestADamagedAuctionSaysSoAndOthersGoOn(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	damaged, sound := s.Auction(), s.Auction()
	s.CatchUp()
	require.NoError(t, s.Stop())
	_, err := pgtest.Connect(t, s.DatabaseURL).Exec(t.Context(),
		`ALTER TABLE events DISABLE TRIGGER append_only; UPDATE events SET data = 'x' WHERE stream = '`+damaged+`'`)
	require.NoError(t, err)

	ann := s.Join().Bidder("ann")
	ann.Get("/v1/auctions/"+damaged).ExpectCode(500, "DAMAGED")
	ann.Bid(damaged, outcrytest.JSON{"amount": 1000}).ExpectCode(500, "DAMAGED")
	ann.Bid(sound, outcrytest.JSON{"amount": 1000}).Expect(201)
}

func TestWithTheDatabaseDownCallersGet503UntilItIsBack(t *testing.T) {
	t.Parallel()
	postgres, err := localpg.Start(t.Context(), localpg.Config{Dir: t.TempDir(), BinDir: pgtest.BinDir()})
	require.NoError(t, err)
	t.Cleanup(func() { _ = postgres.Stop() })
	s := outcrytest.Start(t, outcrytest.On(postgres.URL()))
	id, host, ann := s.Auction(), s.As(auth.Host), s.Bidder("ann").WithKey("k")
	require.NoError(t, postgres.Halt())

	create := outcrytest.JSON{"title": "Clock", "seller_id": "s", "starting_price": 1, "ends_at": s.In(time.Hour)}
	requests := []func() (outcrytest.Reply, error){
		func() (outcrytest.Reply, error) { return ann.TryBid(id, outcrytest.JSON{"amount": 1000}) },
		func() (outcrytest.Reply, error) {
			return host.WithKey("k").Try(http.MethodPost, "/v1/auctions", create)
		},
		func() (outcrytest.Reply, error) { return s.Try(http.MethodGet, "/v1/auctions/"+id+"/events", nil) },
		func() (outcrytest.Reply, error) { return s.Try(http.MethodGet, "/v1/keys", nil) },
		func() (outcrytest.Reply, error) {
			return host.Try(http.MethodPost, "/v1/tokens", object{"bidder_id": "bob"})
		},
	}
	for _, reply := range apitest.AllAtOnce(t, len(requests),
		func(i int) (outcrytest.Reply, error) { return requests[i]() }) {
		require.NotEmpty(t, reply.ExpectCode(503, "UNAVAILABLE").Header.Get("Retry-After"))
	}
	s.Get("/readyz").Expect(503)
	s.Get("/healthz").Expect(200)

	require.NoError(t, postgres.Resume(t.Context()))
	for _, request := range requests {
		outcrytest.Eventually(t, "the server recovers", func() bool {
			reply, err := request()
			require.NoError(t, err)
			require.Contains(t, []int{200, 201, 503}, reply.Status, "%s", reply.Body)
			return reply.Status != 503
		})
	}
}
