package api

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"outcry/internal/auth"
	"outcry/internal/view"
	"outcry/projections/notices"
)

func (s *Server) listNoticesRoute() {
	route(s, Route{
		ID: "list-notices", Method: http.MethodGet, Path: "/v1/bidders/{id}/notices", Tag: "Notices", Needs: auth.ReadBidders,
		Summary: "List a bidder's notices", Description: "The newest first.",
	}, s.listNotices)
}

type listNoticesInput struct {
	ByBidder
	Paging
}

func (s *Server) listNotices(ctx context.Context, caller auth.Caller, in *listNoticesInput) (page Page[notices.Message], _ error) {
	bidderID, err := caller.ActingFor(in.BidderID)
	if err != nil {
		return page, err
	}
	entries, err := paginate(in.Paging, func(last notices.Position, limit int) ([]notices.Entry, error) {
		return notices.Inbox(ctx, s.Pool, bidderID, last, limit)
	}, func(e notices.Entry) notices.Position { return e.Position })
	page = shownAs(entries, func(e notices.Entry) notices.Message { return e.Message() })
	if err == nil && !caller.Can(auth.Bid) {
		err = s.hideTakenBack(ctx, page.Items)
	}
	return page, err
}

// hideTakenBack is for staff who read an inbox. The bidder, and the host that acts for them, were sent these prices.
func (s *Server) hideTakenBack(ctx context.Context, messages []notices.Message) error {
	prices := map[uuid.UUID]view.PastPrices{}
	for i := range messages {
		message := &messages[i]
		if message.Data.MinNextBid == 0 { // it is not about the bidding
			continue
		}
		past, known := prices[message.AuctionID]
		if !known {
			auction, err := s.Live.Get(ctx, message.AuctionID, "")
			if err != nil {
				return err
			}
			if past, err = view.PastPricesOf(ctx, s.Log, &auction.Auction); err != nil {
				return err
			}
			prices[message.AuctionID] = past
		}
		if past.TakenBack(message.Sequence, message.Data.Price) {
			message.Data.Price, message.Data.MinNextBid = 0, 0
		}
	}
	return nil
}
