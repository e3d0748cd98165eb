package web

import (
	"strings"

	"outcry/internal/auth"
)

func (s *Site) consoleRoutes() {
	s.handle(operators, "GET /console/sign-in", auth.Public, signInForm)
	s.handle(operators, "POST /console/sign-in", auth.Public, signIn)
	s.handle(operators, "POST /console/sign-out", auth.Public, signOut)
	s.handle(operators, "GET /console", auth.ReadIDs, board)
	s.handle(operators, "GET /console/{$}", auth.ReadIDs, board)
	s.handle(operators, "GET /console/do/{control}", auth.ReadIDs, showControl)
	s.handle(operators, "POST /console/do/{control}", auth.ReadIDs, reviewControl)
	s.handle(operators, "GET /console/sales", auth.ReadIDs, listSales)
	s.handle(operators, "GET /console/sales/{id}", auth.ReadIDs, sale)
	s.handle(operators, "POST /console/sales/{id}/import", auth.ManageAuctions, importSheet)
	s.handle(operators, "GET /console/sales/{id}/results", auth.ReadResults, saleResults)
	s.handle(operators, "GET /console/sales/{id}/approvals", auth.ReadApprovals, approvals)
	s.handle(operators, "GET /console/sales/{id}/invoices", auth.ReadInvoices, invoices)
	s.handle(operators, "GET /console/sales/{id}/payouts", auth.ReadResults, payouts)
	s.handle(operators, "GET /console/preview/sales/{id}", auth.ReadIDs, previewing(saleCatalogue))
	s.handle(operators, "GET /console/preview/auctions/{id}", auth.ReadIDs, previewing(auction))
	s.handle(operators, "GET /console/search", auth.ReadIDs, search)
	s.handle(operators, "GET /console/bidder", auth.ReadBidders, bidder)
	s.handle(operators, "GET /console/auctions/{id}", auth.ReadIDs, dispute)
	s.handle(operators, "GET /console/auctions/{id}/replay", auth.ReadSecrets, replay)
	s.handle(operators, "GET /console/auctions/{id}/verify", auth.ReadTimelines, verify)
	s.handle(operators, "GET /console/auctions/{id}/statement", auth.ReadStatements, statement)
	s.handle(operators, "GET /console/analytics", auth.ReadAnalytics, showAnalytics)
	s.handle(operators, "GET /console/health", auth.ReadOperations, health)
	s.handle(operators, "GET /console/outages", auth.ReadTimelines, outages)
	s.handle(operators, "GET /console/keys", auth.ReadOperations, keys)
	s.handle(operators, "GET /console/webhooks", auth.ReadOperations, listWebhooks)
	s.handle(operators, "GET /console/webhooks/{id}", auth.ReadOperations, webhook)
	s.handle(operators, "GET /console/docs", auth.Public, apiDocs)
	s.bridge(operators)
}

// previewing shows one of the bidder's pages with a key, to which a draft is visible.
func previewing(page func(*visit) error) func(*visit) error {
	return func(v *visit) error {
		v.Previewing = true
		return page(v)
	}
}

// Previewed is the console's own page for what is being previewed.
func (v *visit) Previewed() string { return strings.Replace(v.r.URL.Path, "/preview", "", 1) }
