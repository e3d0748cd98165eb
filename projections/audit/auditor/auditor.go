// Package auditor checks that an auction's history keeps the promises of the rules.
//
// It is a second opinion on domain.Decide. It reads the fields of the domain's events and
// calls none of the domain's functions, so that one mistake cannot be made in both places
// by sharing it. A test holds it to that.
package auditor

import (
	"errors"
	"fmt"

	"outcry/domain"
)

// An Auditor follows one auction from its first event. The zero value is ready.
type Auditor struct {
	sequence int64
	now      domain.Instant
	terms    domain.Terms
	broken   error

	clock
	book
	charges
	payment
	removal
}

// Check takes the next event, and returns the first promise that it breaks.
func (a *Auditor) Check(event domain.Event, at domain.Instant) error {
	a.sequence++
	_, creation := event.(*domain.AuctionCreated)
	if creation != (a.sequence == 1) {
		return errors.New("an auction is created once, by its first event")
	}
	a.require(at >= a.now, "time runs backwards")
	a.now = at
	if !a.takeOwedVoid(event) {
		a.checkOwedExtension(event)
		a.checkBidding(event)
	}
	a.checkRemoval(event)
	a.checkClock(event)
	a.checkCharges(event)
	a.checkPayment(event)
	return a.broken
}

func (a *Auditor) require(holds bool, otherwise string) {
	if !holds && a.broken == nil {
		a.broken = errors.New(otherwise)
	}
}

func (a *Auditor) requirePrice(recorded, right domain.Money) {
	if recorded != right && a.broken == nil {
		a.broken = fmt.Errorf("the price is %d where the bids give %d", recorded, right)
	}
}

func micros(m domain.Millis) domain.Instant { return domain.Instant(m) * 1000 }
