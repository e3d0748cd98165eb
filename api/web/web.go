// Package web is the bidder's pages and the operator's console. It is a client of the API within the process: every
// read and write goes through the API's own routes with the visitor's credential, so a page can show and do only what
// that credential may.
package web

import (
	"net/http"
	"slices"
	"strings"

	"outcry/api"
	"outcry/internal/auth"
)

// Options are what an operator can choose about the pages.
type Options struct {
	LoginURL string // the host's login page; empty if bidders come only by token link
	Look     Look
	Demo     *Demo // nil but on a throwaway database
}

// Site is the http.Handler of the pages. What is not a page, it hands to the API.
type Site struct {
	Options

	api       *api.Server
	mux       *http.ServeMux
	templates templates
	origins   *http.CrossOriginProtection
}

// New returns the pages of a node.
func New(server *api.Server, options Options) (*Site, error) {
	parsed, err := parseTemplates()
	if err != nil {
		return nil, err
	}
	s := &Site{
		Options: options, api: server, templates: parsed,
		mux: http.NewServeMux(), origins: http.NewCrossOriginProtection(),
	}
	s.bidderRoutes()
	s.consoleRoutes()
	s.demoRoutes()
	s.mux.HandleFunc("POST /amount", readTypedAmount)
	s.mux.HandleFunc("GET /static/", staticFile)
	s.mux.HandleFunc("/", s.notAPage)
	return s, s.lookRoutes()
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

func (s *Site) bidderRoutes() {
	s.handle(bidders, "GET /{$}", auth.Public, catalogue)
	s.handle(bidders, "GET /sales", auth.Public, allSales)
	s.handle(bidders, "GET /sales/{id}", auth.Public, saleCatalogue)
	s.handle(bidders, "GET /auctions/{id}", auth.Public, auction)
	s.handle(bidders, "POST /auctions/{id}/cost", auth.Bid, quote)
	s.handle(bidders, "GET /my/bids", auth.ReadBidders, myBids)
	s.handle(bidders, "GET /my/following", auth.ReadBidders, following)
	s.handle(bidders, "GET /my/sales/{id}", auth.ReadBidders, saleAccount)
	s.handle(bidders, "GET /my/inbox", auth.ReadBidders, inbox)
	s.handle(bidders, "GET /my/statements/{id}", auth.ReadStatements, statement)
	s.handle(bidders, "GET /my/invoices/{id}", auth.ReadInvoices, invoices)
	s.handle(bidders, "POST /sign-out", auth.Public, signOut)
	s.bridge(bidders)
}

// notAPage gives a browser that is lost a page that says so.
func (s *Site) notAPage(w http.ResponseWriter, r *http.Request) {
	declared := slices.ContainsFunc(s.api.Routes(), func(route api.Route) bool { return route.Path == r.URL.Path })
	if declared || !strings.Contains(r.Header.Get("Accept"), "text/html") {
		s.api.ServeHTTP(w, r)
		return
	}
	lost := func(*visit) error { return refusal(http.StatusNotFound, "there is no page at this address") }
	s.serve(bidders, auth.Public, lost)(w, r)
}
