package view

import "outcry/domain"

// Decision answers a bid. Its state is that right after the bid and any extension that it caused.
type Decision struct {
	Accepted   bool           `json:"accepted"`
	Code       domain.Code    `json:"code,omitzero" doc:"Why it was refused." example:"BID_TOO_LOW"`
	Leading    bool           `json:"leading" doc:"False for an accepted bid that an earlier maximum answered."`
	Price      *domain.Money  `json:"price" doc:"Null before any bid."`
	MinNextBid domain.Money   `json:"min_next_bid"`
	ReserveMet *bool          `json:"reserve_met" doc:"Null with no reserve."`
	EndsAt     domain.Instant `json:"ends_at"`
	Sequence   int64          `json:"sequence" doc:"Of the bid's event. With the hash, it is the bidder's receipt."`
	Hash       domain.Digest  `json:"hash"`
	ReceivedAt domain.Instant `json:"received_at"`
	DecidedAt  domain.Instant `json:"decided_at"`
}

// DecisionOf returns the answer that a BidPlaced or a BidRejected stands for.
func DecisionOf(event domain.Event, sequence int64, hash domain.Digest) Decision {
	d := Decision{Sequence: sequence, Hash: hash}
	switch e := event.(type) {
	case *domain.BidPlaced:
		d.Accepted = true
		d.describe(&e.Attempt)
	case *domain.BidRejected:
		d.Code = e.Code
		d.describe(&e.Attempt)
	}
	return d
}

func (d *Decision) describe(a *domain.Attempt) {
	d.Leading, d.Price, d.MinNextBid, d.ReserveMet = a.Leading, OrNull(a.Price), a.MinNextBid, ReserveMet(a.Reserve)
	d.EndsAt, d.ReceivedAt, d.DecidedAt = a.EndsAt, a.ReceivedAt, a.DecidedAt
}
