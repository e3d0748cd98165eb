package bids

import (
	"outcry/api"
	"outcry/api/wire"
	"outcry/internal/auth"
	"outcry/internal/view"
	"outcry/projections"
)

type listBidsInput struct {
	api.ByID
	api.Paging
	Order string `query:"order" enum:"oldest,newest" default:"oldest"`
}

func list(c *api.Call, in *listBidsInput) (wire.Page[wire.HistoryLine], error) {
	auction, err := c.VisibleAuction(c, c.Caller, in.ID, 0)
	if err != nil {
		return wire.Page[wire.HistoryLine]{}, err
	}
	seesIDs := c.Caller.Can(auth.ReadIDs)
	page, err := api.Paginate(in.Paging, func(last uint32, limit int) ([]projections.Bid, error) {
		query := projections.BidQuery{After: int64(last), Limit: limit, Newest: in.Order == "newest", Refusals: seesIDs}
		return c.Reader.Bids(c, &auction.Auction, query)
	}, func(bid projections.Bid) uint32 { return uint32(bid.Sequence) })
	return api.ShownAs(page, func(bid projections.Bid) wire.HistoryLine {
		line := wire.HistoryLine{
			Kind: string(bid.Kind), Accepted: bid.Kind == projections.BidAccepted, Sequence: bid.Sequence,
			Time: bid.Time, Bidder: view.OrNull(view.Alias(bid.Alias)), Price: view.OrNull(bid.Price),
			Void: bid.Void, Voids: bid.Voids, Code: bid.Code,
		}
		if seesIDs {
			line.BidderID, line.Amount = bid.BidderID, bid.Amount
		}
		return line
	}), err
}
