package sales_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
	"outcry/projections"
	"outcry/projections/notices"
	"outcry/projections/results"
)

var (
	bidders    = []string{"ann", "bob", "cy", "dee"} // dee never bids, and can get a lot only by a correction
	consignors = []string{"carl", "cora", ""}
)

// A market is a sale to which random things happen.
type market struct {
	apitest.Sale
	t    *testing.T
	rng  *rand.Rand
	lots []string
	rate int // of the premium, which can only fall
}

func TestEveryAccountAgreesWithTheEvents(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	succeeded := map[string]int{}
	var markets []*market
	for seed, terms := range []object{
		{"currency": "EUR", "rules": object{"second_chance": "manual"}},
		{"currency": "JPY", "rules": object{"second_chance": "automatic"}},
		{"currency": "KWD", "preset": "proxy"},
		{"currency": "USD", "format": "sealed", "rules": object{"second_chance": "off"}},
	} {
		m := openMarket(t, s, uint64(seed), terms)
		moves := m.moves()
		for range 30 {
			m.Bidder(bidders[m.rng.IntN(3)]).Bid(m.anyLot(), m.anyBid(terms["format"] == "sealed"))
		}
		m.check()
		for round, wait := range []time.Duration{2 * time.Hour, 5 * 24 * time.Hour, 5 * 24 * time.Hour} {
			s.Advance(wait)
			for i := range (1 + 2*round) * len(moves) { // few at first, so that some winners are left to lapse
				move := moves[m.rng.IntN(len(moves))]
				reply := move.make()
				require.Less(t, reply.Status, 500, move.name)
				if reply.Status == http.StatusOK {
					succeeded[move.name]++
				}
				if (i+1)%len(moves) == 0 {
					m.check()
				}
			}
		}
		markets = append(markets, m)
	}
	for _, move := range markets[0].moves() {
		require.Positive(t, succeeded[move.name], move.name)
	}
	_, err := projections.Rebuild(t.Context(), s.Log, slog.Default(), func(projections.Progress) {})
	require.NoError(t, err)
	for _, m := range markets {
		m.check()
	}
}

func tiers(first, second int) []object {
	return []object{{"from": 0, "basis_points": first}, {"from": 5000, "basis_points": second}}
}

func openMarket(t *testing.T, s *outcrytest.Server, seed uint64, terms object) *market {
	terms["premium"], terms["commission"] = tiers(2550, 1275), tiers(1333, 777)
	terms["tax"] = object{"hammer_basis_points": 550, "premium_basis_points": 1900}
	m := &market{Sale: apitest.DraftSale(s, terms), t: t, rng: rand.New(rand.NewPCG(seed, 1)), rate: 2550}
	var lots []object
	for i := range 8 {
		lot := object{"lot_number": fmt.Sprint(i + 1), "title": "Clock", "starting_price": 1000}
		if lot["quantity"] = []int{1, 3, 1, 99_999_989}[i%4]; i%3 != 2 {
			lot["consignor_id"] = consignors[i%3]
		}
		if i == 5 {
			lot["premium"], lot["commission"], lot["reserve_price"] = tiers(999, 1), tiers(5000, 10_000), 2500
		}
		lots = append(lots, lot)
	}
	added := s.Post(m.Path+"/lots", object{"lots": lots}).Expect(201)
	for i := range lots {
		m.lots = append(m.lots, added.String(fmt.Sprintf("items.%d.id", i)))
	}
	s.Post(m.Path+"/publish", nil).Expect(200)
	return m
}

func (m *market) anyLot() string    { return m.lots[m.rng.IntN(len(m.lots))] }
func (m *market) anyBidder() string { return bidders[m.rng.IntN(len(bidders))] }

func (m *market) anyBid(sealed bool) object {
	if sealed {
		return object{"amount": 1000 + m.rng.IntN(3000)}
	}
	return object{"max_amount": 1000 + m.rng.IntN(3000)}
}

type move struct {
	name string
	make func() outcrytest.Reply
}

// rare are the moves that suit few lots, and so look for one.
var rare = map[string]func(*book) bool{
	"decline": func(b *book) bool { return b.offeredTo != "" },
	"give up": func(b *book) bool { return b.late && b.buyer != "" },
	"reverse": func(b *book) bool { return b.paid != nil },
}

func (m *market) moves() []move {
	onLot := func(name, verb string, body func(party string) object) move {
		return move{name, func() outcrytest.Reply {
			lot := m.anyLot()
			b := m.bookOf(lot)
			for tries := 0; tries < len(m.lots) && rare[name] != nil && !rare[name](b); tries++ {
				lot = m.anyLot()
				b = m.bookOf(lot)
			}
			fields := body(cmp.Or(b.buyer, b.offeredTo, "ann"))
			fields["reason"] = "a slip"
			return m.Post("/v1/auctions/"+lot+"/"+verb, fields)
		}}
	}
	plain := func(string) object { return object{} }
	asParty := func(party string) object { return object{"bidder_id": party} }
	return []move{
		onLot("pay", "offer/pay", asParty), onLot("pay", "offer/pay", asParty), onLot("pay", "offer/pay", asParty),
		onLot("decline", "offer/decline", asParty),
		onLot("offer", "offer", func(string) object { return object{"bidder_id": m.anyBidder()} }),
		onLot("cancel offer", "offer/cancel", plain),
		onLot("give up", "mark-unsold", plain),
		onLot("cancel", "cancel-sale", plain),
		onLot("reverse", "payment/reverse", plain),
		onLot("void", "correct", func(string) object { return object{"void_bidder_id": m.anyBidder()} }),
		onLot("reprice", "correct", func(string) object { return object{"price": 500 + m.rng.IntN(2500)} }),
		onLot("reassign", "correct", func(string) object { return object{"buyer_id": m.anyBidder(), "price": 1777} }),
		{"pay invoice", func() outcrytest.Reply {
			bidder := m.anyBidder()
			due := read[results.Invoice](m.Client, m.Path+"/invoices/"+bidder).Due
			reply := m.Post(m.Path+"/pay", object{"bidder_id": bidder, "total": due})
			require.Equal(m.t, due > 0, reply.Status == http.StatusOK, "%s", reply.Body)
			return reply
		}},
		{"lower rates", func() outcrytest.Reply {
			m.rate -= 17
			rates := object{"premium": tiers(m.rate, 1275), "commission": tiers(m.rate, 7)}
			return m.Do(http.MethodPatch, m.Path, rates)
		}},
		{"exempt", func() outcrytest.Reply {
			return m.Do(http.MethodPut, m.Path+"/approvals/"+bidders[1+m.rng.IntN(3)], object{"tax_exempt": true})
		}},
	}
}

func read[T any](c outcrytest.Client, path string) (value T) {
	c.Get(path).Expect(200).Decode(&value)
	return value
}

func (m *market) bookOf(lot string) *book {
	records, err := m.Log.Read(m.t.Context(), uuid.MustParse(lot), eventlog.Page{Limit: 1000})
	require.NoError(m.t, err)
	b := new(book)
	for _, r := range records {
		b.enter(r.Event)
	}
	return b
}

// An account adds up the books that have a buyer, and some refunds.
type account struct {
	figures
	due, owedBack, commission, paidHammer, payout, pending int64
}

func accountOf(books []*book, counts func(*book) bool) (a account) {
	for _, b := range books {
		if b.buyer == "" || !counts(b) {
			continue
		}
		f, commission := b.charges(), b.commission()
		if a.figures, a.commission = a.plus(f), a.commission+commission; b.paid != nil {
			a.paidHammer, a.payout = a.paidHammer+f.hammer, a.payout+f.hammer-commission
		} else {
			a.due, a.pending = a.due+f.total, a.pending+f.hammer-commission
		}
	}
	return a
}

func (m *market) same(what string, want []int64, got ...domain.Money) {
	m.t.Helper()
	require.Equal(m.t, fmt.Sprint(want), fmt.Sprintf("%d", got), what)
}

func (m *market) sameSums(what string, a account, s results.Sums) {
	m.t.Helper()
	m.same(what, []int64{a.hammer, a.premium, a.tax, a.total, a.due, a.commission, a.payout, a.pending},
		s.Hammer, s.Premium, s.Tax, s.Total, s.Due, s.Commission, s.Payout, s.PendingPayout)
}

func (m *market) party(by, id string) results.Party {
	parties := read[wire.SaleResults[results.Party]](m.Client, m.Path+"/results?by="+by).Items
	if i := slices.IndexFunc(parties, func(p results.Party) bool { return p.ID == id }); i >= 0 {
		return parties[i]
	}
	return results.Party{}
}

// check reads the invoices first, since they must be right without a wait for the projections.
func (m *market) check() {
	books := make([]*book, len(m.lots))
	for i, lot := range m.lots {
		books[i] = m.bookOf(lot)
	}
	m.checkInvoices(books)
	m.checkPayouts(books)
	byLot := read[wire.SaleResults[results.Lot]](m.Client, m.Path+"/results")
	m.sameSums("grand total", accountOf(books, func(*book) bool { return true }), *byLot.Totals)
	for i, lot := range byLot.Items {
		require.Equal(m.t, books[i].buyer, lot.BuyerID)
		require.Equal(m.t, books[i].paid != nil, lot.Status == results.Paid)
		require.Equal(m.t, books[i].offeredTo != "", lot.Status == results.Offered)
		require.True(m.t, !books[i].cancelled || lot.Status == results.Cancelled)
	}
	m.CatchUp()
	m.checkNotices(books)
	type line struct{ Hammer, Premium, Tax, Total, Commission domain.Money }
	var got struct{ Items []line }
	reply := m.Get("/v1/analytics/results?sale_id=" + strings.TrimPrefix(m.Path, "/v1/sales/")).Expect(200)
	require.NoError(m.t, json.Unmarshal(reply.Body, &got))
	a, l := accountOf(books, func(b *book) bool { return !b.late }), got.Items[0]
	m.same("analytics", []int64{a.hammer, a.premium, a.tax, a.total, a.commission},
		l.Hammer, l.Premium, l.Tax, l.Total, l.Commission)
}

func (m *market) checkInvoices(books []*book) {
	all := read[wire.Page[results.Invoice]](m.Client, m.Path+"/invoices").Items
	for _, bidder := range bidders {
		a := accountOf(books, func(b *book) bool { return b.buyer == bidder })
		for _, b := range books {
			a.owedBack += b.refunds[bidder]
		}
		v := read[results.Invoice](m.Bidder(bidder), m.Path+"/invoices/"+bidder)
		m.same("invoice of "+bidder, []int64{a.hammer, a.premium, a.tax, a.total, a.total - a.due, a.due, a.owedBack},
			v.Hammer, v.Premium, v.Tax, v.Total, v.Paid, v.Due, v.OwedBack)
		if len(v.Items)+len(v.Offers)+len(v.Refunds) > 0 {
			require.Equal(m.t, v, all[0])
			all = all[1:]
		}
		party := m.party("buyer", bidder)
		m.sameSums("results of "+bidder, a, party.Sums)
		require.Equal(m.t, v.OwedBack, party.OwedBack)
	}
	require.Empty(m.t, all)
}

func (m *market) checkPayouts(books []*book) {
	all := read[wire.Page[results.Payout]](m.Client, m.Path+"/payouts").Items
	for i, consignor := range consignors {
		a := accountOf(books, func(b *book) bool { return b.terms.Lot.ConsignorID == consignor })
		id := cmp.Or(consignor, "house")
		p := read[results.Payout](m.Client, m.Path+"/payouts/"+id)
		m.same("payout of "+id, []int64{a.paidHammer, a.paidHammer - a.payout, a.payout, a.pending},
			p.Hammer, p.Commission, p.Payout, p.Pending)
		require.Equal(m.t, p, all[i])
		m.sameSums("results of "+id, a, m.party("consignor", id).Sums)
	}
}

// checkNotices holds that the charges which a bidder heard of last are those that stand, and that they heard of
// every refund.
func (m *market) checkNotices(books []*book) {
	for _, bidder := range bidders {
		inbox := read[wire.Page[notices.Message]](m.Client, "/v1/bidders/"+bidder+"/notices?limit=1000").Items
		for i, b := range books {
			var last domain.Charges
			var refunded domain.Money
			for _, n := range inbox {
				if n.AuctionID.String() == m.lots[i] {
					last, refunded = cmp.Or(last, n.Data.Charges), refunded+n.Data.OwedBack
				}
			}
			m.same("refunds told to "+bidder, []int64{b.everRefunded[bidder]}, refunded)
			if f := b.charges(); bidder == b.buyer || bidder == b.offeredTo {
				m.same("charges told to "+bidder, []int64{f.hammer, f.premium, f.tax, f.total},
					last.Hammer, last.Premium, last.Tax, last.Total)
			}
		}
	}
}
