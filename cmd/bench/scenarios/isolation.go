package scenarios

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/report"
	"outcry/cmd/bench/rig"
	"outcry/cmd/bench/seed"
	"outcry/internal/platform/clock"
	"outcry/internal/sheets/spreadsheet"
)

var isolationScenario = scenario{name: "isolation", run: isolation,
	about: "One caller's large work after another, on a node with the limits of a 512 MiB container. " +
		"Meanwhile others send 1,000 bids a second, 64 auctions close each second, notices are sent and keys are revoked."}

const (
	memoryCap = 512 << 20
	fraudster = "fraudster"
)

func isolation(b *bench) {
	s := b.emptySite()
	defer s.close()
	s.Env = []string{fmt.Sprint("GOMEMLIMIT=", memoryCap/10*6)} // as a node sets it under that cap
	lots, voids, bidders := b.scaled(50_000), b.scaled(20_000), b.scaled(5000)
	sheet := describedLots(lots)

	elsewhere := s.seed(b.spreadPlan())
	s.seed(seed.Plan{Auctions: voids, Bids: 1, Bidders: 15, Leader: fraudster})
	closing := s.seedCloses(time.Minute + time.Duration(b.Scale*float64(5*time.Minute)))
	s.serve("--webhook-allow", "127.0.0.1")
	others := s.bystanders(elsewhere, closing)
	defer others.close()

	sale := s.newSale()
	onSale := func(action string) func() {
		return func() {
			s.call(rig.Request{Method: http.MethodPost, Path: "/v1/sales/" + sale + "/" + action, Body: "{}"})
		}
	}
	others.during("Nothing", func() { b.sleep(b.length() / 2) })
	others.during(fmt.Sprintf("Import of %s lots", report.Count(lots)), func() {
		s.timeImport(importRequest(sale, spreadsheet.CSVType, sheet), "added", lots)
	})
	others.during("Publish", onSale("publish"))
	others.during("Pause", onSale("pause"))
	others.during("Resume", onSale("resume"))
	voiding := others.during(fmt.Sprintf("Void on %s lots", report.Count(voids)), func() {
		path := "/v1/bidders/" + fraudster + "/block-and-void"
		s.call(rig.Request{Method: http.MethodPost, Path: path, Body: `{"reason":"Stolen card"}`})
	})
	voided := s.number(`SELECT count(*) FROM notices WHERE bidder_id = $1 AND type = 'bid_voided'`, fraudster)
	expect(voided == int64(voids), "%d of %d bids were voided", voided, voids)

	others.during(fmt.Sprintf("Close with %s bidders", report.Count(bidders)), func() {
		s.closeCrowded(bidders, others.receiver)
	})
	searchers := b.scaled(1500)
	var searches run
	others.during(fmt.Sprintf("%s searching", report.Count(searchers)), func() {
		d := s.dial(load.Job{Ports: s.Ports(), Connections: searchers, Script: &searcher{}})
		defer d.Close()
		searches = d.send(b.ctx, 2*b.length())[0]
	})
	expect(searches.done > 0, "no search was answered")

	others.report()
	b.report.Text(fmt.Sprintf("%s searches were answered, and %s shed with 503.",
		report.Count(searches.done), report.Count(searches.shed)))
	b.atMost("the void", voiding, 5*time.Second)
}

// describedLots is a sheet in which each lot has its own description of 60 words.
func describedLots(lots int) string {
	words := strings.Fields(`English French mahogany walnut veneered crossbanded moulded cornice above glazed doors
		enclosing adjustable shelves drawers brass handles bracket feet restorations provenance private collection
		exhibited illustrated signed dated stamped maker gilt bronze mounts marble serpentine cabriole legs wear`)
	sheet := spreadsheet.Table{Name: "Lots", Header: []string{
		"lot_number", "title", "description", "category", "low_estimate", "high_estimate", "starting_price",
	}}
	description := make([]string, 60)
	for lot := range lots {
		for i := range description {
			description[i] = words[(lot+i*(1+lot/len(words)))%len(words)]
		}
		description[0] = "No." + strconv.Itoa(lot)
		terms := hotPlan().Terms(lot)
		sheet.Add(spreadsheet.Int(int64(lot+1)), spreadsheet.Text(terms.Title),
			spreadsheet.Text(strings.Join(description, " ")), spreadsheet.Text(terms.Category),
			spreadsheet.Int(1200), spreadsheet.Int(1800), spreadsheet.Int(600))
	}
	var csv strings.Builder
	check(spreadsheet.WriteCSV(&csv, sheet))
	return csv.String()
}

// closeCrowded has an auction close with so many bidders, and 100 endpoints to tell of each. It lets
// the calls run for a while, and then removes the endpoints that it added, with their backlog.
func (s *site) closeCrowded(bidders int, hooks *receiver) {
	var endpoints []string
	for range 99 { // the probes have the last
		endpoints = append(endpoints, s.post("/v1/webhooks", `{"url":"`+hooks.URL+`/crowd","types":["won","lost"]}`, "id"))
	}
	endsAt := time.Now().Add(time.Second + time.Duration(bidders)*time.Millisecond/2)
	auction := s.newAuction(endsAt)
	for first := 0; first < bidders; first += 250 {
		var bids []string
		for n := first; n < min(first+250, bidders); n++ {
			_, amount, _ := hotPlan().Bid(0, n)
			bids = append(bids, fmt.Sprintf(`{"auction_id":%q,"idempotency_key":%q,"bidder_id":%q,"amount":%d}`,
				auction, asideKey, seed.Bidder(n), amount))
		}
		s.call(rig.Request{Method: http.MethodPost, Path: "/v1/bids", Body: `{"bids":[` + strings.Join(bids, ",") + `]}`})
	}
	s.b.sleep(time.Until(endsAt) + 2*s.b.length())
	s.awaitCloses(endsAt)
	s.catchUp()
	told := s.number(`SELECT count(*) FROM notices WHERE auction_id = $1 AND type IN ('won', 'lost')`, auction)
	expect(told == int64(bidders), "%d of %d bidders were told of the close; is the machine busy?", told, bidders)
	s.b.say("the endpoints have had %s of %s calls", report.Count(hooks.others.Load()), report.Count(99*bidders))
	for _, id := range endpoints {
		s.call(rig.Request{Method: http.MethodDelete, Path: "/v1/webhooks/" + id})
	}
}

// newAuction opens one whose deadline nothing moves.
func (s *site) newAuction(endsAt time.Time) string {
	_, price, _ := hotPlan().Bid(0, 0)
	const terms = `{"title":"Probe","seller_id":"bystander","preset":"fixed","starting_price":%d,"ends_at":%q}`
	return s.post("/v1/auctions", fmt.Sprintf(terms, price, endsAt.UTC().Format(time.RFC3339Nano)), "id")
}

// A searcher asks for the largest page of a common word, and again at once whatever the answer.
type searcher struct {
	counts
	sent int
}

func (r *searcher) Request(b []byte, conn int) []byte {
	r.sent++
	word := hotPlan().Terms(r.sent).Category
	return fmt.Appendf(b, "GET /v1/auctions?limit=1000&q=%s HTTP/1.1\r\nHost: localhost\r\n%s\r\n", word, visitor(conn))
}

func (r *searcher) Reply(_, status int, body []byte) bool {
	switch status {
	case http.StatusOK:
		r.done++
	case http.StatusServiceUnavailable:
		r.shed++
	default:
		r.unexpected(status, body)
	}
	return true
}

// repeat does a step at least once, and again after each pause until ctx ends.
func repeat(ctx context.Context, pause time.Duration, step func()) {
	for step(); clock.Sleep(ctx, pause); {
		step()
	}
}
