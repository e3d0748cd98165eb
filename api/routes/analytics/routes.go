// Package analytics has the routes that sum up many auctions, or chart one, as JSON or CSV.
package analytics

import (
	"net/http"

	"outcry/api"
	"outcry/internal/auth"
	"outcry/internal/platform/work"
	"outcry/projections"
)

func Routes(s *api.Server) {
	api.Stream[Analysis[projections.Summary]](s, route("analyse-results", "/v1/analytics/results",
		"Sum up results by sale, seller, consignor, buyer, category or period"), analyseResults)
	api.Stream[Analysis[projections.Activity]](s, route("analyse-bids", "/v1/analytics/bids",
		"Count bids over time"), analyseBids)
	api.Stream[Analysis[projections.Refusals]](s, route("analyse-refusals", "/v1/analytics/refusals",
		"Count refused bids by code"), analyseRefusals)
	api.Stream[PriceCurve](s, route("get-price-curve", "/v1/auctions/{id}/price-curve",
		"Get the moves of an auction's price"), getPriceCurve)
}

func route(id, path, summary string) api.Route {
	return api.Route{
		ID: id, Method: http.MethodGet, Path: path, Tag: "Analytics", Needs: auth.ReadAnalytics, Summary: summary,
		Class: work.Reports, Produces: []string{"text/csv"}, Timeout: api.HandlerTimeout,
		Description: "CSV has every line, whatever the limit, " +
			"with money in major units and the time it is fresh to in as_of.",
	}
}
