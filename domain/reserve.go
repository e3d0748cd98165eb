package domain

// A Reserve is all that the public may know of a reserve price.
type Reserve string

// The states of a reserve.
const (
	ReserveNone  Reserve = ""
	ReserveUnmet Reserve = "unmet"
	ReserveMet   Reserve = "met"
)

func (t *Terms) reserveAt(price Money) Reserve {
	switch {
	case t.ReservePrice == 0:
		return ReserveNone
	case price < t.ReservePrice:
		return ReserveUnmet
	}
	return ReserveMet
}

// Reserve says whether the public price has reached the reserve.
func (a *Auction) Reserve() Reserve { return a.Terms.reserveAt(a.Lead.Price) }

// LowerReserve lowers the reserve, or removes it with 0. The price never moves.
type LowerReserve struct {
	ReservePrice Money `json:"reserve_price"`
	Cause        `json:"cause,omitzero"`
}

// ReserveLowered holds the new reserve, which is as secret as the old.
type ReserveLowered LowerReserve

func (*ReserveLowered) Type() EventType { return "ReserveLowered" }

func (e *ReserveLowered) evolve(a *Auction, _ Instant) {
	a.Terms = a.Terms.withReserve(e.ReservePrice)
}

func (c LowerReserve) decide(s *State, f Facts) ([]Event, error) {
	if err := s.mustBeOpen(); err != nil {
		return nil, err
	}
	if c.ReservePrice >= s.Terms.ReservePrice {
		return nil, &Refusal{CodeUnfairToBidders, "reserve_price must be under the present reserve", "reserve_price"}
	}
	if err := s.Terms.withReserve(c.ReservePrice).validatePrices(); err != nil {
		return nil, err
	}
	return []Event{&ReserveLowered{c.ReservePrice, c.stamped(f)}}, nil
}

func (t *Terms) withReserve(price Money) *Terms {
	changed := *t
	changed.ReservePrice = price
	return &changed
}
