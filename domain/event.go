package domain

// An Event is something that happened. It is a pointer to one of the structs that
// stand beside the commands that give them, and is never changed once decided.
type Event interface {
	Type() EventType
}

// An EventType is an event's name, as clients see it.
type EventType string

// The events of an auction.

func (*AuctionCreated) Type() EventType     { return "AuctionCreated" }
func (*BidPlaced) Type() EventType          { return "BidPlaced" }
func (*BidRejected) Type() EventType        { return "BidRejected" }
func (*AuctionExtended) Type() EventType    { return "AuctionExtended" }
func (*AuctionClosed) Type() EventType      { return "AuctionClosed" }
func (*OfferMade) Type() EventType          { return "OfferMade" }
func (*OfferPaid) Type() EventType          { return "OfferPaid" }
func (*OfferExpired) Type() EventType       { return "OfferExpired" }
func (*OfferDeclined) Type() EventType      { return "OfferDeclined" }
func (*BidVoided) Type() EventType          { return "BidVoided" }
func (*AuctionStarted) Type() EventType     { return "AuctionStarted" }
func (*AuctionPublished) Type() EventType   { return "AuctionPublished" }
func (*AuctionAmended) Type() EventType     { return "AuctionAmended" }
func (*AuctionPaused) Type() EventType      { return "AuctionPaused" }
func (*AuctionResumed) Type() EventType     { return "AuctionResumed" }
func (*AuctionRescheduled) Type() EventType { return "AuctionRescheduled" }
func (*AuctionWithdrawn) Type() EventType   { return "AuctionWithdrawn" }
func (*AuctionUnsold) Type() EventType      { return "AuctionUnsold" }
func (*ReserveLowered) Type() EventType     { return "ReserveLowered" }
func (*OfferExtended) Type() EventType      { return "OfferExtended" }
func (*OfferCancelled) Type() EventType     { return "OfferCancelled" }
func (*StrikeGiven) Type() EventType        { return "StrikeGiven" }
func (*StrikeRemoved) Type() EventType      { return "StrikeRemoved" }

// The events of a sale.

func (*SaleCreated) Type() EventType     { return "SaleCreated" }
func (*SaleAmended) Type() EventType     { return "SaleAmended" }
func (*LotsChanged) Type() EventType     { return "LotsChanged" }
func (*SalePublished) Type() EventType   { return "SalePublished" }
func (*BidderApproved) Type() EventType  { return "BidderApproved" }
func (*ApprovalRevoked) Type() EventType { return "ApprovalRevoked" }

// The events of a bidder.

func (*BidderBlocked) Type() EventType   { return "BidderBlocked" }
func (*BidderUnblocked) Type() EventType { return "BidderUnblocked" }
