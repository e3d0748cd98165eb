package scenarios

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/must"
	"outcry/cmd/bench/rig"
	"outcry/internal/sheets/spreadsheet"
)

func invoices(b *bench) {
	const lotsEach, hammer, total = 50, 1100, 1430 // with a premium of 25%, and tax of 20% on that
	b.serve()
	buyers := b.scaled(1000)
	sale := b.soldOut(buyers*lotsEach, buyers)

	invoice := sale + "/invoices/buyer-0"
	reply := b.call(rig.Request{Path: invoice})
	sums := reply[strings.LastIndex(string(reply), `"hammer":`):] // the items' figures come first
	must.Hold(load.Number(sums, `"hammer":`) == lotsEach*hammer && load.Number(sums, `"due":`) == lotsEach*total,
		"the invoice has %s", sums)
	b.timeReads(nil, 100*time.Millisecond, invoice)
	b.timeReads(nil, 5*time.Second, sale+"/invoices", sale+"/invoices?format=csv")
}

// soldOut returns the path of a sale that has closed with two bids on each lot, won in turn by the buyers.
func (b *bench) soldOut(lots, buyers int) string {
	defer b.timed("selling the lots")()
	began := time.Now()
	sale := b.create("/v1/sales", `{"title":"Spring sale","seller_id":"house","currency":"USD","time_zone":"UTC",`+
		`"premium":[{"from":0,"basis_points":2500}],"tax":{"premium_basis_points":2000},`+
		`"preset":"fixed","stagger_ms":0,"first_close_at":"`+inDays(1)+`"}`).ID
	sheet := lotSheet(lots)
	for _, row := range sheet.Rows {
		row[slices.Index(sheet.Header, "starting_price")] = spreadsheet.Int(10)
		row[slices.Index(sheet.Header, "reserve_price")] = spreadsheet.Cell{}
	}
	b.call(importRequest(sale, spreadsheet.CSVType, csvOf(sheet)))
	b.catchUp()

	// The import shows how long to allow for publishing and bidding, after which the close cannot be brought forward.
	closes := time.Now().Add(4*time.Since(began) + 2*time.Second)
	b.call(rig.Request{
		Method: http.MethodPatch, Path: "/v1/sales/" + sale,
		Body: `{"first_close_at":"` + closes.UTC().Format(time.RFC3339) + `"}`,
	})
	b.post("/v1/sales/"+sale+"/publish", "{}")

	var bids []string
	const bid = `{"auction_id":"%s","bidder_id":"buyer-%d","idempotency_key":"k","amount":%d}`
	for i, id := range query[[]string](b, `SELECT array_agg(id::text) FROM auctions WHERE sale_id = $1`, sale) {
		bids = append(bids, fmt.Sprintf(bid, id, buyers+i%buyers, 1000), fmt.Sprintf(bid, id, i%buyers, 1100))
	}
	for some := range slices.Chunk(bids, 500) {
		b.post("/v1/bids", `{"bids":[`+strings.Join(some, ",")+`]}`)
	}
	must.Hold(time.Until(closes) > time.Second, "bidding took until the close; is the machine busy?")
	b.sleep(time.Until(closes))
	b.awaitCloses(closes)
	b.catchUp()
	return "/v1/sales/" + sale
}
