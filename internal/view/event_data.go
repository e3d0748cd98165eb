package view

import "outcry/domain"

// eventData is a copy of those fields of an event that are no secret, under the event's own
// names. It is the event's own type wherever a field that is left out leaves no trace in JSON.
type eventData = domain.Event

func auctionEventData(event domain.Event, to Audience) eventData {
	switch e := event.(type) {
	case *domain.BidPlaced:
		placed := &domain.BidPlaced{Attempt: attemptData(&e.Attempt), Alias: e.Alias}
		// A leader's raise may carry an amount that the price has not reached.
		placed.Amount = only(e.Amount <= e.Price, e.Amount)
		return placed
	case *domain.BidRejected:
		return &domain.BidRejected{Attempt: attemptData(&e.Attempt), Code: e.Code}
	case *domain.BidVoided:
		return bidVoided{e.BidSequences, e.BidderID, lead{e.Lead.BidderID, e.Lead.Alias, e.Lead.Price}, causeData(e.Cause)}
	case *domain.AuctionCreated:
		return auctionCreated{termsData(&e.Terms, to), e.StartsAt, e.EndsAt, causeData(e.Cause)}
	case *domain.AuctionAmended:
		return auctionAmended{e.Changed, termsData(&e.Terms, to), e.StartsAt, causeData(e.Cause)}
	case *domain.ReserveLowered:
		return reserveLowered{only(to.Reserve, &e.ReservePrice), causeData(e.Cause)}
	case *domain.AuctionPublished:
		return &domain.AuctionPublished{StartsAt: e.StartsAt, EndsAt: e.EndsAt, Cause: causeData(e.Cause)}
	case *domain.AuctionStarted:
		return &domain.AuctionStarted{}
	case *domain.AuctionExtended:
		return &domain.AuctionExtended{Reason: e.Reason, From: e.From, EndsAt: e.EndsAt, Outage: e.Outage, FollowsID: e.FollowsID}
	case *domain.AuctionRescheduled:
		return &domain.AuctionRescheduled{From: e.From, EndsAt: e.EndsAt, Cause: causeData(e.Cause)}
	case *domain.AuctionPaused:
		return &domain.AuctionPaused{Cause: causeData(e.Cause)}
	case *domain.AuctionResumed:
		return &domain.AuctionResumed{EndsAt: e.EndsAt, Cause: causeData(e.Cause)}
	case *domain.AuctionWithdrawn:
		return &domain.AuctionWithdrawn{Cause: causeData(e.Cause)}
	case *domain.AuctionClosed:
		return &domain.AuctionClosed{Result: e.Result, WinnerID: e.WinnerID, Price: e.Price, EndsAt: e.EndsAt}
	}
	return paymentEventData(event)
}

func paymentEventData(event domain.Event) eventData {
	switch e := event.(type) {
	case *domain.OfferMade:
		return &domain.OfferMade{Offer: offerData(e.Offer), Cause: causeData(e.Cause)}
	case *domain.OfferExtended:
		return &domain.OfferExtended{From: e.From, ExpiresAt: e.ExpiresAt, Outage: e.Outage, Cause: causeData(e.Cause)}
	case *domain.OfferExpired:
		return &domain.OfferExpired{Offer: offerData(e.Offer)}
	case *domain.OfferDeclined:
		return &domain.OfferDeclined{Offer: offerData(e.Offer), Cause: causeData(e.Cause)}
	case *domain.OfferCancelled:
		return &domain.OfferCancelled{Offer: offerData(e.Offer), Cause: causeData(e.Cause)}
	case *domain.OfferPaid:
		return &domain.OfferPaid{Kind: e.Kind, BidderID: e.BidderID, Amount: e.Amount, Cause: causeData(e.Cause)}
	case *domain.StrikeGiven:
		return &domain.StrikeGiven{BidderID: e.BidderID}
	case *domain.StrikeRemoved:
		return &domain.StrikeRemoved{BidderID: e.BidderID, Cause: causeData(e.Cause)}
	case *domain.AuctionUnsold:
		return &domain.AuctionUnsold{Cause: causeData(e.Cause)}
	}
	return nil
}

func saleOrBidderEventData(event domain.Event) eventData {
	switch e := event.(type) {
	case *domain.SaleCreated:
		return saleCreated{saleTermsData(&e.SaleTerms), causeData(e.Cause)}
	case *domain.SaleAmended:
		return &domain.SaleAmended{Terms: saleTermsData(&e.Terms), Cause: causeData(e.Cause)}
	case *domain.LotsChanged:
		return &domain.LotsChanged{Added: e.Added, Amended: e.Amended, Cause: causeData(e.Cause)}
	case *domain.SalePublished:
		return &domain.SalePublished{Cause: causeData(e.Cause)}
	case *domain.BidderApproved:
		return &domain.BidderApproved{BidderID: e.BidderID, Limit: e.Limit, Cause: causeData(e.Cause)}
	case *domain.ApprovalRevoked:
		return &domain.ApprovalRevoked{BidderID: e.BidderID, Cause: causeData(e.Cause)}
	case *domain.BidderBlocked:
		return &domain.BidderBlocked{BidderID: e.BidderID, VoidBids: e.VoidBids, Cause: causeData(e.Cause)}
	case *domain.BidderUnblocked:
		return &domain.BidderUnblocked{BidderID: e.BidderID, Cause: causeData(e.Cause)}
	}
	return nil
}

func attemptData(a *domain.Attempt) domain.Attempt {
	return domain.Attempt{
		Bid:        domain.Bid{BidderID: a.BidderID, IdempotencyKey: a.IdempotencyKey, BuyNow: a.BuyNow, EnteredBy: a.EnteredBy},
		ReceivedAt: a.ReceivedAt, DecidedAt: a.DecidedAt,
		Leading: a.Leading, Price: a.Price, MinNextBid: a.MinNextBid, Reserve: a.Reserve, EndsAt: a.EndsAt,
	}
}

func offerData(o domain.Offer) domain.Offer {
	return domain.Offer{Kind: o.Kind, BidderID: o.BidderID, Amount: o.Amount, ExpiresAt: o.ExpiresAt}
}

// causeData leaves out the reason, which may quote an amount: "meant 500, not 5000".
func causeData(c domain.Cause) domain.Cause {
	return domain.Cause{Key: c.Key, Actor: c.Actor, ReceivedAt: c.ReceivedAt}
}

func termsData(t *domain.Terms, to Audience) domain.Terms {
	lot := t.Lot
	return domain.Terms{
		Title: t.Title, Description: t.Description, Category: t.Category, Images: t.Images,
		SellerID: t.SellerID, ExternalID: t.ExternalID, Metadata: t.Metadata,
		Currency: t.Currency, StartingPrice: t.StartingPrice, ReservePrice: only(to.Reserve, t.ReservePrice),
		BuyNowPrice: t.BuyNowPrice, BuyNowUntil: t.BuyNowUntil, Preset: t.Preset, Rules: t.Rules,
		Lot: domain.Lot{
			SaleID: lot.SaleID, Number: lot.Number, LowEstimate: lot.LowEstimate, HighEstimate: lot.HighEstimate,
			ConsignorID: lot.ConsignorID, LinkGroup: lot.LinkGroup, Details: lot.Details, Extra: only(to.Reserve, lot.Extra),
		},
	}
}

func saleTermsData(t *domain.SaleTerms) domain.SaleTerms {
	return domain.SaleTerms{
		Title: t.Title, SellerID: t.SellerID, Currency: t.Currency, TimeZone: t.TimeZone,
		StartsAt: t.StartsAt, FirstCloseAt: t.FirstCloseAt, Stagger: t.Stagger,
		Preset: t.Preset, Rules: t.Rules, RequireApproval: t.RequireApproval, Premium: t.Premium,
	}
}

type bidVoided struct {
	BidSequences []int64      `json:"bid_sequences"`
	BidderID     string       `json:"bidder_id"`
	Lead         lead         `json:"lead,omitzero"`
	Cause        domain.Cause `json:"cause,omitzero"`
}

type lead struct {
	BidderID string       `json:"bidder_id"`
	Alias    int          `json:"alias"`
	Price    domain.Money `json:"price"`
}

type auctionCreated struct {
	domain.Terms
	StartsAt domain.Instant `json:"starts_at,omitzero"`
	EndsAt   domain.Instant `json:"ends_at,omitzero"`
	Cause    domain.Cause   `json:"cause,omitzero"`
}

type auctionAmended struct {
	Changed  []string       `json:"changed"`
	Terms    domain.Terms   `json:"terms"`
	StartsAt domain.Instant `json:"starts_at,omitzero"`
	Cause    domain.Cause   `json:"cause,omitzero"`
}

type reserveLowered struct {
	ReservePrice *domain.Money `json:"reserve_price,omitzero"`
	Cause        domain.Cause  `json:"cause,omitzero"`
}

type saleCreated struct {
	domain.SaleTerms
	Cause domain.Cause `json:"cause,omitzero"`
}

func (bidVoided) Type() domain.EventType      { return "BidVoided" }
func (auctionCreated) Type() domain.EventType { return "AuctionCreated" }
func (auctionAmended) Type() domain.EventType { return "AuctionAmended" }
func (reserveLowered) Type() domain.EventType { return "ReserveLowered" }
func (saleCreated) Type() domain.EventType    { return "SaleCreated" }
