package projections

import (
	"slices"
	"time"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// A tally is what analytics need to know of an auction's past beyond its state. It changes
// a few times in an auction's life, never with every bid.
//
// The scheduled close is the deadline less what bidding has added to it: it follows an
// operator's change, a pause and an outage, but not a soft close or a linked lot.
type tally struct {
	Extended int64 `json:"extended,omitzero"` // microseconds that bidding has added

	// A bid is late from a minute before the scheduled close. Bids turn late at the first
	// of these sequences, early again at the second if the close was put off, and so on.
	Turns []int64 `json:"turns,omitempty"`
	// Late counts the late bids that stand. While bids are late it is less the auction's
	// BidCount, so that it need not change.
	Late int64 `json:"late,omitzero"`

	// ScheduledPrice is what stood at the scheduled close, once a bid has come after it.
	ScheduledPrice domain.Money `json:"scheduled_price,omitzero"`

	// An offer is missed if it expires, is declined or is cancelled. One that a correction ends is not.
	WinnerMissed   bool `json:"winner_missed,omitzero"`
	RunnerUpMissed bool `json:"runner_up_missed,omitzero"`

	WithdrawnAt domain.Instant `json:"withdrawn_at,omitzero"`
}

// count takes a record that is about to be applied.
func (a *auction) count(r *eventlog.Record) {
	t := &a.Tally
	switch e := r.Event.(type) {
	case *domain.BidPlaced:
		a.countBid(r.Sequence, a.Terms.Rules.TimeOf(e.ReceivedAt, e.DecidedAt))
	case *domain.BidVoided:
		t.countVoid(e, a.Terms.StartingPrice)
		if a.Outcome != nil && e.BidderID == a.Outcome.WinnerID && e.Remaining.Ceiling == 0 {
			t.WinnerMissed = false // counted again, they never won
		}
	case *domain.AuctionExtended:
		if e.Reason != domain.ReasonOutage {
			t.Extended += int64(e.EndsAt - e.From)
		}
	case *domain.OfferMade:
		t.noteOffer(e.Kind, false)
	case *domain.OfferExpired:
		t.noteOffer(e.Kind, true)
	case *domain.OfferDeclined:
		t.noteOffer(e.Kind, true)
	case *domain.OfferCancelled:
		t.noteOffer(e.Kind, true)
	case *domain.OfferPaid:
		t.noteOffer(e.Kind, false)
	case *domain.AuctionWithdrawn:
		t.WithdrawnAt = r.Time
	}
}

func (t *tally) noteOffer(kind domain.OfferKind, missed bool) {
	switch kind {
	case domain.OfferWinner:
		t.WinnerMissed = missed
	case domain.OfferRunnerUp:
		t.RunnerUpMissed = missed
	default:
	}
}

func (a *auction) countBid(sequence int64, at domain.Instant) {
	t := &a.Tally
	scheduled := a.EndsAt - domain.Instant(t.Extended)
	if late := at >= scheduled.Add(-time.Minute); late != t.lateNow() {
		t.Late, a.restated = a.lateBids(), true
		if t.Turns = append(t.Turns, sequence); late {
			t.Late -= a.BidCount
		}
	}
	if overtime := at >= scheduled; overtime != (t.ScheduledPrice != 0) {
		if t.ScheduledPrice, a.restated = 0, true; overtime {
			t.ScheduledPrice = max(a.Lead.Price, a.Terms.StartingPrice)
		}
	}
}

func (t *tally) countVoid(e *domain.BidVoided, startingPrice domain.Money) {
	for _, sequence := range e.BidSequences {
		if turns, _ := slices.BinarySearch(t.Turns, sequence+1); turns%2 == 1 {
			t.Late--
		}
		if t.lateNow() {
			t.Late++ // as BidCount falls
		}
	}
	t.ScheduledPrice = min(t.ScheduledPrice, max(e.Lead.Price, startingPrice))
}

func (t *tally) lateNow() bool { return len(t.Turns)%2 == 1 }

func (a *auction) lateBids() int64 {
	if a.Tally.lateNow() {
		return a.Tally.Late + a.BidCount
	}
	return a.Tally.Late
}
