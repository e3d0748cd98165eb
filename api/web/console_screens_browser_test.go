//go:build slow

package web_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
)

// busyHouse has several hundred lots, in every state. It returns a sale that has ended, its lots, and an open sale.
func busyHouse(s *outcrytest.Server) (ended string, lots []string, open string) {
	ended, lots = consoleSale(s, 200, object{
		"title": "Clocks, watches and scientific instruments", "premium": []object{{"from": 0, "basis_points": 2500}},
	})
	s.Post("/v1/sales/"+ended+"/publish", nil).Expect(200)
	for i, id := range lots[:120] {
		s.Bid(id, object{"bidder_id": "underbidder-with-a-long-id", "amount": 2000}).Expect(201)
		s.Bid(id, object{"bidder_id": fmt.Sprint("buyer-", i%7), "amount": 4000 + 10*i}).Expect(201)
	}
	s.Post("/v1/auctions/"+lots[5]+"/withdraw", nil).Expect(200)
	s.Advance(2 * time.Hour)
	for _, buyer := range []string{"buyer-0", "buyer-1"} {
		s.Post("/v1/sales/"+ended+"/pay", object{"bidder_id": buyer}).Expect(200)
	}
	s.Advance(5 * 24 * time.Hour)
	s.Post("/v1/auctions/"+lots[2]+"/offer", nil).Expect(200)
	s.Post("/v1/auctions/"+lots[3]+"/mark-unsold", nil).Expect(200)

	open, live := consoleSale(s, 150, object{"currency": "EUR"})
	s.Post("/v1/sales/"+open+"/publish", nil).Expect(200)
	for i, id := range live[:20] {
		approval := fmt.Sprint("/v1/sales/", open, "/approvals/buyer-", i)
		s.Do(http.MethodPut, approval, object{"limit": 500_000}).Expect(200)
		if s.Bid(id, object{"bidder_id": "buyer-2", "amount": 900 + 100*i}); i%3 == 0 {
			s.Post("/v1/auctions/"+id+"/pause", object{"reason": "a query"}).Expect(200)
		}
	}
	upcoming, _ := consoleSale(s, 60, object{"title": "Upcoming", "starts_at": s.In(30 * time.Minute)})
	s.Post("/v1/sales/"+upcoming+"/publish", nil).Expect(200)
	consoleSale(s, 3, object{"title": "A draft"})
	s.CatchUp()
	return ended, lots, open
}

func TestEveryScreenOfABusyConsoleFitsAPhoneAndPassesAxe(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	ended, lots, open := busyHouse(s)
	b := signedInAs(t, s, auth.Admin, "/console")
	for name, path := range map[string]string{
		"board": "", "upcoming": "?status=scheduled#cursor", "not-paid": "?status=closed#cursor",
		"sales": "/sales", "sale": "/sales/" + ended, "lots": "/sales/" + ended + "#lots",
		"approvals": "/sales/" + open + "/approvals", "search": "/search?q=clock", "bidder": "/bidder?id=buyer-2",
		"lot": "/auctions/" + lots[4], "analytics": "/analytics?by=sale", "new-auction": "/do/create-auction",
		"results": "/sales/" + ended + "/results", "buyers": "/sales/" + ended + "/results?by=buyer",
		"invoice": "/sales/" + ended + "/invoices?bidder=buyer-2", "payout": "/sales/" + ended + "/payouts",
		"consignors": "/sales/" + ended + "/results?by=consignor",
	} {
		t.Run(name, func(t *testing.T) {
			screen := *b
			screen.t = t
			screen.open("/console" + path)
			screen.audit("busy-" + name)
		})
	}
}
