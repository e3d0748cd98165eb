package disputes

import (
	"outcry/api"
	"outcry/api/wire"
	"outcry/commands/corrections"
	"outcry/domain"
	"outcry/projections/stored"
)

// VoidInput takes dry_run in the query too, as an import does, so that a preview is never mistaken for the real thing.
type VoidInput struct {
	DryRun bool `query:"dry_run" doc:"The same as in the body."`
	Body   wire.VoidRequest
}

func (in *VoidInput) dryRun() bool { return in.DryRun || in.Body.DryRun }

type voidBidInput struct {
	api.ByID
	Sequence int64 `path:"sequence" minimum:"1" doc:"Of the bid."`
	VoidInput
}

func voidBid(c *api.Call, in *voidBidInput) (wire.VoidedAuction, error) {
	correction, err := c.Corrector.Void(c, in.ID, domain.Void{BidSequence: in.Sequence, Cause: c.Cause}, in.dryRun())
	if err != nil {
		return wire.VoidedAuction{}, err
	}
	return voidedAuction(c, correction, in.dryRun()), nil
}

func voidedAuction(c *api.Call, made corrections.Correction, dryRun bool) wire.VoidedAuction {
	summary := wire.VoidSummary{DryRun: dryRun, BidderID: made.Voided.BidderID, BidSequences: made.Voided.BidSequences}
	for _, notice := range made.Told {
		summary.Told = append(summary.Told, wire.VoidNotice{BidderID: notice.BidderID, Notice: string(notice.Type)})
	}
	return wire.VoidedAuction{Auction: c.View(&made.Auction), Void: summary}
}

type blockAndVoidInput struct {
	api.ByBidder
	VoidInput
}

// mostListedBytes lists the largest sale's worth of lots, if their terms are of an ordinary size.
const mostListedBytes = 5 * api.PageBytes

func blockAndVoid(c *api.Call, in *blockAndVoidInput) (wire.VoidedBidder, error) {
	made, err := c.Corrector.BlockAndVoid(c, in.BidderID, c.Cause, in.dryRun())
	reply, listed := wire.VoidedBidder{BidderID: in.BidderID, DryRun: in.dryRun(), AuctionCount: len(made)}, 0
	reply.Auctions = make([]wire.VoidedAuction, 0, len(made))
	for i := range made {
		reply.BidCount += len(made[i].Voided.BidSequences)
		if listed += stored.AuctionBytes(&made[i].Auction); listed <= mostListedBytes {
			reply.Auctions = append(reply.Auctions, voidedAuction(c, made[i], in.dryRun()))
		}
	}
	return reply, err
}
