package scenarios

import (
	"net/http"
	"time"

	"outcry/cmd/bench/seed"
	"outcry/internal/sheets/spreadsheet"
)

var pagesScenario = scenario{name: "pages", run: pages,
	about: "The catalogue of a sale of 500 lots, and the timeline of an auction with 100,000 bids, to the last byte from the server."}

func pages(b *bench) {
	s := b.emptySite()
	defer s.close()
	plan := hotPlan()
	plan.Bids = b.scaled(100_000)
	auction := s.start(plan).ids[0].String()
	bidder, _, _ := plan.Bid(0, 0)
	sale := s.newSale()
	s.call(importRequest(sale, spreadsheet.CSVType, lotCSV(b.scaled(500))))
	s.post("/v1/sales/"+sale+"/publish", "{}", "id")
	s.catchUp()

	timeline := "/v1/auctions/" + auction + "/timeline?limit=1000"
	s.timeReads(time.Second, "/v1/sales/"+sale+"/lots?limit=1000",
		timeline, timeline+"&order=newest", timeline+"&bidder_id="+seed.Bidder(bidder))

	session := http.Header{"Cookie": {must(s.Servers[0].SignIn(b.ctx)).String()}}
	console := "/console/auctions/" + auction
	s.timeReadsWith(session, time.Second, "/", "/sales/"+sale, "/auctions/"+auction, console, console+"?bidder="+seed.Bidder(bidder))
}
