package outcrytest

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"io"
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
)

// JSON is a request's body, or an object in a reply.
type JSON = map[string]any

// A Client calls one server with one credential. It is a value: each With gives a copy.
type Client struct {
	// Credential is its key or token.
	Credential string

	t      testing.TB
	base   string
	http   *http.Client
	header http.Header
	now    func() time.Time
}

// NewClient returns a client of the server at url.
func NewClient(t testing.TB, url, credential string) Client {
	client := &http.Client{Timeout: Patience, Transport: &http.Transport{MaxIdleConnsPerHost: 256}}
	t.Cleanup(client.CloseIdleConnections)
	return Client{Credential: credential, t: t, base: url, http: client, header: http.Header{}, now: time.Now}
}

// WithCredential changes the key or token.
func (c Client) WithCredential(credential string) Client {
	c.Credential = credential
	return c
}

// At returns the same client for another server, such as a gateway.
func (c Client) At(url string) Client {
	c.base = url
	return c
}

// Anonymous sends no credential.
func (c Client) Anonymous() Client { return c.WithCredential("") }

// Bidder mints a token for the bidder, and sends that.
func (c Client) Bidder(id string) Client {
	c.t.Helper()
	return c.WithCredential(c.Post("/v1/tokens", JSON{"bidder_id": id}).Expect(http.StatusCreated).String("token"))
}

// WithHeader sends a header with every request.
func (c Client) WithHeader(name, value string) Client {
	c.header = c.header.Clone()
	c.header.Set(name, value)
	return c
}

// WithKey sends an Idempotency-Key.
func (c Client) WithKey(key string) Client { return c.WithHeader("Idempotency-Key", key) }

// Try makes a request, from any goroutine. A body that is a string or bytes goes as it is; any other as JSON.
func (c Client) Try(method, path string, body any) (Reply, error) {
	payload, err := encode(body)
	if err != nil {
		return Reply{}, err
	}
	request, err := http.NewRequest(method, c.base+path, bytes.NewReader(payload))
	if err != nil {
		return Reply{}, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	maps.Copy(request.Header, c.headers())
	response, err := c.http.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	asked := method + " " + path
	return Reply{Status: response.StatusCode, Header: response.Header, Body: text, t: c.t, asked: asked}, err
}

func (c Client) headers() http.Header {
	header := http.Header{}
	if c.Credential != "" {
		header.Set("Authorization", "Bearer "+c.Credential)
	}
	maps.Copy(header, c.header)
	return header
}

func encode(body any) ([]byte, error) {
	switch body := body.(type) {
	case nil:
		return nil, nil
	case string:
		return []byte(body), nil
	case []byte:
		return body, nil
	}
	return json.Marshal(body, json.Deterministic(true))
}

// Do is Try, failing the test if no reply comes.
func (c Client) Do(method, path string, body any) Reply {
	c.t.Helper()
	reply, err := c.Try(method, path, body)
	require.NoError(c.t, err)
	return reply
}

// Get is Do with GET.
func (c Client) Get(path string) Reply {
	c.t.Helper()
	return c.Do(http.MethodGet, path, nil)
}

// Post is Do with POST.
func (c Client) Post(path string, body any) Reply {
	c.t.Helper()
	return c.Do(http.MethodPost, path, body)
}

// In is the server's time after d, for a request's body.
func (c Client) In(d time.Duration) string {
	return c.now().Add(d).UTC().Truncate(time.Microsecond).Format(time.RFC3339Nano)
}

// Auction creates an auction and returns its id. Unless fields say otherwise,
// it is sold by "seller", starts at 1000 and ends in an hour.
func (c Client) Auction(fields ...JSON) string {
	c.t.Helper()
	body := JSON{"title": "Brass telescope", "seller_id": "seller", "starting_price": 1000, "ends_at": c.In(time.Hour)}
	for _, more := range fields {
		maps.Copy(body, more)
	}
	return c.Post("/v1/auctions", body).Expect(http.StatusCreated).String("id")
}

// TryBid places a bid, from any goroutine, under a new idempotency key unless WithKey gave one.
func (c Client) TryBid(auction string, bid JSON) (Reply, error) {
	key := cmp.Or(c.header.Get("Idempotency-Key"), rand.Text())
	return c.WithKey(key).Try(http.MethodPost, "/v1/auctions/"+auction+"/bids", bid)
}

// Bid is TryBid, failing the test if no reply comes.
func (c Client) Bid(auction string, bid JSON) Reply {
	c.t.Helper()
	reply, err := c.TryBid(auction, bid)
	require.NoError(c.t, err)
	return reply
}
