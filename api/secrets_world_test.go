package api_test

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/cmd/outcry/node"
	"outcry/internal/auth"
	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
	"outcry/outbox/relay"
)

type object = outcrytest.JSON

// A world is a server with one auction, and all who look at it.
type world struct {
	*outcrytest.Server
	t        *testing.T
	secret   hidden
	id, path string
	saleID   string
	others   []string // the paths of the sale's other lots
	covered  *routeCoverage

	callers  map[string]outcrytest.Client
	watchers map[string]*outcrytest.Watcher
	shown    object // the auction as watchers last had it
	nats     *outcrytest.NATS

	requests, challenges int
	bids                 []int             // their sequences
	denied               map[string]bool   // what is not worth asking again
	sights               map[string]string // since the last move, by "who what"

	mu    sync.Mutex
	calls map[string]bool // of the webhook, which may get one twice
}

func newWorld(t *testing.T, secret hidden, inSale bool, covered *routeCoverage) *world {
	w := &world{t: t, secret: secret, nats: outcrytest.StartNATS(t), covered: covered}
	w.sights, w.denied, w.calls = map[string]string{}, map[string]bool{}, map[string]bool{}
	w.Server = outcrytest.Start(t, w.nats.Relay, func(c *node.Config) { c.WebhookAllow = []string{"127.0.0.1"} })
	now := w.Clock.Now().Time()
	// Analytics then has the same periods.
	w.Clock.Advance(now.Truncate(24 * time.Hour).Add(33*time.Hour + 10*time.Minute).Sub(now))
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.mu.Lock()
		defer w.mu.Unlock()
		w.calls[string(body)] = true
	}))
	t.Cleanup(receiver.Close)
	w.Post("/v1/webhooks", object{"url": receiver.URL}).Expect(http.StatusCreated)

	w.callers = map[string]outcrytest.Client{
		"public": w.Anonymous(), "rival": w.Bidder("bob"),
		"support": w.As(auth.Support), "analyst": w.As(auth.Analyst), "host": w.As(auth.Host),
	}
	terms := object{"title": "Clock", "starting_price": 1000}
	if secret.reserve != 0 {
		terms["reserve_price"] = secret.reserve
	}
	if inSale {
		w.createLot(terms)
	} else {
		maps.Copy(terms, object{"seller_id": "house", "ends_at": w.In(time.Hour)})
		maps.Copy(terms, w.format())
		w.id = w.do("host", "POST /v1/auctions", terms).String("id")
	}
	w.path = "/v1/auctions/" + w.id
	w.watchers = map[string]*outcrytest.Watcher{
		"public": w.Anonymous().Events(w.path + "/watch"), "rival": w.callers["rival"].Watch(w.path + "/watch"),
	}
	for _, watcher := range w.watchers {
		watcher.Next("snapshot")
	}
	w.shown = progressOf(w.Anonymous().Get(w.path).Object(""))
	w.CatchUp()
	return w
}

// createLot gives the bidders spending limits, and has ann commit her secret maximum on the sale's other lots too.
func (w *world) createLot(terms object) {
	sale := apitest.SaleTerms(w.Server, w.format())
	sale["require_approval"] = true
	w.saleID = w.do("host", "POST /v1/sales", sale).String("id")
	terms["lot_number"] = "1"
	w.id = w.do("host", "POST "+w.sale("/lots"), object{"lots": []object{terms}}).String("items.0.id")
	sheet, amount := "Lot,Title,Starting Price,Buy Now\n2,Vase,10,\n3,Lamp,10,\n4,Map,10,\n", "amount"
	if w.secret.pays == "" {
		sheet, amount = sheet+"5,Rug,10,50\n", "max_amount"
	}
	w.do("host", "POST "+w.sale("/import"), sheet)
	w.do("host", "PATCH "+w.sale(""), object{"title": "Autumn sale"})
	for _, bidder := range []string{"ann", "bob", "cat", "dan", "eve"} {
		w.limit(bidder, 1e12)
	}
	w.do("host", "POST "+w.sale("/publish"), nil)
	for _, lot := range w.Get(w.sale("/lots")).Items()[1:] {
		w.others = append(w.others, fmt.Sprint("/v1/auctions/", lot["id"]))
	}
	for _, lot := range w.others[:3] {
		w.do("host", "POST "+lot+"/absentee-bids", object{"bidder_id": "ann", amount: w.secret.maximum})
	}
}

// format has no grace, or a stall of a loaded machine could extend the auction in one world alone.
func (w *world) format() object {
	rules := object{"outage_grace_ms": 0}
	if w.secret.pays == "" {
		return object{"rules": rules}
	}
	rules["pays"] = w.secret.pays
	return object{"format": "sealed", "rules": rules}
}

func (w *world) sale(under string) string { return "/v1/sales/" + w.saleID + under }

func (w *world) limit(bidder string, amount int) {
	w.do("host", "PUT "+w.sale("/approvals/"+bidder), object{"limit": amount})
}

func (w *world) untilDeadline(field string) time.Duration {
	return w.Get(w.path).Time(field).Sub(w.Clock.Now().Time())
}

// bid is sent by the rival if it is theirs, and otherwise by the host.
func (w *world) bid(bidder string, status int, body object) {
	who := "host"
	if body["bidder_id"] = bidder; bidder == "bob" {
		who = "rival"
	}
	w.bids = append(w.bids, w.write(who, w.path+"/bids", body).Expect(status).Int("sequence"))
	w.CatchUp()
}

func (w *world) voidPath(nthBid int) string {
	return fmt.Sprint(w.path, "/bids/", w.bids[nthBid], "/void")
}

func (w *world) write(who, path string, body object) outcrytest.Reply {
	return w.try(who, "POST "+path, body)
}

// try sends a request such as "PUT /v1/...", and notes its reply as a sight of the sender's.
func (w *world) try(who, request string, body any) outcrytest.Reply {
	w.requests++
	method, path, _ := strings.Cut(request, " ")
	reply := w.callers[who].WithKey(fmt.Sprint("request-", w.requests)).Do(method, path, body)
	w.seeReply(fmt.Sprint(who, " ", w.requests, " ", blur(request)), method, path, reply)
	return reply
}

// do is try for a request that must succeed.
func (w *world) do(who, request string, body any) outcrytest.Reply {
	w.t.Helper()
	reply := w.try(who, request, body)
	require.Less(w.t, reply.Status, 300, "%s answered %s", request, reply.Body)
	w.CatchUp() // or the relay could merge two commands' updates in one world alone
	if w.watchers != nil {
		w.listen()
	}
	return reply
}

func (w *world) seeReply(what, method, path string, reply outcrytest.Reply) {
	if w.see(what, reply.Status, string(reply.Body)); reply.Status < 300 {
		w.covered.note(w.API, method, path)
	}
}

var blurs = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`), "ID"},
	{regexp.MustCompile(`\b[0-9a-f]{32,64}\b`), "HASH"},
	{regexp.MustCompile(`\d\d:\d\d(:\d\d(\.\d+)?)?`), "TIME"},
	{regexp.MustCompile(`cursor":"[^"]+"`), "CURSOR"},
	{regexp.MustCompile(`preview":"[^"]+"`), "PREVIEW"}, // which takes in ids
	{regexp.MustCompile(`(_ms":|session-left=")[\d.]+`), "SPAN"},
	{regexp.MustCompile(`\b[\d.]+ ?(µs|ms|s|min)\b`), "SPAN"},
}

// blur sets ids, times and hashes aside.
func blur(text string) string {
	for _, b := range blurs {
		text = b.pattern.ReplaceAllString(text, b.with)
	}
	return text
}

func (w *world) see(what string, sight ...any) { w.sights[what] = blur(fmt.Sprintln(sight...)) }

func (w *world) look() {
	w.CatchUp()
	w.read()
	w.browse()
	w.listen()
	w.see("audit", string(w.As(auth.Audit).Get(w.path+"/events").Expect(http.StatusOK).Body))

	outcrytest.Eventually(w.t, "the webhook has every notice", func() bool {
		backlog, err := w.Webhooks.Backlog(w.t.Context())
		require.NoError(w.t, err)
		return backlog.Pending == 0
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	var calls []string
	for body := range w.calls {
		calls = append(calls, blur(body))
	}
	w.see("host webhook", slices.Sorted(slices.Values(calls)))
	for who, stream := range map[string]string{"host": relay.EventsStream, "public": relay.WatchStream} {
		var payloads []string
		for _, message := range w.nats.Messages(stream) {
			payloads = append(payloads, blur(message.Subject+string(message.Data))+"\n")
		}
		w.see(who+" NATS", slices.Sorted(slices.Values(payloads)))
	}
}

// variants are the queries that make a route show more, by the end of its path.
var variants = map[string][]string{
	"/explain":  {"?bidder_id=ann", "?bidder_id=dan", "?bidder_id=bob&format=text", "?bidder_id=ann&format=text"},
	"/results":  {"?by=buyer", "?by=consignor", "?format=csv", "?by=seller"},
	"/replay":   {"?sequence=3"},
	"/timeline": {"?bidder_id=ann"},
	"/auctions": {"?q=clock"},
}

// read asks every GET route about everything that it could be about.
func (w *world) read() {
	subjects := map[string][]string{
		"auctions": {w.id}, "sales": strings.Fields(w.saleID), "bidders": {"ann", "bob", "dan"},
	}
	for _, route := range w.API.Mounted() {
		pattern, isGet := strings.CutPrefix(route, "GET ")
		if !isGet || !strings.HasPrefix(pattern, "/v1/") {
			continue
		}
		ids := []string{""}
		if parent, _, named := strings.Cut(pattern, "/{id}"); named {
			ids = subjects[parent[strings.LastIndex(parent, "/")+1:]]
		}
		for _, id := range ids {
			for _, query := range append([]string{""}, variants[pattern[strings.LastIndex(pattern, "/"):]]...) {
				for _, party := range []string{"ann", "bob"} {
					named := strings.NewReplacer("{id}", id, "{bidder_id}", party, "{consignor_id}", "house")
					if w.readAsEach(named.Replace(pattern) + query); !strings.Contains(pattern, "{bidder_id}") {
						break
					}
				}
			}
		}
	}
}

// browse opens the bidder's pages, signed out and as the rival.
func (w *world) browse() {
	pages := []string{"/", "/?show=all", "/auctions/" + w.id}
	if w.saleID != "" {
		pages = append(pages, "/sales/"+w.saleID)
	}
	rival := w.SignedIn(w.callers["rival"]).Anonymous()
	for _, path := range pages {
		w.see("public page "+blur(path), string(w.Anonymous().Get(path).Expect(http.StatusOK).Body))
	}
	for _, path := range append(pages, "/my/bids", "/my/inbox", "/my/statements/"+w.id) {
		w.see("rival page "+blur(path), string(rival.Get(path).Expect(http.StatusOK).Body))
	}
}

func (w *world) readAsEach(path string) {
	for who, caller := range w.callers {
		if what := who + " GET " + blur(path); !w.denied[what] {
			reply := caller.Get(path)
			w.seeReply(what, http.MethodGet, path, reply)
			w.denied[what] = reply.Status == http.StatusUnauthorized || reply.Status == http.StatusForbidden
		}
	}
}

func progressOf(auction object) object {
	progress := object{}
	for _, field := range []string{
		"status", "price", "bid_count", "leader", "reserve_met", "ends_at", "outcome", "offer", "settlement",
	} {
		progress[field] = auction[field]
	}
	return progress
}

// listingFields come with an amendment's push, which may or may not be merged with the next.
const listingFields = `title description category images currency starting_price format preset rules
	lot_number low_estimate high_estimate sale_id quantity premium tax taken_down`

// listen notes how watchers are told of the move. A push that shows nothing new would tell of a secret by coming at
// all.
func (w *world) listen() {
	before, now := w.shown, progressOf(w.Anonymous().Get(w.path).Object(""))
	if w.shown = now; fmt.Sprint(before) == fmt.Sprint(now) {
		return
	}
	for who, watcher := range w.watchers {
		outbid := 0
		messages := watcher.Until(func(m outcrytest.Reply) bool {
			progress := progressOf(m.Object("auction"))
			if amended := m.Object("auction")["title"] != nil; !amended {
				require.NotEqual(w.t, before, progress, "a push with nothing new")
			}
			if m.String("type") == "outbid" {
				outbid++
				return false
			}
			return fmt.Sprint(progress) == fmt.Sprint(now)
		})
		last := messages[len(messages)-1].Object("auction")
		delete(last, "sequence") // which may or may not count the unseen events of the same commit
		for field := range strings.FieldsSeq(listingFields) {
			delete(last, field)
		}
		w.see(fmt.Sprint(who, " watching after request ", w.requests), outbid, last)
	}
}
