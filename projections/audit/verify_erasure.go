package audit

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// An Erasure says what was erased from a history that holds up.
type Erasure struct {
	AuctionID uuid.UUID      `json:"auction_id"`
	Sequence  int64          `json:"sequence" doc:"Of its AuctionErased."`
	Hash      domain.Digest  `json:"hash" doc:"Of that event. As a receipt, it pins what is left of the erased ones."`
	Time      domain.Instant `json:"time"`
	Fields    []string       `json:"fields"`
	Events    []int64        `json:"events" doc:"The sequences of the events that lost those fields."`
	Remaining []int64        `json:"remaining,omitempty" doc:"Those that still have them, until the erasure finishes."`
}

// An erasureCheck lets an event whose text is gone differ from its hash, until the erasure that must vouch for it.
type erasureCheck struct {
	owed     []domain.ErasedEvent // the events that differ, each with the hash that it has now
	withText []int64
	found    *Erasure
}

// excuses is given each record with the hash that its data gives. It reports whether the record is taken to be erased.
func (c *erasureCheck) excuses(r eventlog.Record, hash domain.Digest) bool {
	switch {
	case !domain.HoldsContent(r.Event):
		return false
	case !looksErased(r.Event):
		c.withText = append(c.withText, r.Sequence)
		return false
	case hash != r.Hash:
		c.owed = append(c.owed, domain.ErasedEvent{Sequence: r.Sequence, Digest: hash})
	}
	return len(c.owed) > 0 // An amendment that had no text to lose still followed one that had.
}

func looksErased(event domain.Event) bool {
	return domain.HoldsContent(event) && reflect.DeepEqual(event, domain.Erased(event))
}

// settle takes an erasure that matches its own hash.
func (c *erasureCheck) settle(r eventlog.Record, e *domain.AuctionErased) error {
	vouched := make(map[domain.ErasedEvent]bool, len(e.Events))
	for _, entry := range e.Events {
		vouched[entry] = true
	}
	c.found = &Erasure{
		AuctionID: r.Stream, Sequence: r.Sequence, Hash: r.Hash, Time: r.Time,
		Fields: domain.ErasedFields, Remaining: c.withText,
	}
	for _, left := range c.owed {
		if !vouched[left] {
			problem := fmt.Sprintf("it is not what the erasure at %d left, so it was changed afterwards", r.Sequence)
			return &Fault{r.Stream, left.Sequence, problem}
		}
		c.found.Events = append(c.found.Events, left.Sequence)
	}
	c.owed = nil
	return nil
}

func (c *erasureCheck) finish(stream uuid.UUID) error {
	if len(c.owed) > 0 {
		return &Fault{stream, c.owed[0].Sequence, "it does not match its hash, and no erasure accounts for that"}
	}
	return nil
}

// decideErased decides an amendment again as far as that can be done without its text. The text may have been all that
// it changed, so other metadata stands in for it.
func decideErased(s *domain.State, recorded *domain.AuctionAmended, facts domain.Facts) ([]domain.Event, error) {
	command := domain.Amend{Patch: recorded.Patch, Cause: recorded.Cause}
	command.Patch.Title = nil
	if s.Status.Open() { // afterwards only rates can change
		command.Patch.Metadata = json.RawMessage(fmt.Appendf(nil, `{"erased":%d}`, s.Sequence))
	}
	events, err := domain.Decide(s, command, facts)
	if err != nil || len(events) == 0 {
		return nil, err
	}
	if decided, ok := domain.Erased(events[0]).(*domain.AuctionAmended); ok {
		isKept := func(field string) bool { return !slices.Contains(domain.ErasedFields, field) }
		changed := slices.DeleteFunc(slices.Clone(recorded.Changed), isKept)
		for _, field := range decided.Changed {
			if isKept(field) {
				changed = append(changed, field)
			}
		}
		decided.Changed, decided.Patch.Title = slices.Sorted(slices.Values(changed)), recorded.Patch.Title
		events[0] = decided
	}
	return events, nil
}
