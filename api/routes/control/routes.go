// Package control has the commands that steer a running auction or sale, and those that put its result right.
package control

import (
	"net/http"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/view"
)

// Routes declares Actions, and the commands that need more than an Action can say.
func Routes(s *api.Server) {
	for _, action := range Actions {
		action.declare(s, action.Route)
	}
	api.Handle(s, api.Route{
		ID: "reschedule-auction", Method: http.MethodPost, Path: "/v1/auctions/{id}/reschedule", Tag: "Live control",
		Needs: auth.Reschedule, Cumulative: true, Summary: "Move the close later or, without bids, earlier",
	}, reschedule)
	api.Handle(s, api.Route{
		ID: "pay-offer", Method: http.MethodPost, Path: "/v1/auctions/{id}/offer/pay", Tag: "Offers",
		Needs: auth.ReportPayment, Summary: "Report that a bidder has paid",
		Description: "409 OFFER_EXPIRED if it is too late for that bidder, and NOT_PAYABLE if nothing is due.",
	}, pay)
	api.Handle(s, api.Route{
		ID: "decline-offer", Method: http.MethodPost, Path: "/v1/auctions/{id}/offer/decline", Tag: "Offers",
		Needs: auth.Bid, MaxBody: 16 << 10, Summary: "Turn down a second-chance offer",
		Description: "It gives no strike. A winner cannot decline.",
	}, decline)
	api.Stream[wire.Corrected](s, api.Route{
		ID: "relist-auction", Method: http.MethodPost, Path: "/v1/auctions/{id}/relist", Tag: correctionsTag,
		Needs: auth.ManageAuctions, Status: http.StatusCreated, AlsoStatus: []int{http.StatusOK},
		Timeout: api.WholeSaleTimeout, Summary: "List again an item whose auction ended without a buyer",
		Description: "It answers with the new auction: 201, or 200 for a dry run.",
	}, relist)
}

// closeEarlier is what it takes to bring a close forward, which can end an auction unsold.
const closeEarlier = auth.ManageAuctions

func reschedule(c *api.Call, in *api.OptionalBody[wire.RescheduleRequest]) (view.Auction, error) {
	command := domain.Reschedule{EndsAt: in.Body.EndsAt, By: in.Body.By, Cause: c.Cause}
	if (command.EndsAt == 0) == (command.By == 0) {
		return view.Auction{}, api.Invalid("ends_at", "or by_ms is required, but not both")
	}
	return c.Show(c.Editor.Reschedule(c, in.ID, command, c.Caller.Require(closeEarlier)))
}

func pay(c *api.Call, in *api.WithBody[wire.PaymentRequest]) (view.Auction, error) {
	bidderID, err := c.Caller.ActingFor(in.Body.BidderID)
	if err != nil {
		return view.Auction{}, err
	}
	return c.Execute(in.ID, domain.Pay{BidderID: bidderID, Total: in.Body.Total, Cause: c.Cause})
}

func decline(c *api.Call, in *api.OptionalBody[wire.DeclineRequest]) (view.Auction, error) {
	bidderID, err := c.Caller.ActingFor(in.Body.BidderID)
	if err != nil {
		return view.Auction{}, err
	}
	if !c.Caller.IsKey() && in.Body.Why != (wire.Why{}) {
		return view.Auction{}, api.Invalid("actor", "and reason are recorded for ever, so only a key may send them")
	}
	before, err := c.VisibleAuction(c, c.Caller, in.ID, 0)
	if err != nil {
		return view.Auction{}, err
	}
	result, err := c.Engine.Execute(c, in.ID, domain.Decline{BidderID: bidderID, Cause: c.Cause})
	if err != nil {
		return view.Auction{}, err
	}
	return c.ViewWithEntry(&result.Auction, before.Bidder), nil
}
