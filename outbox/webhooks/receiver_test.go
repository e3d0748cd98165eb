package webhooks_test

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"outcry/cmd/outcry/node"
	"outcry/internal/testing/outcrytest"
)

type JSON = outcrytest.JSON

func allowLoopback(c *node.Config) {
	c.WebhookAllow, c.WebhookTimeout = []string{"127.0.0.1"}, outcrytest.Patience
}

// hang is the status of a receiver that holds each call until it is given another.
const hang = 0

// A receiver is a loopback server that is registered as an endpoint.
type receiver struct {
	*httptest.Server
	t            *testing.T
	path, secret string
	status       atomic.Int32
	header       http.Header

	mu    sync.Mutex
	calls []*call
}

type call struct {
	header   http.Header
	body     []byte
	accepted bool
}

func (c call) notice() (notice JSON) {
	_ = json.Unmarshal(c.body, &notice)
	return notice
}

func (c call) signedWith(secret string) bool {
	verifier, err := standard.NewWebhook(secret)
	return err == nil && verifier.Verify(c.body, c.header) == nil
}

func listen(t *testing.T, admin outcrytest.Client, status int32, types ...string) *receiver {
	r := &receiver{t: t, header: http.Header{}}
	r.status.Store(status)
	r.Server = httptest.NewServer(r)
	t.Cleanup(func() {
		r.status.Store(http.StatusServiceUnavailable)
		r.Close()
	})
	created := admin.Post("/v1/webhooks", JSON{"url": r.URL, "types": append([]string{}, types...)}).Expect(201)
	r.path, r.secret = "/v1/webhooks/"+created.String("id"), created.String("secret")
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	c := &call{header: request.Header, body: body}
	status := r.status.Load()
	r.mu.Lock()
	r.calls = append(r.calls, c)
	r.mu.Unlock()
	for ; status == hang; status = r.status.Load() {
		select {
		case <-request.Context().Done():
			return
		case <-time.After(5 * time.Millisecond):
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	c.accepted = status == http.StatusOK
	maps.Copy(w.Header(), r.header)
	w.WriteHeader(int(status))
}

func (r *receiver) answerWith(name, value string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.header.Set(name, value)
}

func (r *receiver) seen() (calls []call) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.calls {
		calls = append(calls, *c)
	}
	return calls
}

func (r *receiver) accepted() []call {
	return slices.DeleteFunc(r.seen(), func(c call) bool { return !c.accepted })
}

func (r *receiver) awaitCalls(n int) {
	r.t.Helper()
	outcrytest.Eventually(r.t, "the receiver is called", func() bool { return len(r.seen()) >= n })
}

// awaitDrained returns what the receiver accepted, once nothing that is queued is left.
func (r *receiver) awaitDrained(admin outcrytest.Client) []call {
	r.t.Helper()
	outcrytest.Eventually(r.t, "nothing is pending", func() bool { return admin.Get(r.path).Int("pending") == 0 })
	return r.accepted()
}

func (r *receiver) awaitAttempts(admin outcrytest.Client, n int) (attempts []JSON) {
	r.t.Helper()
	outcrytest.Eventually(r.t, "the attempts are logged", func() bool {
		attempts = admin.Get(r.path + "/attempts").Expect(200).Items()
		return len(attempts) >= n
	})
	return attempts
}

// outbid gives one notice, on an auction of its own that stays open.
func outbid(c outcrytest.Client) {
	id := c.Auction(JSON{"ends_at": c.In(300 * 24 * time.Hour)})
	c.Bid(id, JSON{"bidder_id": "ann", "amount": 1000}).Expect(201)
	c.Bid(id, JSON{"bidder_id": "bob", "amount": 2000}).Expect(201)
}

func requireNotices(t *testing.T, want []JSON, calls []call, secret string) {
	t.Helper()
	var got []JSON
	for _, c := range calls {
		require.True(t, c.signedWith(secret))
		require.Equal(t, c.notice()["id"], c.header.Get("webhook-id"))
		got = append(got, c.notice())
	}
	require.ElementsMatch(t, want, got)
}

func inboxes(c outcrytest.Client, bidders ...string) (all []JSON) {
	for _, bidder := range bidders {
		all = append(all, c.Get("/v1/bidders/"+bidder+"/notices?limit=1000").Expect(200).Items()...)
	}
	return all
}
