package scenarios

import (
	"net/http"
	"time"

	"outcry/internal/sheets/spreadsheet"
)

func pages(b *bench) {
	plan := hotPlan()
	plan.Bids = b.scaled(100_000)
	auction := b.start(plan).ids[0].String()
	bidder, sale := plan.BidderOf(0), b.newSale()
	b.call(importRequest(sale, spreadsheet.CSVType, csvOf(lotSheet(b.scaled(500)))))
	b.post("/v1/sales/"+sale+"/publish", "{}")
	b.catchUp()

	timeline := "/v1/auctions/" + auction + "/timeline?limit=1000"
	b.timeReads(nil, time.Second, "/v1/sales/"+sale+"/lots?limit=1000",
		timeline, timeline+"&order=newest", timeline+"&bidder_id="+bidder)

	session := http.Header{"Cookie": {b.SignIn().String()}}
	console := "/console/auctions/" + auction
	b.timeReads(session, time.Second, "/", "/sales/"+sale, "/auctions/"+auction, console, console+"?bidder="+bidder)
}
