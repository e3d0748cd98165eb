package bidders

import (
	"github.com/google/uuid"

	"outcry/api"
	"outcry/api/wire"
	"outcry/internal/auth"
	"outcry/projections"
	"outcry/projections/notices"
)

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
	prices := map[uuid.UUID]projections.PastPrices{}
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
