package bidders

import (
	"github.com/google/uuid"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/view"
	"outcry/projections"
	"outcry/projections/stored"
)

func get(c *api.Call, in *api.ByBidder) (wire.BidderRecord, error) {
	bidder, err := c.Reader.Bidder(c, in.BidderID)
	return wire.BidderRecord{ID: in.BidderID, Strikes: bidder.Strikes, Blocked: bidder.Blocked}, err
}

type blockInput struct {
	api.ByBidder
	Body *wire.Why
}

func setBlock(blocked bool) func(*api.Call, *blockInput) (wire.BlockReply, error) {
	return func(c *api.Call, in *blockInput) (wire.BlockReply, error) {
		_, err := c.Engine.SetBlock(c, domain.SetBlock{BidderID: in.BidderID, Blocked: blocked, Cause: c.Cause})
		return wire.BlockReply{BidderID: in.BidderID, Blocked: blocked}, err
	}
}

type auctionsInput struct {
	api.ByBidder
	api.Paging
	Standing view.Standing `query:"standing" enum:"none,placed,leading,outbid,offered,won,lost"`
}

func listAuctions(c *api.Call, in *auctionsInput) (wire.Page[wire.BidderAuction], error) {
	page, err := api.PaginateLarge(in.Paging, func(last uuid.UUID, limit int) ([]projections.Standing, error) {
		query := projections.BidderQuery{BidderID: in.BidderID, Standing: in.Standing, After: last, Limit: limit}
		return c.Reader.BidderAuctions(c, query)
	}, func(s projections.Standing) uuid.UUID { return s.Auction.ID },
		func(s projections.Standing) int { return stored.AuctionBytes(&s.Auction) })
	return api.ShownAs(page, func(s projections.Standing) wire.BidderAuction {
		return wire.BidderAuction{
			Auction:  c.ViewWithEntry(&s.Auction, s.Bidder),
			Standing: view.StandingOf(&s.Auction, in.BidderID, s.Bidder), Alias: view.Alias(s.Bidder.Alias),
		}
	}), err
}
