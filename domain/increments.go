package domain

import "cmp"

const maxBands = 100

// A Band gives the step for prices from From up to the next band.
type Band struct {
	From Money `json:"from"`
	Step Money `json:"step"`
}

// Increments is a rising list of bands that starts at 0.
type Increments []Band

// Step returns the step of the last band that starts at or below x.
func (bands Increments) Step(x Money) Money {
	i := len(bands) - 1
	for i > 0 && bands[i].From > x {
		i--
	}
	return bands[i].Step
}

func (bands Increments) validate() error {
	if len(bands) == 0 || len(bands) > maxBands {
		return invalid("rules.increments", "must have 1 to %d bands", maxBands)
	}
	if bands[0].From != 0 {
		return invalid("rules.increments[0].from", "must be 0")
	}
	lowest := Money(0)
	for i, band := range bands {
		err := cmp.Or(within("from", band.From, lowest, MaxMoney), within("step", band.Step, 1, MaxMoney))
		if err != nil {
			return ofItem("rules.increments", i, err)
		}
		lowest = band.From + 1
	}
	return nil
}
