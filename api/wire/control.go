package wire

import (
	"github.com/google/uuid"

	"outcry/domain"
)

// Why is embedded in the body of a write that records who asked for it.
type Why struct {
	Actor  string `json:"actor,omitzero" doc:"Your id for the person behind the key."`
	Reason string `json:"reason,omitzero"`
}

// Asking is a body that says who asked for it, most often by embedding Why. The server makes that the write's cause.
type Asking interface{ Asked() Why }

func (w Why) Asked() Why { return w }

// RescheduleRequest moves an auction's close.
type RescheduleRequest struct {
	EndsAt domain.Instant `json:"ends_at,omitzero"`
	By     domain.Millis  `json:"by_ms,omitzero" doc:"Instead of ends_at. Below 0 is earlier."`
	Why
}

// ReserveRequest lowers an auction's reserve.
type ReserveRequest struct {
	ReservePrice *domain.Money `json:"reserve_price" minimum:"0" doc:"0 removes the reserve."`
	Why
}

// OfferRequest makes an offer.
type OfferRequest struct {
	BidderID  string         `json:"bidder_id,omitzero" doc:"Required for an unsold lot. Otherwise it is the runner-up."`
	Amount    domain.Money   `json:"amount,omitzero" minimum:"1" doc:"By default the bidder's highest bid, and for an unsold lot at most its last price."`
	ExpiresAt domain.Instant `json:"expires_at,omitzero" doc:"By default, one payment window from now."`
	DryRun    bool           `json:"dry_run,omitzero" doc:"Show the offer, and make none."`
	Preview   string         `json:"preview,omitzero" minLength:"1" doc:"A dry run's token. If the offer would now differ, none is made."`
	Why
}

// OfferExtension gives an offer more time.
type OfferExtension struct {
	ExpiresAt domain.Instant `json:"expires_at"`
	Why
}

// PaymentRequest reports that an offer was paid.
type PaymentRequest struct {
	BidderID string        `json:"bidder_id"`
	Total    *domain.Money `json:"total,omitzero" doc:"What they paid. It is refused unless that is the sum due."`
	Why
}

// DeclineRequest turns an offer down.
type DeclineRequest struct {
	BidderID string `json:"bidder_id,omitzero" doc:"Required with a key. A token may leave it out."`
	Why
}

// SaleResumption starts the clocks of a sale's paused lots.
type SaleResumption struct {
	PausedAt domain.Instant `json:"paused_at,omitzero" doc:"Only the lots with this paused_at, as one pause of the sale leaves them."`
	Why
}

// SaleShift moves the closes of a sale's lots.
type SaleShift struct {
	By domain.Millis `json:"by_ms" doc:"Below 0 is earlier, which needs all open lots to be without bids."`
	Why
}

// ReserveCut lowers the reserves of a sale's lots.
type ReserveCut struct {
	Percent int `json:"percent" minimum:"1" maximum:"100" doc:"A reserve stops at its starting price. 100 removes it."`
	Why
}

// SalePayment reports a buyer's payment for several lots.
type SalePayment struct {
	BidderID   string        `json:"bidder_id"`
	AuctionIDs []uuid.UUID   `json:"auction_ids,omitzero" minItems:"1" doc:"Exactly these lots, or none. By default, all that is due; an offer is paid only when named."`
	Total      *domain.Money `json:"total,omitzero" doc:"What they paid. It is refused unless that is the sum due."`
	Why
}

// ChangedLots answers an action on a whole sale.
type ChangedLots struct {
	LotsChanged int         `json:"lots_changed"`
	AuctionIDs  []uuid.UUID `json:"auction_ids"`
}
