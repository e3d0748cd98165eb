package projections_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/logtest"
	"outcry/projections"
)

// A world is a history with the projections following it.
type world struct {
	*logtest.History
	*projections.Reader
	t    testing.TB
	stop func()

	random   *rand.Rand
	sales    []uuid.UUID
	auctions []uuid.UUID
}

func newWorld(t testing.TB) *world {
	h := logtest.New(t)
	w := &world{
		History: h,
		Reader:  projections.NewReader(h.Pool, h.Log),
		t:       t,
		random:  rand.New(rand.NewPCG(1, 2)),
		stop:    func() {},
	}
	w.restart()
	return w
}

func (w *world) restart() {
	w.stop()
	_, w.stop = w.Follow(w.Log, projections.NewConsumer(w.Logger))
}

func (w *world) settle() { w.t.Helper(); w.CatchUp(projections.ConsumerName) }

func (w *world) state(id uuid.UUID) *domain.State { return w.Streams[id].Auction }

var (
	bidders    = []string{"ann", "bob", "cy", "di", "ed"}
	sellers    = []string{"north", "south", "west"}
	categories = []string{"", "Clocks", "Maps"}
	because    = domain.Cause{Reason: "a test"}
)

func pick[T any](w *world, from ...T) T { return from[w.random.IntN(len(from))] }

// work takes random steps of every kind, in commits of random sizes.
func (w *world) work(steps int) {
	for range steps {
		switch n := w.random.IntN(100); {
		case n < 6 || len(w.auctions) == 0:
			w.create()
		case n < 62:
			id := w.recent()
			amount := w.state(id).MinNextBid() + domain.Money(w.random.IntN(900)) - 100
			w.tryBid(id, pick(w, amount, amount, 0), amount+300)
		case n < 72:
			w.Pass(pick(w, time.Second, 20*time.Second, 20*time.Second, 45*time.Second, 70*time.Second))
		case n < 73:
			w.Pass(pick(w, time.Minute, time.Hour, 50*time.Hour))
		default:
			w.operate(pick(w, w.recent(), pick(w, w.auctions...)))
		}
		if w.random.IntN(12) == 0 {
			w.Commit()
		}
	}
	w.Commit()
}

func (w *world) recent() uuid.UUID { return pick(w, w.auctions[max(0, len(w.auctions)-4):]...) }

func (w *world) tryBid(id uuid.UUID, amount, maximum domain.Money) {
	if amount > 0 {
		maximum = 0
	}
	if w.state(id).Public() {
		w.Bid(id, pick(w, bidders...), amount, maximum)
	}
}

func (w *world) create() {
	terms := domain.Terms{
		Title:        pick(w, "Walnut clock", "Oak clock", "Map of Perú"),
		SellerID:     pick(w, sellers...),
		Category:     pick(w, categories...),
		Currency:     pick(w, "USD", "EUR"),
		ReservePrice: pick[domain.Money](w, 0, 0, 1500, 9000),
		Preset: pick(w,
			domain.PresetStandard, domain.PresetStandard, domain.PresetFlash, domain.PresetFlash, domain.PresetProxy),
		Metadata:   []byte(`{"z":1.50,"a":"é"}`),
		ExternalID: fmt.Sprint("x", len(w.auctions)),
	}
	if len(w.auctions)%3 == 0 {
		terms.Quantity, terms.Tax = 3, &domain.Tax{HammerBasisPoints: 700, PremiumBasisPoints: 1900}
		terms.Premium, terms.Commission = []domain.Tier{{BasisPoints: 2500}}, []domain.Tier{{BasisPoints: 1250}}
	}
	lasts := time.Duration(30+w.random.IntN(150)) * time.Second
	if w.random.IntN(2) == 0 {
		terms.Lot = domain.Lot{
			SaleID:       w.sale(),
			Number:       fmt.Sprint(w.random.IntN(30), pick(w, "", "A")),
			LowEstimate:  1200,
			HighEstimate: 2000,
			ConsignorID:  []string{"", "hall", "manor", "manor"}[len(w.auctions)%4],
		}
		lasts = pick(w, lasts, lasts, 0)
	}
	id := w.Create(terms, lasts)
	if w.auctions = append(w.auctions, id); terms.InSale() {
		w.Append(terms.Lot.SaleID, &domain.LotsChanged{Added: []uuid.UUID{id}})
	}
}

func (w *world) sale() uuid.UUID {
	if len(w.sales) < 3 {
		id := eventlog.NewID()
		w.Append(id, &domain.SaleCreated{SaleTerms: domain.SaleTerms{Title: "A sale", SellerID: sellers[len(w.sales)]}})
		if w.sales = append(w.sales, id); len(w.sales) > 1 {
			w.Append(id, &domain.SalePublished{})
		}
	}
	return pick(w, w.sales...)
}

// operate tries an operator's command, which the auction's state may well refuse.
func (w *world) operate(id uuid.UUID) {
	a, bidder := w.state(id), pick(w, bidders...)
	if party, _ := a.Party(); party != "" {
		bidder = party
	}
	commands := []domain.Command{
		domain.Pay{BidderID: bidder}, domain.Decline{BidderID: bidder}, domain.CancelOffer{}, domain.MakeOffer{},
		domain.MakeOffer{},
		domain.MakeOffer{BidderID: bidder}, domain.MarkUnsold{}, domain.RemoveStrike{},
	}
	if a.Outcome != nil && w.random.IntN(4) == 0 {
		correct := func(amends domain.Amends) domain.Command { return domain.Correct{Amends: amends, Cause: because} }
		commands = []domain.Command{
			correct(domain.Amends{VoidBidderID: pick(w, bidders...)}), correct(domain.Amends{VoidBidderID: bidder}),
			correct(domain.Amends{VoidSequences: []int64{1 + w.random.Int64N(a.Sequence)}}),
			correct(domain.Amends{Price: pick[domain.Money](w, 1100, 2500)}),
			correct(domain.Amends{BuyerID: pick(w, bidders...)}),
			domain.ReversePayment{Cause: because}, domain.CancelSale{Cause: because},
			domain.InheritRates{Rates: domain.Rates{Commission: []domain.Tier{{BasisPoints: 500}}}},
			domain.ExemptFromTax{BidderID: bidder},
		}
	}
	if a.Offer != nil && a.Offer.Kind == domain.OfferRunnerUp { // which is rare
		commands = append(commands, slices.Repeat([]domain.Command{domain.Pay{BidderID: bidder}}, 8)...)
	}
	if a.Status.Open() {
		commands = []domain.Command{
			domain.Void{BidderID: bidder, Cause: because},
			domain.Void{BidSequence: 1 + w.random.Int64N(a.Sequence), Cause: because},
			domain.Void{BidderID: a.Lead.BidderID, Cause: because},
			pick[domain.Command](w, domain.Pause{}, domain.Withdraw{}),
			domain.Resume{}, domain.Resume{}, domain.Reschedule{By: 90_000}, domain.LowerReserve{ReservePrice: 1200},
			domain.Publish{StartsAt: w.Now.Add(time.Second), EndsAt: w.Now.Add(time.Minute)},
			domain.Amend{Patch: domain.Patch{Category: new(pick(w, categories...)), Description: new("Restored")}},
		}
	}
	_ = w.Try(id, pick(w, commands...))
}

func (w *world) requireEqualsReplay() {
	w.t.Helper()
	w.settle()
	for _, id := range w.auctions {
		require.Empty(w.t, must(w.Compare(w.t.Context(), w.state(id))))
	}
}

// dump returns every row of every projection, as text.
func (w *world) dump() map[string][]string {
	dump := map[string][]string{}
	for _, table := range projections.Tables {
		dump[table] = w.column(`SELECT t::text FROM ` + table + ` t ORDER BY 1`)
	}
	return dump
}

func (w *world) column(sql string, args ...any) []string {
	w.t.Helper()
	rows, _ := w.Pool.Query(w.t.Context(), sql, args...)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(w.t, err)
	return values
}

func (w *world) rebuild() projections.Progress {
	w.t.Helper()
	done, err := projections.Rebuild(w.Context(), w.OtherLog(), w.Logger, func(projections.Progress) {})
	require.NoError(w.t, err)
	return done
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
