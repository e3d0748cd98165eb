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

// DecisionOf returns the answer that a bid's event stands for. An accepted bid has no code.
func DecisionOf(a *domain.Attempt, code domain.Code, sequence int64, hash domain.Digest) Decision {
	return Decision{
		Accepted: code == "", Code: code, Leading: a.Leading, Price: OrNull(a.Price), MinNextBid: a.MinNextBid,
		ReserveMet: ReserveMet(a.Reserve), EndsAt: a.EndsAt, Sequence: sequence, Hash: hash,
		ReceivedAt: a.ReceivedAt, DecidedAt: a.DecidedAt,
	}
}
