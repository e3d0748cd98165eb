package scenarios

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/must"
	"outcry/cmd/bench/report"
	"outcry/cmd/bench/rig"
	"outcry/cmd/bench/seed"
	"outcry/internal/sheets/spreadsheet"
)

const (
	memoryCap = 512 << 20
	fraudster = "fraudster"
)

func isolation(b *bench) {
	b.Env = []string{fmt.Sprint("GOMEMLIMIT=", memoryCap/10*6)} // as a node sets it under that cap
	lots, voids, bidders := b.scaled(50_000), b.scaled(20_000), b.scaled(5000)
	sheet := describedLots(lots)

	elsewhere := b.seed(b.spreadPlan())
	b.seed(seed.Plan{Auctions: voids, Bids: 1, Bidders: 15, Leader: fraudster})
	closing := b.seedCloses(time.Minute + time.Duration(b.Scale*float64(5*time.Minute)))
	b.serve("--webhook-allow", "127.0.0.1")
	others := b.bystanders(elsewhere, closing)
	defer others.close()

	sale := b.newSale()
	post := func(path, body string) func() { return func() { b.post(path, body) } }
	others.during("Nothing", func() { b.sleep(b.length() / 2) })
	others.during(fmt.Sprintf("Import of %s lots", report.Count(lots)), func() {
		b.timeImport(importRequest(sale, spreadsheet.CSVType, sheet), "added", lots)
	})
	others.during("Publish", post("/v1/sales/"+sale+"/publish", "{}"))
	others.during("Pause", post("/v1/sales/"+sale+"/pause", "{}"))
	others.during("Resume", post("/v1/sales/"+sale+"/resume", "{}"))
	voiding := others.during(fmt.Sprintf("Void on %s lots", report.Count(voids)),
		post("/v1/bidders/"+fraudster+"/block-and-void", `{"reason":"Stolen card"}`))
	voided := query[int](b, `SELECT count(*) FROM notices WHERE bidder_id = $1 AND type = 'bid_voided'`, fraudster)
	must.Hold(voided == voids, "%d of %d bids were voided", voided, voids)

	others.during(fmt.Sprintf("Close with %s bidders", report.Count(bidders)), func() {
		b.closeCrowded(bidders, others.receiver)
	})
	searchers := b.scaled(1500)
	var searches run
	others.during(fmt.Sprintf("%s searching", report.Count(searchers)), func() {
		d := b.dial(load.Job{Ports: b.Ports, Connections: searchers, Script: searcher()})
		defer d.Close()
		searches = d.send(b.Context, 2*b.length())[0]
	})
	must.Hold(searches.done > 0, "no search was answered")

	others.summarize()
	b.report.Text(fmt.Sprintf("%s searches were answered, and %s shed with 503.",
		report.Count(searches.done), report.Count(searches.shed)))
	b.atMost("the void", voiding, 5*time.Second)
}

// describedLots is a sheet in which each lot has its own description of 60 words.
func describedLots(lots int) string {
	words := strings.Fields(`English French mahogany walnut veneered crossbanded moulded cornice above glazed doors
		enclosing adjustable shelves drawers brass handles bracket feet restorations provenance private collection
		exhibited illustrated signed dated stamped maker gilt bronze mounts marble serpentine cabriole legs wear`)
	const descriptionColumn, columns = 2, 7 // through the starting price
	sheet := lotSheet(lots)
	sheet.Header = sheet.Header[:columns]
	description := make([]string, 60)
	for lot, row := range sheet.Rows {
		for i := range description {
			description[i] = words[(lot+i*(1+lot/len(words)))%len(words)]
		}
		description[0] = "No." + strconv.Itoa(lot)
		row[descriptionColumn] = spreadsheet.Text(strings.Join(description, " "))
		sheet.Rows[lot] = row[:columns]
	}
	return csvOf(sheet)
}

// closeCrowded has an auction close with so many bidders, and 100 endpoints to tell of each. It lets
// the calls run for a while, and then removes the endpoints that it added, with their backlog.
func (b *bench) closeCrowded(bidders int, hooks *receiver) {
	var endpoints []string
	endpoint := `{"url":"` + hooks.URL + `/crowd","types":["won","lost"]}`
	for range 99 { // the probes have the last
		endpoints = append(endpoints, b.create("/v1/webhooks", endpoint).ID)
	}
	endsAt := time.Now().Add(time.Second + time.Duration(bidders)*time.Millisecond/2)
	auction := b.newAuction(endsAt)
	for first := 0; first < bidders; first += 250 {
		var bids []string
		for n := first; n < min(first+250, bidders); n++ {
			bids = append(bids, fmt.Sprintf(`{"auction_id":%q,"idempotency_key":%q,"bidder_id":%q,"amount":%d}`,
				auction, asideKey, seed.Bidder(n), seed.Amount(n)))
		}
		b.post("/v1/bids", `{"bids":[`+strings.Join(bids, ",")+`]}`)
	}
	b.sleep(time.Until(endsAt) + 2*b.length())
	b.awaitCloses(endsAt)
	b.catchUp()
	told := query[int](b, `SELECT count(*) FROM notices WHERE auction_id = $1 AND type IN ('won', 'lost')`, auction)
	must.Hold(told == bidders, "%d of %d bidders were told of the close; is the machine busy?", told, bidders)
	b.say("the endpoints have had %s of %s calls", report.Count(hooks.others.Load()), report.Count(99*bidders))
	for _, id := range endpoints {
		b.call(rig.Request{Method: http.MethodDelete, Path: "/v1/webhooks/" + id})
	}
}

// newAuction opens one whose deadline nothing moves.
func (b *bench) newAuction(endsAt time.Time) string {
	const terms = `{"title":"Probe","seller_id":"bystander","preset":"fixed","starting_price":%d,"ends_at":%q}`
	return b.create("/v1/auctions", fmt.Sprintf(terms, seed.Amount(0), endsAt.UTC().Format(time.RFC3339Nano))).ID
}

// A searcher asks for the largest page of a common word, and again at once whatever the answer.
func searcher() *reader {
	const request = "GET /v1/auctions?limit=1000&q=%s HTTP/1.1\r\nHost: localhost\r\n%s\r\n"
	sent := 0
	return &reader{mayBeShed: true, request: func(b []byte, conn int) []byte {
		sent++
		return fmt.Appendf(b, request, hotPlan().Terms(sent).Category, visitor(conn))
	}}
}
