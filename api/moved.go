package api

import "outcry/api/wire"

// These are in package wire. The aliases last until the pages and the command line name it.
type (
	Page[T any]     = wire.Page[T]
	Approval        = wire.Approval
	BidderRecord    = wire.BidderRecord
	ClusterNode     = wire.ClusterNode
	Lag             = wire.Lag
	Outage          = wire.Outage
	Problem         = wire.Problem
	Publication     = wire.Publication
	ReplayedAuction = wire.ReplayedAuction
	VoidSummary     = wire.VoidSummary
	VoidedAuction   = wire.VoidedAuction
	VoidedBidder    = wire.VoidedBidder
	ChangedLots     = wire.ChangedLots
)
