package bidders

import (
	"github.com/google/uuid"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/view"
	"outcry/projections"
	"outcry/projections/notices"
	"outcry/projections/stored"
)

func get(c *api.Call, in *api.ByBidder) (wire.BidderRecord, error) {
	bidder, err := c.Reader.Bidder(c, in.BidderID)
	record := wire.BidderRecord{ID: in.BidderID, Strikes: bidder.Strikes, Blocked: bidder.Blocked}
	if err != nil || !bidder.Blocked || !c.Caller.IsKey() {
		return record, err
	}
	block, err := c.Stored.Block(c, in.BidderID)
	if block != nil {
		why := wire.Why{Actor: block.Actor, Reason: block.Reason}
		record.Block = &wire.Block{Time: block.ReceivedAt, Key: block.Key, Why: why}
	}
	return record, err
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
	Status   domain.Status `query:"status" enum:"open,ended" doc:"Open ones come the next to close first."`
}

func listAuctions(c *api.Call, in *auctionsInput) (wire.Page[wire.BidderAuction], error) {
	find := func(last projections.Position, limit int) ([]projections.Standing, error) {
		return c.Reader.BidderAuctions(c, projections.BidderQuery{
			BidderID: in.BidderID, Standing: in.Standing, Status: in.Status, After: last, Limit: limit,
		})
	}
	page, err := api.PaginateLarge(in.Paging, find,
		func(s projections.Standing) projections.Position { return projections.PositionOf(&s.Auction) },
		func(s projections.Standing) int { return stored.AuctionBytes(&s.Auction) })
	return api.ShownAs(page, func(s projections.Standing) wire.BidderAuction {
		return wire.BidderAuction{
			Auction:  c.ViewWithEntry(&s.Auction, s.Bidder),
			Standing: view.StandingOf(&s.Auction, in.BidderID, s.Bidder), Alias: view.Alias(s.Bidder.Alias),
		}
	}), err
}

type listNoticesInput struct {
	api.ByBidder
	api.Paging
}

func listNotices(c *api.Call, in *listNoticesInput) (wire.Page[notices.Message], error) {
	entries, err := api.Paginate(in.Paging, func(last notices.Position, limit int) ([]notices.Entry, error) {
		return c.Stored.Inbox(c, in.BidderID, last, limit)
	}, func(e notices.Entry) notices.Position { return e.Position })
	page := api.ShownAs(entries, func(e notices.Entry) notices.Message { return e.Message() })
	if err == nil && !c.Caller.Can(auth.Bid) {
		err = hideTakenBack(c, page.Items)
	}
	return page, err
}

// hideTakenBack is for staff who read an inbox. The bidder, and the host that acts for them, were sent these prices.
func hideTakenBack(c *api.Call, messages []notices.Message) error {
	prices := map[uuid.UUID]domain.PastPrices{}
	for i := range messages {
		message := &messages[i]
		if message.Data.MinNextBid == 0 { // it is not about the bidding
			continue
		}
		past, known := prices[message.AuctionID]
		if !known {
			auction, err := c.Live.Get(c, message.AuctionID, "")
			if err != nil {
				return err
			}
			if past, err = c.Stored.PastPrices(c, &auction.Auction); err != nil {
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
