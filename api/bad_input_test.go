package api_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/cmd/outcry/node"
	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

func TestBadInputNamesItsFieldAndStoresNothing(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction()
	bids := "/v1/auctions/" + id + "/bids"
	refuses := func(path, body, field string) {
		t.Helper()
		reply := s.WithKey("k").Post(path, body).ExpectCode(400, "VALIDATION")
		require.Equal(t, "application/problem+json", reply.Header.Get("Content-Type"))
		require.Equal(t, field, reply.String("errors.0.field"), "%.200s: %s", body, reply.Body)
		require.Contains(t, reply.String("detail"), field)
	}
	auction := func(rest string) string {
		return `{"title":"Clock","seller_id":"s","ends_at":"` + s.In(time.Hour) + `",` + rest + `}`
	}

	for _, money := range []string{
		`"1,000"`, `"1000"`, `10.5`, `1000.0`, `1e3`, `-1`, `0`, `true`, `[]`, `9223372036854775807`,
		`9223372036854775808`, `1e999`,
	} {
		refuses(bids, `{"bidder_id":"a","amount":`+money+`}`, "amount")
		refuses(bids, `{"bidder_id":"a","amount":1000,"max_amount":`+money+`}`, "max_amount")
		refuses("/v1/auctions", auction(`"starting_price":`+money), "starting_price")
	}
	for body, field := range map[string]string{
		``:                  "body",
		`[]`:                "body",
		`bidder_id=a`:       "body",
		`null`:              "bidder_id",
		`{"amount":1000}`:   "bidder_id",
		`{"bidder_id":"a"}`: "amount",

		`{"bidder_id":"a","amount":1000`:                   "body",
		`{"bidder_id":"a","amount":1000} {}`:               "body",
		`{"bidder_id":"a","Amount":1000}`:                  "Amount",
		`{"bidder_id":"a","amount":1000,"amount":2000}`:    "amount",
		`{"bidder_id":"a","amount":1000,"received_at":1}`:  "received_at",
		`{"bidder_id":"a","amount":1000,"max_amount":999}`: "max_amount",
		`{"bidder_id":"a\u0000","amount":1000}`:            "bidder_id",
		"{\"bidder_id\":\"a\xff\",\"amount\":1000}":        "bidder_id",
		`{"bidder_id":"a@shop.example","amount":1000}`:     "bidder_id",
	} {
		refuses(bids, body, field)
	}
	for rest, field := range map[string]string{
		`"Category":"x"`:                                 "Category",
		`"title":"again"`:                                "title",
		`"description":"a\u0000b"`:                       "description",
		`"description":"\ud800"`:                         "description",
		`"metadata":{"a":["\u0000"]}`:                    "metadata.a[0]",
		`"metadata":[1]`:                                 "metadata",
		`"currency":"dollars"`:                           "currency",
		`"preset":"dutch"`:                               "preset",
		`"starts_at":"tomorrow"`:                         "starts_at",
		`"starts_at":1700000000`:                         "starts_at",
		`"reserve_price":999`:                            "reserve_price",
		`"images":["javascript:alert(1)"]`:               "images[0]",
		`"rules":{"soft_close_extension_ms":0}`:          "rules.soft_close_extension_ms",
		`"rules":{"increments":[{"from":0,"step":0.5}]}`: "rules.increments[0].step",
		`"rules":{"increments":[{"from":0}]}`:            "rules.increments[0].step",
	} {
		refuses("/v1/auctions", auction(`"starting_price":1000,`+rest), field)
	}
	refuses("/v1/auctions", `{"seller_id":"s","starting_price":1,"ends_at":"`+s.In(time.Hour)+`"}`, "title")
	refuses("/v1/auctions", `{"title":"t","seller_id":"s","starting_price":1,"ends_at":"`+s.In(-time.Second)+`"}`,
		"ends_at")
	refuses("/v1/auctions", ``, "body")
	refuses("/v1/auctions?dryrun=true", auction(`"starting_price":1000`), "dryrun")
	for _, body := range []string{
		`{}`, `{"bids":[]}`, `{"bids":{}}`, `{"bids":[` + strings.Repeat("{},", 1000) + `{}]}`,
	} {
		refuses("/v1/bids", body, "bids")
	}
	require.Contains(t, s.Post(bids, `{"bidder_id":"a","amount":1000}`).ExpectCode(400, "VALIDATION").String("detail"),
		"Idempotency-Key")

	huge := auction(`"description":"` + strings.Repeat("x", 1<<20) + `"`)
	for _, path := range []string{bids, "/v1/bids", "/v1/auctions"} {
		_, reply := apitest.StartRawRequest(t, s, "POST "+path, fmt.Sprint("Content-Length: ", len(huge)))
		status, _ := reply()
		require.Equal(t, http.StatusRequestEntityTooLarge, status, "refused on its length, before it is sent")

		conn, reply := apitest.StartRawRequest(t, s, "POST "+path, "Transfer-Encoding: chunked")
		go fmt.Fprintf(conn, "%x\r\n%s\r\n0\r\n\r\n", len(huge), huge)
		_, problem := reply()
		require.Contains(t, problem, "TOO_LARGE")
	}
	for _, query := range []string{
		"limit=0", "limit=1001", "limit=ten", "cursor=nonsense", "cursor=%00", "cursor=%ff", "limit=%zz",
	} {
		s.Get("/v1/auctions/"+id+"/events?"+query).ExpectCode(400, "VALIDATION")
	}

	var events, replies int
	require.NoError(t, s.Pool.QueryRow(t.Context(),
		`SELECT (SELECT count(*) FROM events), (SELECT count(*) FROM idempotent_replies)`).Scan(&events, &replies))
	require.Equal(t, []int{1, 0}, []int{events, replies})
}

func TestWhatCurlSendsByDefaultIsRead(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	curl := s.WithHeader("Content-Type", "application/x-www-form-urlencoded").WithHeader("Accept", "text/html")
	id := curl.Auction(outcrytest.JSON{
		"description": `a path, C:\u0000`, "reserve_price": nil, "metadata": nil, "rules": nil,
	})
	curl.Bid(id, outcrytest.JSON{"bidder_id": "ann", "amount": 1000, "max_amount": nil}).Expect(201)
	curl.Post("/v1/auctions", "{}").ExpectCode(400, "VALIDATION")
}

func TestSlowClientsAreCutOff(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, func(c *node.Config) { c.Edge.RequestTimeout = time.Second })
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, conn.SetDeadline(time.Now().Add(outcrytest.Patience)))
	_, err = io.WriteString(conn, "GET /healthz HTTP/1.1\r\nHost: outcry\r\n")
	require.NoError(t, err)

	_, reply := apitest.StartRawRequest(t, s, "POST /v1/auctions", "Content-Length: 100")
	status, _ := reply()
	require.Equal(t, http.StatusRequestTimeout, status)
	_, err = io.ReadAll(conn)
	require.NoError(t, err, "the server hangs up on headers that never end")

	_, reply = apitest.StartRawRequest(t, s, "GET /healthz", "X-Padding: "+strings.Repeat("x", 32<<10))
	status, _ = reply()
	require.Equal(t, http.StatusRequestHeaderFieldsTooLarge, status)
}
