package domain

import (
	"slices"

	"github.com/google/uuid"
)

// A Status is where an auction stands in its life.
type Status string

// The statuses.
const (
	StatusDraft     Status = "draft"
	StatusScheduled Status = "scheduled"
	StatusLive      Status = "live"
	StatusPaused    Status = "paused"
	StatusClosed    Status = "closed"
	StatusSettled   Status = "settled"
	StatusUnsold    Status = "unsold"
	StatusWithdrawn Status = "withdrawn"
	StatusCancelled Status = "cancelled"
)

// Open reports whether bidding has yet to end.
func (s Status) Open() bool {
	return s == StatusLive || s == StatusScheduled || s == StatusPaused || s == StatusDraft
}

// An Outcome is how bidding ended. It never changes.
type Outcome struct {
	Result   Result  `json:"result"`
	WinnerID string  `json:"winner_id,omitzero"`
	Price    Money   `json:"price,omitzero"`
	ClosedAt Instant `json:"closed_at"`
}

// Auction is the state that events give, without the ledger of bidders. Its size
// does not grow with bids, and Evolve never writes through its pointers or slices,
// so a plain copy is a safe snapshot. It holds secrets: show it only through a view.
type Auction struct {
	ID        uuid.UUID `json:"id"`
	Sequence  int64     `json:"sequence"` // of the last event applied
	Terms     *Terms    `json:"terms"`
	SaleRates *Rates    `json:"sale_rates,omitzero"`
	Status    Status    `json:"status"`
	CreatedAt Instant   `json:"created_at"`

	StartsAt      Instant `json:"starts_at,omitzero"`
	EndsAt        Instant `json:"ends_at,omitzero"`
	Extensions    int     `json:"extensions,omitzero"` // by soft close
	PausedAt      Instant `json:"paused_at,omitzero"`  // of the latest pause
	ResumedAt     Instant `json:"resumed_at,omitzero"`
	DeadlineSetAt Instant `json:"deadline_set_at,omitzero"` // this and the next are for the outage rule of format 1
	LastOutage    Outage  `json:"last_outage,omitzero"`

	Lead     Lead    `json:"lead,omitzero"`
	BidCount int64   `json:"bid_count,omitzero"`
	Bidders  int     `json:"bidders,omitzero"` // aliases given out
	Voided   []int64 `json:"voided,omitempty"` // the sequences of void bids, sorted

	Lowered []Lowering `json:"lowered,omitempty"` // by voids, to keep bidders within their spending limits

	TakenDownAt Instant  `json:"taken_down_at,omitzero"`
	Hidden      *Content `json:"hidden,omitzero"` // what the take-down moved out of Terms, until it is erased
	ErasedAt    Instant  `json:"erased_at,omitzero"`

	Outcome    *Outcome    `json:"outcome,omitzero"`
	Offer      *Offer      `json:"offer,omitzero"`    // the open one
	Purchase   *Purchase   `json:"purchase,omitzero"` // read it through Buyer
	Settlement *Settlement `json:"settlement,omitzero"`
	Lapsed     []string    `json:"lapsed,omitempty"`     // bidders whose offer expired
	StruckID   string      `json:"struck_id,omitzero"`   // the bidder with a strike from this auction
	TaxExempt  []string    `json:"tax_exempt,omitempty"` // has each exempt party; the ledger knows of other bidders

	Correction *Correction `json:"correction,omitzero"` // the latest
	Undone     bool        `json:"undone,omitzero"`     // a correction or a cancellation has freed a buyer
	Refunds    []Refund    `json:"refunds,omitempty"`
	RelistedAs uuid.UUID   `json:"relisted_as,omitzero"`
}

// Evolve applies the auction's next event, which was decided at the given time.
func (a *Auction) Evolve(event Event, at Instant) {
	a.Sequence++
	if e, ok := event.(auctionEvent); ok {
		e.evolve(a, at)
	}
}

// Public reports whether the auction has been published. A withdrawn draft has not.
func (a *Auction) Public() bool { return a.EndsAt != 0 }

// IsVoid reports whether the bid with this sequence has been voided.
func (a *Auction) IsVoid(sequence int64) bool {
	_, found := slices.BinarySearch(a.Voided, sequence)
	return found
}
