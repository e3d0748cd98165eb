//go:build slow

package upgrade

import (
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

// A history is what the released version is made to store. Each deadline in it passes either while it is being made
// or a day later, so that nothing moves between the two versions' reads.
type history struct {
	outcrytest.Client
	t *testing.T

	writes          []write
	auctions        []string // all but the long one and the crowd's
	open            []string // Ann leads these with a maximum of 5000
	voided          []string // each has a void bid
	offered         string   // closed, and Ann has yet to pay
	sales           []string
	lots            []string // of the open sale; the first two are linked
	paidLot, dueLot string   // of the closed sale, by Eve and from Fay
}

const (
	day  = 24 * time.Hour
	soon = 10 * time.Second // ample for the few bids that follow a creation
)

// rules keep an offer open beyond the test, and let neither a late bid nor a stall extend an auction for long.
func rules(endsIn time.Duration) object {
	rules := object{"payment_window_ms": (4 * day).Milliseconds(), "second_chance": "manual", "outage_grace_ms": 1000}
	if endsIn == soon {
		rules["soft_close_window_ms"], rules["soft_close_extension_ms"] = soon.Milliseconds(), soon.Milliseconds()
		rules["max_extensions"] = 2
	}
	return rules
}

// do sends a write under a key of its own. Every other key is in quotes, which the released version stored.
func (h *history) do(status int, method, path string, body any) outcrytest.Reply {
	h.t.Helper()
	w := write{method: method, path: path, key: fmt.Sprint("write-", len(h.writes)), body: body}
	if len(h.writes)%2 == 0 {
		w.key = strconv.Quote(w.key)
	}
	w.answer = h.WithKey(w.key).Do(method, path, body).Expect(status)
	h.writes = append(h.writes, w)
	return w.answer
}

func (h *history) act(auction, action string, body any) {
	h.t.Helper()
	h.do(http.StatusOK, http.MethodPost, "/v1/auctions/"+auction+"/"+action, body)
}

func (h *history) bid(status int, auction, bidder, field string, amount int) outcrytest.Reply {
	h.t.Helper()
	return h.do(status, http.MethodPost, "/v1/auctions/"+auction+"/bids", object{"bidder_id": bidder, field: amount})
}

func (h *history) create(preset string, endsIn time.Duration, changed ...object) string {
	h.t.Helper()
	rules := rules(endsIn)
	for _, more := range changed {
		maps.Copy(rules, more)
	}
	id := h.do(http.StatusCreated, http.MethodPost, "/v1/auctions", object{
		"title": "Telescope, " + preset, "description": "Signed: Müller, Köln", "seller_id": "sam", "category": preset,
		"external_id": fmt.Sprint("sku-", len(h.auctions)), "metadata": object{"shelf": "7"}, "preset": preset,
		"currency": []string{"USD", "JPY", "KWD"}[len(h.auctions)%3], "ends_at": h.In(endsIn),
		"starting_price": 1000, "reserve_price": 2000, "buy_now_price": 90_000, "rules": rules,
	}).String("id")
	h.auctions = append(h.auctions, id)
	return id
}

// contested is an auction that Ann leads with 5000, over Bob.
func (h *history) contested(preset string, endsIn time.Duration, changed ...object) string {
	h.t.Helper()
	id := h.create(preset, endsIn, changed...)
	h.bid(http.StatusCreated, id, "bob", "amount", 2500)
	h.bid(http.StatusConflict, id, "cem", "amount", 1000)
	field := "amount"
	if preset == "standard" || preset == "proxy" {
		field = "max_amount"
	}
	h.bid(http.StatusCreated, id, "ann", field, 5000)
	return id
}

func (h *history) awaitClose(auctions ...string) {
	h.t.Helper()
	for _, id := range auctions {
		outcrytest.Eventually(h.t, "it has closed", func() bool {
			return h.Get("/v1/auctions/"+id).Value("outcome") != nil
		})
	}
}

func (h *history) auctionsAndOffers() {
	var ending []string
	for _, preset := range []string{"standard", "flash", "fixed", "proxy"} {
		h.open = append(h.open, h.contested(preset, day))
		ending = append(ending, h.contested(preset, soon))
	}
	lapsing, unsold := h.contested("standard", soon, object{"payment_window_ms": 1000}), h.create("standard", soon)
	h.bid(http.StatusCreated, unsold, "cem", "amount", 1000)
	h.act(unsold, "lower-reserve", object{"reserve_price": 1500})
	h.awaitClose(append(ending, lapsing, unsold)...)

	h.offered = ending[0]
	h.act(h.offered, "offer/extend", object{"expires_at": h.In(5 * day)})
	h.act(ending[1], "offer/pay", object{"bidder_id": "ann"})
	h.act(ending[2], "offer/cancel", nil)
	h.act(ending[2], "offer", nil)
	h.act(ending[2], "offer/decline", object{"bidder_id": "bob"})
	outcrytest.Eventually(h.t, "Ann has a strike", func() bool { return h.Get("/v1/bidders/ann").Int("strikes") == 1 })
	h.act(lapsing, "offer", object{"expires_at": h.In(4 * day)})

	h.do(http.StatusCreated, http.MethodPost, "/v1/auctions/"+h.create("standard", day)+"/buy-now",
		object{"bidder_id": "dora", "amount": 90_000})
	h.act(h.contested("standard", day), "withdraw", object{"reason": "damaged in store"})
	h.act(h.contested("standard", day), "pause", nil)
	h.act(h.open[0], "pause", nil)
	h.do(http.StatusOK, http.MethodPatch, "/v1/auctions/"+h.open[0],
		object{"description": "Signed: Müller, Köln. Dented."})
	h.act(h.open[0], "resume", nil)
	h.act(h.open[0], "reschedule", object{"by_ms": 60_000})
}

func (h *history) voidsAndBlocks() {
	slipped := h.contested("standard", day)
	slip := h.bid(http.StatusCreated, slipped, "cem", "max_amount", 9000).Int("sequence")
	h.act(slipped, fmt.Sprintf("bids/%d/void", slip), object{"reason": "a typing slip"})
	h.voided = append(h.voided, slipped)
	for range 3 {
		id := h.contested("standard", day)
		h.bid(http.StatusCreated, id, "mallory", "amount", 7000)
		h.voided = append(h.voided, id)
	}
	outcrytest.Eventually(h.t, "Mallory's bids are listed", func() bool {
		return len(h.Get("/v1/bidders/mallory/auctions").Items()) == 3
	})
	h.do(http.StatusOK, http.MethodPost, "/v1/bidders/mallory/block-and-void", object{"reason": "stolen card"})
	h.bid(http.StatusConflict, slipped, "mallory", "amount", 8000)
	h.do(http.StatusOK, http.MethodPut, "/v1/bidders/cem/block", object{"reason": "under review"})
	h.do(http.StatusOK, http.MethodDelete, "/v1/bidders/cem/block", nil)
}

func (h *history) outage() {
	id := h.contested("standard", soon)
	h.do(http.StatusCreated, http.MethodPost, "/v1/outages",
		object{"started_at": h.In(-2 * time.Second), "ended_at": h.In(soon + time.Second), "reason": "storefront down"})
	h.awaitClose(id)
}

// sale publishes an imported sale, in which Eve has used 60,000 of a limit of 100,000.
func (h *history) sale(endsIn time.Duration) (path string, lots []string) {
	path = "/v1/sales/" + h.do(http.StatusCreated, http.MethodPost, "/v1/sales", object{
		"title": "Spring sale", "seller_id": "house", "currency": "EUR", "time_zone": "Europe/Berlin",
		"first_close_at": h.In(endsIn), "stagger_ms": 100, "require_approval": true, "rules": rules(endsIn),
		"premium": []object{{"from": 0, "basis_points": 2500}, {"from": 50_000, "basis_points": 1000}},
	}).String("id")
	h.sales = append(h.sales, path)
	sheet := "Lot,Title,Starting Price,Linked Lots\n1,Left vase,600,vases\n2,Right vase,600,vases\n"
	for lot := 3; lot <= 12; lot++ {
		sheet += fmt.Sprintf("%d,Chair %[1]d,10,\n", lot)
	}
	h.WithHeader("Content-Type", "text/csv").Post(path+"/import", sheet).Expect(http.StatusOK)
	h.do(http.StatusOK, http.MethodPost, path+"/publish", nil)
	h.do(http.StatusOK, http.MethodPut, path+"/approvals/eve", object{"limit": 100_000})
	outcrytest.Eventually(h.t, "the lots are listed", func() bool { return len(h.Get(path+"/lots").Items()) == 12 })
	for _, lot := range h.Get(path + "/lots").Items() {
		lots = append(lots, lot["id"].(string))
	}
	h.auctions = append(h.auctions, lots[:4]...)
	h.bid(http.StatusCreated, lots[0], "eve", "amount", 60_000)
	h.do(http.StatusOK, http.MethodPut, path+"/approvals/fay", object{})
	h.bid(http.StatusCreated, lots[3], "fay", "amount", 1000)
	refused := h.bid(http.StatusConflict, lots[1], "eve", "amount", 60_000)
	require.Equal(h.t, "OVER_SPENDING_LIMIT", refused.String("code"))
	require.Equal(h.t, "BIDDER_NOT_APPROVED", h.bid(http.StatusConflict, lots[2], "bob", "amount", 1000).String("code"))
	return path, lots
}

func (h *history) salesOpenAndClosed() {
	open, lots := h.sale(day)
	h.lots = lots
	h.do(http.StatusOK, http.MethodPost, open+"/pause", nil)
	h.do(http.StatusOK, http.MethodPost, open+"/resume", nil)

	closed, lots := h.sale(soon)
	h.paidLot, h.dueLot = lots[0], lots[3]
	h.awaitClose(lots...)
	h.do(http.StatusOK, http.MethodPost, closed+"/pay", object{"bidder_id": "eve"})
}

// longStream has more events than one snapshot's era.
func (h *history) longStream() string {
	id := h.Auction(object{"preset": "fixed", "ends_at": h.In(day), "rules": object{
		"increments": []object{{"from": 0, "step": 1}},
	}})
	for batch := range 70 {
		bids := make([]object, 1000)
		for i := range bids {
			n := batch*len(bids) + i
			bids[i] = object{
				"auction_id": id, "bidder_id": fmt.Sprint("long-", n%200), "amount": 1000 + n,
				"idempotency_key": strconv.Itoa(n),
			}
		}
		h.Post("/v1/bids", object{"bids": bids}).Expect(http.StatusOK)
	}
	return id
}
