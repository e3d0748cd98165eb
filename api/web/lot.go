package web

import (
	"fmt"
	"hash/crc32"
	"strings"
	"unicode"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/view"
)

// lot is the API's view of an auction, with the words that the pages use for it.
type lot struct{ view.Auction }

type lots = wire.Page[lot]

const tints = 6 // in bidder.css

// Tint is the colour of the plate that stands in for a picture.
func (l lot) Tint() uint32 { return crc32.ChecksumIEEE([]byte(l.Title)) % tints }

// Initial is the letter on that plate.
func (l lot) Initial() string {
	for _, letter := range l.Title {
		if unicode.IsLetter(letter) {
			return strings.ToUpper(string(letter))
		}
	}
	return "·"
}

// Number is the lot's number in its sale, or "".
func (l lot) Number() string { return client.OrZero(l.Lot).LotNumber }

// Name tells a lot from every other of its sale, which its title may not.
func (l lot) Name() string {
	if l.Number() == "" {
		return l.Title
	}
	return "Lot " + l.Number() + ": " + l.Title
}

func (l lot) Shown() domain.Money {
	switch {
	case l.Purchase != nil:
		return l.Purchase.Price
	case l.Offer != nil && l.Offer.Amount != 0:
		return l.Offer.Amount
	case l.Price != nil:
		return *l.Price
	}
	return l.StartingPrice
}

// PriceLabel says what Shown is.
func (l lot) PriceLabel() string {
	if l.Quantity > 1 {
		return fmt.Sprintf("%s, each of %d", l.priceName(), l.Quantity)
	}
	return l.priceName()
}

func (l lot) priceName() string {
	switch {
	case l.Purchase != nil && l.Status == domain.StatusSettled:
		return "Sold for"
	case l.Purchase != nil && l.Correction != nil:
		return "Corrected price"
	case l.Offer != nil && l.Offer.Amount != 0 && l.Offer.Kind != domain.OfferWinner:
		return "Offered at"
	case l.Unopened():
		return "Sealed bids from"
	case l.Price == nil:
		return "Starting price"
	case l.Rules.Pays == domain.PaysSecond:
		return "Winner's price"
	case l.Status.Open():
		return "Current bid"
	case l.Purchase != nil:
		return "Winning bid"
	}
	return "Highest bid"
}

// Usual is what the lot is thought to cost. A bid of many times that gets a warning.
func (l lot) Usual() domain.Money {
	estimates := client.OrZero(l.Lot)
	return max(l.MinNextBid, client.OrZero(estimates.LowEstimate), client.OrZero(estimates.HighEstimate))
}

// State is the status in a word.
func (l lot) State() string {
	switch l.Status {
	case domain.StatusScheduled:
		return "Upcoming"
	case domain.StatusSettled:
		return "Sold"
	default:
		return words(string(l.Status))
	}
}

// Sealed reports whether the lot takes sealed bids, and Unopened whether they are still a secret.
func (l lot) Sealed() bool   { return l.Format == domain.Sealed }
func (l lot) Unopened() bool { return l.Sealed() && l.Outcome == nil }

// UnderReserve reports whether there is a reserve, and it is known not to be met.
func (l lot) UnderReserve() bool { return l.ReserveMet != nil && !*l.ReserveMet && !l.Unopened() }

// ReserveNote says what anyone may know of the reserve, if there is one.
func (l lot) ReserveNote() string {
	switch {
	case l.ReserveMet == nil:
		return ""
	case l.Unopened():
		return "Has a reserve"
	case *l.ReserveMet:
		return "Reserve met"
	}
	return "Reserve not met"
}
