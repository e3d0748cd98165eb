package projections_test

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/logtest"
	"outcry/projections"
	"outcry/projections/results"
)

// summaries returns the figures that are not 0, by "key currency" and name, read in small pages.
func (w *world) summaries(q projections.SummaryQuery) map[string]map[string]int64 {
	lines := map[string]map[string]int64{}
	for q.Limit = 3; ; {
		page := must(w.Summaries(w.t.Context(), q))
		for _, line := range page {
			for _, count := range line.Counts.Figures() {
				add(lines, line.Key+" "+line.Currency, count.Name, *count.Value)
			}
			for _, amount := range line.Amounts.Figures() {
				add(lines, line.Key+" "+line.Currency, amount.Name, amount.Value.Int64())
			}
			q.After = line.Place()
		}
		if len(page) < q.Limit {
			return lines
		}
	}
}

func add(lines map[string]map[string]int64, key, name string, n int64) {
	if n == 0 {
		return
	}
	if lines[key] == nil {
		lines[key] = map[string]int64{}
	}
	lines[key][name] += n
}

// recount works an auction's figures out from its events, keeping every bid, as the projection cannot. The lot's own
// state says how it has fared and what is owed.
func recount(a *domain.State, records []eventlog.Record) (figures map[string]int64, ended domain.Instant) {
	figures, ended = map[string]int64{"lots": 1}, a.EndsAt
	standing, late, lastOffer := map[int64]string{}, map[int64]bool{}, map[domain.OfferKind]string{}
	var replay domain.Auction
	var added domain.Instant
	var atClose domain.Money
	for _, r := range records {
		switch e := r.Event.(type) {
		case *domain.BidPlaced:
			scheduled := replay.EndsAt - added
			standing[r.Sequence], late[r.Sequence] = e.BidderID, scheduled.Sub(r.Time) <= time.Minute
			if r.Time < scheduled {
				atClose = 0
			} else if atClose == 0 {
				atClose = max(replay.Lead.Price, a.Terms.StartingPrice)
			}
		case *domain.BidVoided:
			for _, sequence := range e.BidSequences {
				delete(standing, sequence)
			}
			atClose = min(atClose, max(e.Lead.Price, a.Terms.StartingPrice))
		case *domain.AuctionExtended:
			added += e.EndsAt - e.From
		case *domain.AuctionWithdrawn, *domain.AuctionClosed:
			ended = r.Time
		case *domain.OfferMade:
			lastOffer[e.Kind] = "made"
		case *domain.OfferExpired, *domain.OfferCancelled, *domain.OfferDeclined:
			lastOffer[replay.Offer.Kind] = "missed"
		case *domain.OfferPaid:
			lastOffer[e.Kind] = "made"
		}
		replay.Evolve(r.Event, r.Time)
	}
	fate, _, price := results.Fate(&a.Auction)
	if fate == results.Paid || fate == results.AwaitingPayment {
		figures["awaiting_payment"], fate = one(fate == results.AwaitingPayment), results.Sold
	}
	if figures[string(fate)] = 1; a.Outcome == nil || fate == results.Cancelled {
		return figures, ended
	}
	people := map[string]bool{}
	for sequence, bidder := range standing {
		people[bidder] = true
		figures["bids"]++
		figures["last_minute_bids"] += one(late[sequence])
	}
	figures["bidders"], figures["extended"] = int64(len(people)), one(added > 0)
	if paid := a.Settlement; paid != nil {
		figures["winners_paid"] = one(paid.Kind == domain.OfferWinner && a.Terms.Rules.PaymentWindow > 0)
		figures["second_chances_paid"] = one(paid.Kind == domain.OfferRunnerUp)
	}
	winnerMissed := lastOffer[domain.OfferWinner] == "missed" && people[a.Outcome.WinnerID]
	figures["winners_asked"] = max(figures["winners_paid"], one(winnerMissed))
	figures["second_chances"] = max(figures["second_chances_paid"], one(lastOffer[domain.OfferRunnerUp] == "missed"))
	if fate != results.Sold {
		return figures, ended
	}
	charges, units := a.Charges(), a.Terms.Units()
	figures["hammer"], figures["commission"] = int64(price)*units, int64(a.CommissionAt(price))
	figures["premium"], figures["tax"] = int64(charges.Premium), int64(charges.Tax)
	figures["total"] = figures["hammer"] + figures["premium"] + figures["tax"]
	if atClose > 0 && price > atClose {
		figures["extension_gain"] = int64(price-atClose) * units
	}
	if a.Terms.InSale() {
		figures["estimated_hammer"] = figures["hammer"]
		figures["low_estimate"], figures["high_estimate"] = 1200*units, 2000*units
		figures["below_estimate"], figures["above_estimate"] = one(price < 1200), one(price > 2000)
		figures["within_estimate"] = one(price >= 1200 && price <= 2000)
	}
	return figures, ended
}

func one(counts bool) int64 { return map[bool]int64{true: 1}[counts] }

func TestTotalsReconcileWithTheEvents(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for range 8 {
		w.work(1000)
		w.settle()
		w.restart() // so that the rows are read back
	}
	week := logtest.Start.Add(-12 * time.Hour)
	in := func(zone string) projections.Calendar {
		return projections.Calendar{Zone: must(time.LoadLocation(zone))}
	}
	nepal := in("Asia/Kathmandu")
	selections := []projections.Selection{
		{}, {SellerID: "north"}, {Category: "Maps"}, {SaleID: w.sales[0]}, {SellerID: "west", Category: "Clocks"},
		{From: week.Add(7 * 24 * time.Hour), Until: week.Add(21 * 24 * time.Hour)},
		{Currency: "EUR"}, {Currency: "USD", SellerID: "west"}, {Calendar: in("America/St_Johns")},
		{Calendar: in("Australia/Lord_Howe"), SellerID: "south"},
		{Calendar: nepal, From: nepal.StartOfDate(week.Add(7 * 24 * time.Hour)), Category: "Maps"},
	}
	reached := map[string]bool{}
	for _, of := range selections {
		for _, by := range []projections.Grouping{
			"total", "sale", "seller", "consignor", "buyer", "category", "day", "month",
		} {
			want := map[string]map[string]int64{}
			for _, id := range w.auctions {
				a := w.state(id)
				figures, ended := recount(a, w.Records[id])
				apart := by == "sale" && !a.Terms.InSale() || by == "buyer" && figures["sold"] == 0
				if !a.Public() || apart || !selects(of, a.Terms, ended) {
					continue
				}
				buyerID, _ := a.Buyer()
				local := ended.Time().In(cmp.Or(of.Zone, time.UTC))
				key := map[projections.Grouping]string{
					"sale": a.Terms.Lot.SaleID.String(), "seller": a.Terms.SellerID, "category": a.Terms.Category,
					"consignor": cmp.Or(a.Terms.Lot.ConsignorID, a.Terms.SellerID), "buyer": buyerID,
					"day": local.Format(time.DateOnly), "month": local.Format("2006-01") + "-01",
				}[by]
				for name, n := range figures {
					add(want, key+" "+a.Terms.Currency, name, n)
					reached[name] = reached[name] || n > 0
				}
			}
			require.Equal(t, want, w.summaries(projections.SummaryQuery{Selection: of, By: by}), "%+v by %s", of, by)
		}
		w.requireActivity(of)
	}
	for _, count := range new(projections.Counts).Figures() {
		require.True(t, reached[count.Name], "the workload gives some %s", count.Name)
	}
	for _, amount := range new(projections.Amounts[int64]).Figures() {
		require.True(t, reached[amount.Name], "the workload gives some %s", amount.Name)
	}
	const sums = `SELECT concat_ws(' ', sum(hammer), sum(premium), sum(tax), sum(total), sum(commission), `
	require.Equal(t, w.column(sums+`sum(lots), sum(cancelled)) FROM analytics.results`),
		w.column(sums+`count(*), count(*) FILTER (WHERE result = 'cancelled')) FROM analytics.auctions`))
	w.requireEqualsReplay()
	require.Equal(t, w.column(`SELECT sum(CASE code WHEN 'ACCEPTED' THEN bids WHEN 'VOIDED' THEN -bids END)::text
		FROM analytics.bids`),
		w.column(`SELECT sum(bids)::text FROM analytics.auctions`))
}

func selects(of projections.Selection, t *domain.Terms, at domain.Instant) bool {
	return (of.SellerID == "" || of.SellerID == t.SellerID) && (of.Category == "" || of.Category == t.Category) &&
		(of.Currency == "" || of.Currency == t.Currency) &&
		(of.SaleID == uuid.Nil || of.SaleID == t.Lot.SaleID) && at >= of.From && (of.Until == 0 || at < of.Until)
}

func (w *world) requireActivity(of projections.Selection) {
	startOf := func(interval projections.Interval, t time.Time) string {
		t = t.In(cmp.Or(of.Zone, time.UTC))
		year, month, day := t.Date()
		return domain.InstantOf(map[projections.Interval]time.Time{
			"minute": t.Truncate(time.Minute),
			"hour":   t.Truncate(time.Minute).Add(-time.Duration(t.Minute()) * time.Minute),
			"day":    time.Date(year, month, day, 0, 0, 0, 0, t.Location()),
		}[interval]).String()
	}
	for _, interval := range []projections.Interval{"minute", "hour", "day"} {
		want, got, refusals := map[string]map[string]int64{}, map[string]map[string]int64{}, map[domain.Code]int64{}
		for _, id := range w.auctions {
			var replay domain.Auction
			for _, r := range w.Records[id] {
				if replay.Evolve(r.Event, r.Time); !selects(of, replay.Terms, r.Time) {
					continue
				}
				switch start := startOf(interval, r.Time.Time()); e := r.Event.(type) {
				case *domain.BidPlaced:
					add(want, start, "accepted", 1)
				case *domain.BidRejected:
					add(want, start, "refused", 1)
					refusals[e.Code]++
				case *domain.BidVoided:
					add(want, start, "voided", int64(len(e.BidSequences)))
				}
			}
		}
		for q, more := (projections.ActivityQuery{Selection: of, Interval: interval, Limit: 25}), true; more; {
			page := must(w.Activity(w.t.Context(), q))
			for _, period := range page {
				add(got, period.Start.String(), "accepted", period.Accepted)
				add(got, period.Start.String(), "refused", period.Refused)
				add(got, period.Start.String(), "voided", period.Voided)
				q.After = period.Start
			}
			more = len(page) == q.Limit
		}
		require.Equal(w.t, want, got, "%+v by the %s", of, interval)
		lines := must(w.Refusals(w.t.Context(), of))
		require.Len(w.t, lines, len(refusals))
		for _, line := range lines {
			require.Equal(w.t, refusals[line.Code], line.Bids)
		}
	}
}

func TestAWorkedExampleOfTheRates(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	fought := w.Create(domain.Terms{Lot: domain.Lot{LowEstimate: 2000, HighEstimate: 3000}}, time.Hour)
	w.Create(domain.Terms{}, time.Hour)
	w.Do(w.Create(domain.Terms{}, time.Hour), domain.Withdraw{})
	w.Bid(fought, "ann", 1000, 0)
	w.Pass(59*time.Minute + 30*time.Second)
	w.Bid(fought, "bob", 2000, 0) // in time without the extension that it causes
	w.Pass(time.Minute)
	w.Bid(fought, "ann", 3000, 0)
	w.Bid(fought, "cy", 4000, 0)
	w.Do(fought, domain.Void{BidderID: "cy", Cause: because})
	w.Bid(fought, "bob", 5000, 0)
	w.Pass(time.Hour)
	w.Do(fought, domain.Pay{BidderID: "bob"})
	w.settle()

	total := must(w.Summaries(t.Context(), projections.SummaryQuery{Limit: 9}))[0]
	require.Equal(t, "3000", total.ExtensionGain.String())
	require.Equal(t, projections.Rates{
		SellThrough: new(0.5), HammerToEstimate: new(2.0), BidsPerLot: new(2.0), BiddersPerLot: new(1.0),
		LastMinuteShare: new(0.75), PaymentRate: new(1.0),
	}, total.Rates)
}

func TestATotalCanExceedAnInt64(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Bid(w.Create(domain.Terms{Preset: domain.PresetFixed}, time.Hour), "ann", 1000, 0)
	w.Pass(time.Hour)
	w.settle()
	w.Exec(`UPDATE result_totals SET hammer = 9223000000000000000`)
	w.Bid(w.Create(domain.Terms{Preset: domain.PresetFixed}, time.Hour), "ann", domain.MaxMoney, 0)
	w.Pass(time.Hour)
	w.settle()
	require.Equal(t, "9224000000000000000",
		must(w.Summaries(t.Context(), projections.SummaryQuery{Limit: 9}))[0].Hammer.String())
}

func TestAnEstimateTimesAQuantityCanExceedAnInt64(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	terms := domain.Terms{Preset: domain.PresetFixed, Quantity: domain.MaxQuantity}
	terms.Lot.LowEstimate = domain.MaxMoney
	w.Bid(w.Create(terms, time.Hour), "ann", 1000, 0)
	w.Pass(time.Hour)
	w.settle()
	total := must(w.Summaries(t.Context(), projections.SummaryQuery{Limit: 9}))[0]
	require.Equal(t, "1000000000000", total.Hammer.String())
	require.Equal(t, "1000000000000000000000000", total.LowEstimate.String())
}

// readEbay reads real auctions from Jank and Shmueli's Modeling Online Auctions. Their
// licence is unsettled, so they are kept beside the repository.
func readEbay(t *testing.T, name string) [][]string {
	file, err := os.Open("../../shared/ebay/" + name)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the real bid histories are not beside the repository")
	}
	defer must(file, err).Close()
	return must(csv.NewReader(file).ReadAll())[1:]
}

// The expected sums come from the files' own columns, with no auction rule applied.
func TestRealEbayHistoriesSumUpToTheirRecordedPrices(t *testing.T) {
	t.Parallel()
	auctions, bids := readEbay(t, "auctions.csv"), readEbay(t, "bids.csv")
	number := func(text string) int64 { return must(strconv.ParseInt(text, 10, 64)) }
	rules := must(domain.PresetProxy.Rules(domain.Overrides{}))
	rules.Increments = nil
	for _, band := range [][2]domain.Money{
		{0, 5}, {100, 25}, {500, 50}, {2500, 100}, {10_000, 250}, {25_000, 500}, {50_000, 1000}, {100_000, 2500},
		{250_000, 5000}, {500_000, 10_000},
	} {
		rules.Increments = append(rules.Increments, domain.Band{From: band[0], Step: band[1]})
	}

	w := newWorld(t)
	ids, byItem, byDay := map[string]uuid.UUID{}, map[string]map[string]int64{}, map[string]int64{}
	for _, row := range auctions {
		if item, days, start, closing, explained := row[1], row[2], row[3], row[4], row[5]; explained == "1" {
			terms := domain.Terms{
				Category:      item,
				StartingPrice: domain.Money(number(start)),
				Preset:        domain.PresetProxy,
				Rules:         rules,
			}
			ids[row[0]] = w.Create(terms, time.Duration(number(days))*24*time.Hour)
			add(byItem, item+" USD", "sold", 1)
			add(byItem, item+" USD", "hammer", number(closing))
		}
	}
	require.Len(t, ids, 299)
	slices.SortStableFunc(bids, func(a, b []string) int { return int(number(a[3]) - number(b[3])) })
	for _, row := range bids {
		if id, explained := ids[row[0]]; explained {
			w.Now = logtest.Start.Add(time.Duration(number(row[3])) * time.Millisecond)
			w.Bid(id, row[1], 0, domain.Money(number(row[2])))
			byDay[w.Now.Time().Format(time.DateOnly)]++
		}
	}
	w.Pass(24 * time.Hour)
	w.settle()

	got := w.summaries(projections.SummaryQuery{By: projections.ByCategory})
	require.Len(t, got, len(byItem))
	for item, want := range byItem {
		require.Equal(t, want, map[string]int64{"sold": got[item]["sold"], "hammer": got[item]["hammer"]}, item)
	}
	days := must(w.Activity(t.Context(), projections.ActivityQuery{Limit: 99}))
	require.Len(t, days, len(byDay))
	for _, day := range days {
		require.Equal(t, byDay[day.Start.Time().Format(time.DateOnly)], day.Accepted+day.Refused)
	}
}
