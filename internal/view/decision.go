package view

import (
	"encoding/hex"
	"strconv"
	"time"

	"outcry/domain"
)

// Decision answers a bid. Its state is that right after the bid and any extension that it caused.
type Decision struct {
	Accepted   bool           `json:"accepted"`
	Code       domain.Code    `json:"code,omitzero" doc:"Why it was refused." example:"BID_TOO_LOW"`
	Leading    bool           `json:"leading" doc:"False for an accepted bid that an earlier maximum answered, and for a sealed bid."`
	Price      *domain.Money  `json:"price" doc:"Null before any bid, and while bids are sealed."`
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

// AppendJSON writes what json.Marshal would, without the reflection that was the largest part of a bid's handler.
// Nothing in a decision is users' text, so nothing needs escaping.
func (d *Decision) AppendJSON(b []byte) []byte {
	b = strconv.AppendBool(append(b, `{"accepted":`...), d.Accepted)
	if d.Code != "" {
		b = append(append(append(b, `,"code":"`...), d.Code...), '"')
	}
	b = strconv.AppendBool(append(b, `,"leading":`...), d.Leading)
	if d.Price == nil {
		b = append(b, `,"price":null`...)
	} else {
		b = strconv.AppendInt(append(b, `,"price":`...), int64(*d.Price), 10)
	}
	b = strconv.AppendInt(append(b, `,"min_next_bid":`...), int64(d.MinNextBid), 10)
	if d.ReserveMet == nil {
		b = append(b, `,"reserve_met":null`...)
	} else {
		b = strconv.AppendBool(append(b, `,"reserve_met":`...), *d.ReserveMet)
	}
	b = d.EndsAt.Time().AppendFormat(append(b, `,"ends_at":"`...), time.RFC3339Nano)
	b = strconv.AppendInt(append(b, `","sequence":`...), d.Sequence, 10)
	b = hex.AppendEncode(append(b, `,"hash":"`...), d.Hash[:])
	b = d.ReceivedAt.Time().AppendFormat(append(b, `","received_at":"`...), time.RFC3339Nano)
	b = d.DecidedAt.Time().AppendFormat(append(b, `","decided_at":"`...), time.RFC3339Nano)
	return append(b, `"}`...)
}
