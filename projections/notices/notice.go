// Package notices works out who must be told of an event, and keeps each bidder's inbox.
//
// A notice follows from the event log alone, and holds nothing that its bidder may not
// see: no rival's id or maximum, and no reserve.
package notices

import (
	"encoding/binary"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/view"
	"outcry/outbox/webhooks"
)

// A Type says what a notice tells.
type Type = webhooks.Type

// The types of notice. Their names are part of each notice's id.
const (
	Outbid         Type = "outbid"
	Won            Type = "won"
	Lost           Type = "lost"
	OfferMade      Type = "offer_made"
	OfferExtended  Type = "offer_extended"
	OfferExpired   Type = "offer_expired"
	OfferCancelled Type = "offer_cancelled"
	Strike         Type = "strike"
	StrikeRemoved  Type = "strike_removed"
	Sold           Type = "sold"
	Unsold         Type = "unsold"
	Withdrawn      Type = "withdrawn"
	BidVoided      Type = "bid_voided"
	LeadRegained   Type = "lead_regained"
	MaximumLowered Type = "maximum_lowered"
	ReserveLowered Type = "reserve_lowered"

	PriceCorrected  Type = "price_corrected"
	WinRevoked      Type = "win_revoked"
	SaleCancelled   Type = "sale_cancelled"
	PaymentReversed Type = "payment_reversed"
	ChargesLowered  Type = "charges_lowered"
)

var Types = []Type{
	Outbid, Won, Lost, OfferMade, OfferExtended, OfferExpired, OfferCancelled, Strike, StrikeRemoved,
	Sold, Unsold, Withdrawn, BidVoided, LeadRegained, MaximumLowered, ReserveLowered,
	PriceCorrected, WinRevoked, SaleCancelled, PaymentReversed, ChargesLowered,
}

// A Notice tells one bidder of one event.
type Notice struct {
	Type       Type
	Time       domain.Instant
	AuctionID  uuid.UUID
	ExternalID string
	Sequence   int64  // of the event
	BidderID   string // empty for Unsold, which only the host hears of
	Data       Data
}

// Data holds the figures of a notice. Which of them it has depends on its type.
type Data struct {
	Currency   string           `json:"currency"`
	Price      domain.Money     `json:"price,omitzero" doc:"The auction's price; for an offer or a sale, the bidder's, for one unit."`
	MinNextBid domain.Money     `json:"min_next_bid,omitzero"`
	EndsAt     domain.Instant   `json:"ends_at,omitzero"`
	ExpiresAt  domain.Instant   `json:"expires_at,omitzero" doc:"Of an offer."`
	Kind       domain.OfferKind `json:"kind,omitzero" enum:"winner,runner_up,after_sale,correction" doc:"Of an offer."`
	Reason     Reason           `json:"reason,omitzero" enum:"outbid,no_bids,under_reserve,unpaid,corrected,cancelled"`
	Bill
}

// A Bill is the part of a notice that tells a buyer what they owe, or are owed, and to whom.
type Bill struct {
	Charges  domain.Charges `json:"charges,omitzero"`
	OwedBack domain.Money   `json:"owed_back,omitzero" doc:"What this correction leaves owing to a bidder who had paid."`
	SellerID string         `json:"seller_id,omitzero"`
	SaleID   uuid.UUID      `json:"sale_id,omitzero" doc:"Left out for an auction that stands alone."`
}

// A Reason says why a bidder lost, or why a lot is unsold.
type Reason string

// The reasons, beside the statuses that the results give a lot without a buyer.
const (
	ReasonOutbid    Reason = "outbid"
	ReasonCorrected Reason = "corrected"
)

// ID is the same whenever and wherever the notice is derived.
func (n *Notice) ID() uuid.UUID {
	name := binary.BigEndian.AppendUint64(make([]byte, 0, 64), uint64(n.Sequence))
	name = append(append(append(name, n.Type...), ' '), n.BidderID...)
	return uuid.NewSHA1(n.AuctionID, name)
}

// A Message is a notice as clients get it, in the inbox and in a webhook alike.
type Message struct {
	ID         uuid.UUID      `json:"id"`
	Type       Type           `json:"type" example:"outbid"`
	Time       domain.Instant `json:"time"`
	AuctionID  uuid.UUID      `json:"auction_id"`
	ExternalID *string        `json:"external_id"`
	Sequence   int64          `json:"sequence" doc:"Of the event that caused it."`
	BidderID   *string        `json:"bidder_id" doc:"Null for unsold."`
	Data       Data           `json:"data"`
}

// Message returns the notice's outward form.
func (n *Notice) Message() Message {
	return Message{
		n.ID(), n.Type, n.Time, n.AuctionID, view.OrNull(n.ExternalID), n.Sequence, view.OrNull(n.BidderID), n.Data,
	}
}
