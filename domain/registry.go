package domain

import "reflect"

// Commands has one of each command that a caller may send to an auction, bids aside, and SaleCommands
// has the same for a sale. Nodes forward these, and the simulator and the property tests draw from them.
var (
	Commands = []Command{
		Create{}, Amend{}, Pause{}, Resume{}, Reschedule{}, Withdraw{}, LowerReserve{}, Void{},
		Pay{}, Decline{}, MakeOffer{}, ExtendOffer{}, CancelOffer{}, MarkUnsold{}, RemoveStrike{},
		Correct{}, CancelSale{}, ReversePayment{}, Relist{}, TakeDown{}, Erase{},
	}
	SaleCommands = []SaleCommand{
		CreateSale{}, AmendSale{}, ChangeLots{}, PublishSale{}, Approve{}, RevokeApproval{},
		EachLot{}, LowerReserves{}, PayLots{},
	}
)

// Events has every kind of event. An entry gives, in this order:
//
//   - its stored number, which never changes its meaning;
//   - its meaning, which is how timelines and bidders' statements word it unless the audit package has more to tell.
//     A member's JSON name in braces stands for its value;
//   - the Go names of the fields that keys may see, besides its Cause. Any other is for admin and audit keys alone;
//   - the command that gives it, so that a history can be decided again. That is nil for an event
//     that only ever follows another in the same decision.
var Events = []*Kind{
	ofAuction(1, "The auction, or a draft lot, was created.", shown{keys: "Terms StartsAt EndsAt Inherited"},
		func(e *AuctionCreated) Command { return Create{e.Terms, e.StartsAt, e.EndsAt, e.Cause, e.Inherited} }),
	ofAuction(2, "A bid was accepted.", shown{keys: "Attempt Alias"},
		func(e *BidPlaced) Command { return PlaceBid{e.Bid} }),
	ofAuction(3, "A bid was refused.", shown{keys: "Attempt Code"},
		func(e *BidRejected) Command { return PlaceBid{e.Bid} }),
	ofAuction(4, "A late bid, a linked lot or an outage moved the deadline later.",
		shown{keys: "Reason From EndsAt Outage FollowsID"}, (*AuctionExtended).command),
	ofAuction(5, "Bidding ended.", shown{keys: "Result WinnerID Price EndsAt TaxExempt"},
		func(*AuctionClosed) Command { return Advance{} }),
	ofAuction(6, "A bidder was given time to pay for the lot.", shown{keys: "Offer TaxExempt"},
		func(e *OfferMade) Command { return MakeOffer{e.BidderID, e.Amount, e.ExpiresAt, Promise{}, e.Cause} }),
	ofAuction(7, "{bidder_id} paid {amount}.", shown{keys: "Kind BidderID Amount"},
		func(e *OfferPaid) Command { return Pay{BidderID: e.BidderID, Cause: e.Cause} }),
	ofAuction(8, "The offer to {bidder_id} expired unpaid at {expires_at}.", shown{keys: "Offer"},
		func(*OfferExpired) Command { return Advance{} }),
	ofAuction(9, "{bidder_id} declined the offer.", shown{keys: "Offer"},
		func(e *OfferDeclined) Command { return Decline{e.BidderID, e.Cause} }),
	ofAuction(10, "One bidder's bids were voided.", shown{keys: "BidSequences BidderID Lead"},
		(*BidVoided).command),
	ofAuction(11, "Bidding started.", shown{},
		func(*AuctionStarted) Command { return Advance{} }),
	ofAuction(12, "The lot was published, to run from {starts_at} to {ends_at}.", shown{keys: "StartsAt EndsAt"},
		func(e *AuctionPublished) Command { return Publish(*e) }),
	ofAuction(13, "The terms were changed.", shown{keys: "Changed Terms StartsAt"},
		func(e *AuctionAmended) Command { return Amend{e.Patch, e.Cause} }),
	ofAuction(14, "An operator paused the auction, and its clock stopped.", shown{},
		func(e *AuctionPaused) Command { return Pause(*e) }),
	ofAuction(15, "An operator resumed the auction, to end at {ends_at}.", shown{keys: "EndsAt"},
		func(e *AuctionResumed) Command { return Resume{Cause: e.Cause} }),
	ofAuction(16, "An operator moved the deadline from {from} to {ends_at}.", shown{keys: "From EndsAt"},
		func(e *AuctionRescheduled) Command { return Reschedule{EndsAt: e.EndsAt, Cause: e.Cause} }),
	ofAuction(17, "The auction was withdrawn.", shown{},
		func(e *AuctionWithdrawn) Command { return Withdraw(*e) }),
	ofAuction(18, "The lot is unsold, as nobody paid for it.", shown{},
		func(e *AuctionUnsold) Command { return MarkUnsold(*e) }),
	ofAuction(19, "The reserve was lowered.", shown{hosts: "ReservePrice"},
		func(e *ReserveLowered) Command { return LowerReserve(*e) }),
	ofAuction(20, "An operator or an outage gave the open offer more time.", shown{keys: "From ExpiresAt Outage"},
		(*OfferExtended).command),
	ofAuction(21, "An operator cancelled the offer to {bidder_id}.", shown{keys: "Offer"},
		func(e *OfferCancelled) Command { return CancelOffer{e.Cause} }),
	ofAuction(22, "{bidder_id} got a strike for not paying.", shown{keys: "BidderID"},
		func(*StrikeGiven) Command { return nil }),
	ofAuction(23, "The strike against {bidder_id} was removed.", shown{keys: "BidderID"},
		func(e *StrikeRemoved) Command { return RemoveStrike{e.Cause} }),

	ofSale(24, "The sale was created, as a draft.", shown{keys: "SaleTerms"},
		func(e *SaleCreated) SaleCommand { return CreateSale{e.SaleTerms, e.Cause} }),
	ofSale(25, "The sale's terms were changed.", shown{keys: "Terms"},
		func(e *SaleAmended) SaleCommand { return AmendSale{Terms: e.Terms, Cause: e.Cause} }),
	ofSale(26, "Lots were added to the sale, or amended.", shown{keys: "Added Amended"},
		func(e *LotsChanged) SaleCommand { return ChangeLots{Cause: e.Cause} }),
	ofSale(27, "The sale was published.", shown{},
		func(e *SalePublished) SaleCommand { return PublishSale{Cause: e.Cause} }),
	ofSale(28, "A bidder was approved, or their approval was changed.", shown{keys: "BidderID Limit TaxExempt"},
		func(e *BidderApproved) SaleCommand { return Approve(*e) }),
	ofSale(29, "A bidder's approval was revoked.", shown{keys: "BidderID"},
		func(e *ApprovalRevoked) SaleCommand { return RevokeApproval(*e) }),

	ofBidder(30, "The bidder was blocked.", shown{keys: "BidderID VoidBids"},
		func(e *BidderBlocked) SetBlock { return SetBlock{e.BidderID, true, e.VoidBids, e.Cause} }),
	ofBidder(31, "The bidder's block was lifted.", shown{keys: "BidderID"},
		func(e *BidderUnblocked) SetBlock { return SetBlock{BidderID: e.BidderID, Cause: e.Cause} }),

	ofAuction(32, "The sale's premium, tax or commission was changed.", shown{keys: "Rates"},
		func(e *RatesInherited) Command { return InheritRates(*e) }),
	ofAuction(33, "{bidder_id} was exempted from tax.", shown{keys: "BidderID"},
		func(e *TaxExempted) Command { return ExemptFromTax(*e) }),
	ofAuction(34, "An operator corrected the result.",
		shown{keys: "Asked FromBuyerID FromPrice BuyerID Price Offered TaxExempt"},
		func(e *ResultCorrected) Command { return Correct{Amends: e.Asked, Cause: e.Cause} }),
	ofAuction(35, "An operator cancelled the sale of the lot.", shown{keys: "BuyerID Price"},
		func(e *SaleCancelled) Command { return CancelSale{Cause: e.Cause} }),
	ofAuction(36, "The payment by {buyer_id} was taken back, as reported in error.", shown{keys: "Purchase"},
		func(e *PaymentReversed) Command { return ReversePayment{Cause: e.Cause} }),
	ofAuction(37, "The item was listed again as another auction, or a failed relisting was taken back.",
		shown{keys: "As Replaces"}, func(e *AuctionRelisted) Command { return Relist(*e) }),
	ofAuction(38, "The listing was taken down, and its text and pictures were hidden.", shown{},
		func(e *AuctionTakenDown) Command { return TakeDown{Cause: e.Cause} }),
	ofAuction(39, "The listing's text, pictures and private notes were erased.", shown{},
		func(e *AuctionErased) Command { return Erase{Events: e.Events, Cause: e.Cause} }),
}

// shownParts says which fields keys may see of the structs that events share.
var shownParts = map[reflect.Type]shown{
	// A reason may quote an amount: "meant 500, not 5000".
	reflect.TypeFor[Cause]():     {keys: "Key Actor ReceivedAt"},
	reflect.TypeFor[Bid]():       {keys: "BidderID IdempotencyKey Amount BuyNow EnteredBy"}, // as Announced leaves them
	reflect.TypeFor[Attempt]():   {keys: "Bid Format ReceivedAt DecidedAt Leading Price MinNextBid Reserve EndsAt"},
	reflect.TypeFor[Lead]():      {keys: "BidderID Alias Price"},
	reflect.TypeFor[Offer]():     {keys: "Kind BidderID Amount ExpiresAt"},
	reflect.TypeFor[Outage]():    {keys: "ID Start End"},
	reflect.TypeFor[Purchase]():  {keys: "Kind BuyerID Price"},
	reflect.TypeFor[Amends]():    {keys: "VoidBidderID VoidSequences BuyerID Price"},
	reflect.TypeFor[Rates]():     {keys: "Premium Tax Commission"},
	reflect.TypeFor[Inherited](): {keys: "SaleRates RatesSupplied"},
	reflect.TypeFor[Terms](): {
		keys: `Title Description Category Images SellerID ExternalID Metadata
			Currency StartingPrice BuyNowPrice BuyNowUntil Format Preset Rules Lot Quantity Rates RelistedFrom`,
		hosts: "ReservePrice",
	},
	reflect.TypeFor[Lot](): {
		keys:  "SaleID Number LowEstimate HighEstimate ConsignorID LinkGroup Details RunningOrder",
		hosts: "Extra",
	},
	reflect.TypeFor[SaleTerms](): {
		keys: `Title SellerID Currency TimeZone StartsAt FirstCloseAt Stagger
			Format Preset Rules RequireApproval Rates Description Conditions`,
	},
}
