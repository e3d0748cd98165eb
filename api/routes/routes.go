// Package routes lists the API's subjects. Each package below it declares one subject's routes in its routes.go. A
// route calls commands and projections, and touches neither the event log nor a pool.
package routes

import (
	"outcry/api"
	"outcry/api/routes/admin"
	"outcry/api/routes/analytics"
	"outcry/api/routes/auctions"
	"outcry/api/routes/bidders"
	"outcry/api/routes/bids"
	"outcry/api/routes/control"
	"outcry/api/routes/disputes"
	"outcry/api/routes/notify"
	"outcry/api/routes/sales"
	"outcry/api/watch"
)

// New returns the server of a node.
func New(config api.Config, hub *watch.Hub) (*api.Server, error) {
	return api.New(config,
		auctions.Routes,
		bids.Routes,
		bidders.Routes,
		control.Routes,
		sales.Routes,
		disputes.Routes,
		notify.Routes,
		analytics.Routes,
		admin.Routes,
		hub.Routes,
		watch.GatewayRoutes,
	)
}
