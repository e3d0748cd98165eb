package api

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"outcry/internal/auth"
	"outcry/internal/store/eventlog"
	"outcry/internal/view"
	"outcry/projections"
)

func (s *Server) bidderRoutes() {
	route(s, Route{
		ID: "get-bidder", Method: http.MethodGet, Path: "/v1/bidders/{id}", Tag: "Bidders", Needs: auth.ReadBidders,
		Summary: "Read a bidder's strikes and block", Description: "Bidders are not registered, so an id never seen has a clean record.",
	}, s.getBidder)
	route(s, Route{
		ID: "list-bidder-auctions", Method: http.MethodGet, Path: "/v1/bidders/{id}/auctions", Tag: "Bidders", Needs: auth.ReadBidders,
		Summary: "List the auctions that a bidder has bid on",
		Description: "The newest first, with those that refused all their bids. " +
			"Only their own token sees their maximum, under you.",
	}, s.listBidderAuctions)
}

// BidderRecord is a bidder's strikes and block.
type BidderRecord struct {
	ID      string `json:"id"`
	Strikes int    `json:"strikes" doc:"Auctions won and not paid for. Strikes never block bidding."`
	Blocked bool   `json:"blocked"`
}

func (s *Server) getBidder(ctx context.Context, caller auth.Caller, in *ByBidder) (BidderRecord, error) {
	bidderID, err := caller.ActingFor(in.BidderID)
	if err != nil {
		return BidderRecord{}, err
	}
	bidder, err := s.Reader.Bidder(ctx, bidderID)
	return BidderRecord{ID: bidderID, Strikes: bidder.Strikes, Blocked: bidder.Blocked}, err
}

type bidderAuctionsInput struct {
	ByBidder
	Paging
	Standing view.Standing `query:"standing" enum:"none,leading,outbid,offered,won,lost"`
}

// bidderAuction is an auction, with where one bidder stands in it.
type bidderAuction struct {
	view.Auction
	Standing view.Standing `json:"standing" enum:"none,leading,outbid,offered,won,lost" doc:"none: all refused or void."`
	Alias    string        `json:"alias" example:"Bidder 3" doc:"Empty if every bid was refused."`
}

func (s *Server) listBidderAuctions(ctx context.Context, caller auth.Caller, in *bidderAuctionsInput) (Page[bidderAuction], error) {
	bidderID, err := caller.ActingFor(in.BidderID)
	if err != nil {
		return Page[bidderAuction]{}, err
	}
	page, err := paginateLarge(in.Paging, func(last uuid.UUID, limit int) ([]projections.Standing, error) {
		return s.Reader.BidderAuctions(ctx, projections.BidderQuery{BidderID: bidderID, Standing: in.Standing, After: last, Limit: limit})
	}, func(in projections.Standing) uuid.UUID { return in.Auction.ID },
		func(in projections.Standing) int { return eventlog.AuctionBytes(&in.Auction) })
	return shownAs(page, func(in projections.Standing) bidderAuction {
		return bidderAuction{
			Auction:  s.auctionFor(caller, &in.Auction, in.Bidder),
			Standing: view.StandingOf(&in.Auction, bidderID, in.Bidder), Alias: view.Alias(in.Bidder.Alias),
		}
	}), err
}
