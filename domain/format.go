package domain

import (
	"cmp"
	"errors"
)

// A Format is a way of bidding. All formats share one lifecycle: the draft, the start, pauses, outages, voids,
// the close, offers and payment. The zero value is Timed, so terms that name none are timed.
type Format string

// The formats.
const (
	Timed  Format = ""       // ascending bids in the open, until a deadline
	Sealed Format = "sealed" // one hidden bid each, opened at the deadline
)

var formats = map[Format]format{Timed: timed{}, Sealed: sealed{}}

// A format answers all that the lifecycle may not know: how a price is found, and what is secret. It holds no state.
//
// What it lets everyone know is the auction's Lead. Views, watchers, notices and projections read that and nothing
// else of the bidding, so a format keeps a secret by keeping it out of the Lead.
type format interface {
	// adapt returns a preset's rules as this format runs by them. Those that no preset sets stay as they were.
	adapt(preset, were Rules) Rules
	// validate refuses a rule or a buy-now price that would have no effect.
	validate(r *Rules, buyNowPrice Money) error

	// minNextBid and maxBid bound the amount of the next bid, as anyone may know them.
	minNextBid(t *Terms, lead Lead) Money
	maxBid(t *Terms, lead Lead) Money
	// refuses returns why a bid is not admitted, if it is not. Its time and its bidder have passed already.
	refuses(s *State, bid Bid, account Account) Code
	// leadAfter and entryAfter count an admitted bid: in public, and in its bidder's entry of the ledger.
	leadAfter(t *Terms, lead Lead, bid Bid, alias int) Lead
	entryAfter(entry, bid Bidder) Bidder
	// award returns the best bidder at the deadline, and their price. A price under the reserve sells nothing.
	award(s *State) Lead

	// stakeOf returns the highest price at which a bidder can win an open auction.
	stakeOf(s *State, bidderID string) Money
	// exposed returns the one bidder whose stake a void can raise, given whose bids it took and the lead that it left.
	exposed(voidedID string, lead Lead) (bidderID string)
	// commit adds the hammers at stake in an open auction to a sum, times a sign. Given a bidder, it may leave out
	// those that no bid of theirs can change.
	commit(sum commitments, s *State, bidderID string, sign Money)

	// previewsLimits reports whether a dry run may tell how a stake compares with a spending limit.
	previewsLimits() bool
	// announced returns as much of an accepted bid as keys may see when it is made, and disclosed as much as they
	// may see with the auction as it stands now. If a void has taken back the price after it, that is secret again.
	announced(bid *Attempt) Bid
	disclosed(bid *Attempt, now *Auction, takenBack bool) Bid
	// opened reports whether no accepted bid is a secret from any key.
	opened(a *Auction) bool
}

func (t *Terms) format() format { return formats[t.Format] }

func (f Format) String() string { return cmp.Or(string(f), "timed") }

// MarshalText writes the format's name.
func (f Format) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText reads a format's name.
func (f *Format) UnmarshalText(text []byte) error {
	for known := range formats {
		if known.String() == string(text) {
			*f = known
			return nil
		}
	}
	return errors.New("must be timed or sealed")
}

// A Lead is who is known to be ahead, and at what price. It is zero while nobody is.
type Lead struct {
	BidderID string `json:"bidder_id"`
	Alias    int    `json:"alias"`
	Ceiling  Money  `json:"ceiling"` // secret while it is above Price
	Price    Money  `json:"price"`
}

// MinNextBid is the least that a challenger may bid.
func (a *Auction) MinNextBid() Money { return a.Terms.format().minNextBid(a.Terms, a.Lead) }

// MaxBid is the most that a challenger may name as an amount.
func (a *Auction) MaxBid() Money { return a.Terms.format().maxBid(a.Terms, a.Lead) }

// EntryAfter returns a bidder's entry in the ledger once one more of their accepted bids is counted, as far as
// voids have left it standing.
func (a *Auction) EntryAfter(entry Bidder, bid *BidPlaced, sequence int64) Bidder {
	exempt := entry.TaxExempt || bid.Account.TaxExempt
	if ceiling := a.standingCeiling(bid.BidderID, sequence, bid.Ceiling()); ceiling > 0 {
		entry = a.Terms.format().entryAfter(entry, Bidder{Ceiling: ceiling, Sequence: sequence})
	}
	entry.Alias, entry.TaxExempt = bid.Alias, exempt
	return entry
}
