package audit

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// A redecider decides each of an auction's commands again, from the facts that the first
// of its events records, and compares all the events that it gives with the history.
type redecider struct {
	owed    []domain.Event // the rest of the last decision
	owedAt  domain.Instant
	recount domain.Recount
}

// check takes the record that follows s, which may have lost its text to an erasure.
func (d *redecider) check(s *domain.State, r eventlog.Record, erased bool) error {
	if len(d.owed) == 0 {
		command := domain.CommandOf(r.Event, r.Time)
		if command == nil {
			return fmt.Errorf("no command gives %s here", r.Event.Type())
		}
		facts := factsOf(r)
		facts.Recount = &d.recount
		events, err := domain.Decide(s, command, facts)
		if amended, ok := r.Event.(*domain.AuctionAmended); ok && erased {
			events, err = decideErased(s, amended, facts)
		}
		if err != nil {
			return fmt.Errorf("the rules refuse this %s: %w", r.Event.Type(), err)
		}
		if len(events) == 0 {
			return fmt.Errorf("the rules give no %s at that time", r.Event.Type())
		}
		d.owed, d.owedAt = events, r.Time
	}
	if r.Time != d.owedAt {
		return fmt.Errorf("the rules give %s here, at the time of the event before", d.owed[0].Type())
	}
	if err := compare(d.owed[0], r.Event); err != nil && !refusedAsInFormat1(s, d.owed[0], r.Event) {
		return err
	}
	d.owed = d.owed[1:]
	d.recount.Add(r.Event)
	return nil
}

// refusedAsInFormat1 reports whether a recorded refusal differs from the decided one only as the first release's rule
// did. That told a leader who sent their maximum again, and was over their limit, OVER_SPENDING_LIMIT if the maximum
// reached an unmet reserve. Both rules refuse the bid, and no later decision reads a refusal's code, so the events need
// not say which rule applied.
func refusedAsInFormat1(s *domain.State, decided, recorded domain.Event) bool {
	now, refused := decided.(*domain.BidRejected)
	if !refused || now.Code != domain.CodeMaximumNotRaised {
		return false
	}
	// Today's rule takes a bid that reaches the reserve unless it is over the limit, so this one is.
	reachesReserve := s.Reserve() == domain.ReserveUnmet && now.MaxAmount >= s.Terms.ReservePrice
	then := &domain.BidRejected{Attempt: now.Attempt, Code: domain.CodeOverSpendingLimit}
	return reachesReserve && compare(then, recorded) == nil
}

func factsOf(r eventlog.Record) domain.Facts {
	facts := domain.Facts{ReceivedAt: domain.CauseOf(r.Event).ReceivedAt, DecidedAt: r.Time}
	if bid := eventlog.AttemptOf(r.Event); bid != nil {
		facts.ReceivedAt, facts.Account = bid.ReceivedAt, bid.Account
	}
	switch created := r.Event.(type) {
	case *domain.AuctionCreated:
		facts.Secret = func() domain.Digest { return created.Secret }
	case *domain.SaleCreated:
		facts.Secret = func() domain.Digest { return created.Secret }
	}
	if voided, ok := r.Event.(*domain.BidVoided); ok {
		facts.Accounts = func(bidderID string) domain.Account { return voided.Accounts[bidderID] }
	}
	if corrected, ok := r.Event.(*domain.ResultCorrected); ok {
		facts.Accounts = func(string) domain.Account {
			if corrected.Offered { // perhaps for a limit, whose size plays no part
				return domain.Account{TaxExempt: corrected.TaxExempt, Limit: 1}
			}
			return domain.Account{}
		}
	}
	if blocked := blockedIn(r.Event); blocked != nil {
		facts.Blocked = func(bidderID string) bool { return slices.Contains(blocked, bidderID) }
	}
	return facts
}

// blockedIn returns the bidders whom an event records as blocked.
func blockedIn(event domain.Event) []string {
	switch e := event.(type) {
	case *domain.BidRejected:
		if e.Code == domain.CodeBidderBlocked {
			return []string{e.BidderID}
		}
	case *domain.OfferMade:
		return e.Blocked
	case *domain.OfferExpired:
		return e.Blocked
	case *domain.ResultCorrected:
		return e.Blocked
	case *domain.PaymentReversed:
		return e.Blocked
	case *domain.OfferCancelled:
		return e.Blocked
	}
	return nil
}

func compare(decided, recorded domain.Event) error {
	switch {
	case decided.Type() != recorded.Type():
		return fmt.Errorf("the rules give %s here, not %s", decided.Type(), recorded.Type())
	case equal[domain.BidPlaced](decided, recorded), equal[domain.BidRejected](decided, recorded):
		return nil
	}
	return difference("the rules give", decided, recorded)
}

func equal[T comparable, P interface {
	*T
	domain.Event
}](a, b domain.Event) bool {
	x, ok := a.(P)
	return ok && *x == *b.(P)
}

// difference names the first member in which the JSON of two values differs, if any does.
func difference[T any](source string, right, found T) error {
	var members [2]map[string]jsontext.Value
	var names []string
	for i, value := range []T{right, found} {
		text, err := json.Marshal(value, json.Deterministic(true))
		if err != nil {
			return err
		}
		if err := json.Unmarshal(text, &members[i]); err != nil {
			return err
		}
		for name := range members[i] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		if a, b := members[0][name], members[1][name]; !bytes.Equal(a, b) {
			return fmt.Errorf("%s %s %.200s, not %.200s", source, name, a, b)
		}
	}
	return nil
}
