package domain

// LowerReserves takes a percentage off the reserve of every open lot, down to its
// starting price at most. 100 removes the reserves.
type LowerReserves struct {
	Percent int `json:"percent"`
	Cause   `json:"cause,omitzero"`
}

func (c LowerReserves) decideSale(_ *Sale, lots []*State, f Facts) ([]Change, error) {
	if err := within("percent", c.Percent, 1, 100); err != nil {
		return nil, err
	}
	var changes []Change
	for _, lot := range lots {
		reserve := lot.Terms.ReservePrice
		lowered := reserve - reserve*Money(c.Percent)/100
		if lowered > 0 {
			lowered = max(lowered, lot.Terms.StartingPrice)
		}
		if !lot.Status.Open() || lowered == reserve {
			continue
		}
		events, err := Decide(lot, LowerReserve{lowered, c.Cause}, f)
		if err != nil {
			return nil, LotErrors{{Number: lot.Terms.Lot.Number, Err: err}}
		}
		changes = append(changes, Change{lot.ID, events})
	}
	return changes, nil
}
