package domain

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"hash"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
)

// A Promise is embedded in each command that has a dry run. It is checked in the decision itself, so nothing can come
// between the check and the effect.
type Promise struct {
	Preview string `json:"preview,omitzero"` // if set, the command is refused unless its effect has this token
}

func (p Promise) promise() Promise { return p }

func promiseOf[C any](command C) Promise {
	if promising, ok := any(command).(interface{ promise() Promise }); ok {
		return promising.promise()
	}
	return Promise{}
}

// Keep takes how a command would end, and returns its error. The effect is asked for only if something was promised.
func (p Promise) Keep(refusal error, effect func() string) error {
	_, refused := errors.AsType[*Refusal](refusal)
	switch {
	case p.Preview == "", errors.Is(refusal, ErrSaleChanged):
	case refused:
		return refuse(CodePreviewStale, "things have changed since the preview, and nothing was done: %v", refusal)
	case refusal == nil && effect() != p.Preview:
		return refuse(CodePreviewStale,
			"the effect would differ from the preview, so nothing was done; preview it again")
	}
	return refusal
}

// A Preview sums up an effect as a token. It takes in only what its caller is shown, so a token tells no secret, and
// leaves out the times that depend on when the command is sent.
type Preview struct{ sum hash.Hash }

// NewPreview returns the preview of no effect on a subject.
func NewPreview(subject string) Preview {
	p := Preview{sha256.New()}
	p.sum.Write([]byte(subject))
	return p
}

// Token returns what a caller sends back.
func (p Preview) Token() string { return base64.RawURLEncoding.EncodeToString(p.sum.Sum(nil)[:18]) }

// Include takes in the token of a part of the effect.
func (p Preview) Include(token string) { note(p, token) }

func note[T any](p Preview, part T) {
	_ = json.MarshalWrite(p.sum, part, json.Deterministic(true)) // all of it is JSON in an event too
}

// add takes in what one command's events do to an auction.
func (p Preview) add(before *Auction, events []Event) {
	after := *before
	for _, event := range events {
		after.Evolve(event, 0)
		if void, ok := event.(*BidVoided); ok && void.OverLimit && !after.PreviewsLimits() {
			continue
		}
		note(p, event.Type())
		p.addDetail(before, event)
	}
	if _, created := events[0].(*AuctionCreated); !created {
		note(p, after.ID)
	}
	note(p, after.StruckID)
	if after.Outcome != nil {
		note(p, settlingOf(before))
		note(p, settlingOf(&after))
	}
}

func (p Preview) addDetail(before *Auction, event Event) {
	switch e := event.(type) {
	case *AuctionCreated:
		note(p, e.Terms)
		note(p, e.SaleRates)
	case *AuctionAmended:
		note(p, membersOf(before.Terms, e.Changed))
		note(p, membersOf(&e.Terms, e.Changed))
	case *ReserveLowered:
		note(p, []Money{before.Terms.ReservePrice, e.ReservePrice})
	case *AuctionPublished:
		note(p, []int64{before.Sequence, int64(e.EndsAt)})
	case *AuctionWithdrawn:
		note(p, before.BidCount > 0)
	case *BidVoided:
		note(p, e.BidSequences)
		note(p, []string{before.Lead.BidderID, e.Lead.BidderID})
		note(p, e.Lead.Price)
		for _, lowering := range e.Lowered {
			if before.PreviewsLimits() {
				note(p, lowering.BidderID)
			}
		}
	}
}

// settling is who pays what for an auction that has closed.
type settling struct {
	Party   string
	Charges Charges
	Bound   bool
	Paid    bool
	Refunds []Refund
}

func settlingOf(a *Auction) settling {
	party, _ := a.Party()
	return settling{party, a.Charges(), a.Purchase != nil, a.Settlement != nil, a.Refunds}
}

// membersOf returns some of the terms, by their names in a Patch.
func membersOf(t *Terms, names []string) (values []jsontext.Value) {
	var members map[string]jsontext.Value
	text, _ := json.Marshal(t.asPatch(), json.Deterministic(true))
	_ = json.Unmarshal(text, &members)
	for _, name := range names {
		values = append(values, members[name])
	}
	return values
}

// PreviewOf returns the token of what a command's events do to an auction.
func PreviewOf(before *Auction, events []Event) string {
	p := NewPreview("")
	if len(events) > 0 {
		p.add(before, events)
	}
	return p.Token()
}

// PreviewOfSale returns the token of what a command's changes do to a sale's lots.
func PreviewOfSale(s *Sale, lots []*State, changes []Change) string {
	byID := make(map[uuid.UUID]*Auction, len(lots))
	for _, lot := range lots {
		byID[lot.ID] = &lot.Auction
	}
	p := NewPreview(s.ID.String())
	for _, change := range changes {
		if _, publishes := change.Events[0].(*SalePublished); publishes {
			note(p, s.Terms)
		}
		if change.Stream == s.ID {
			continue
		}
		lot, existed := byID[change.Stream]
		if !existed { // perhaps by an earlier change in this list
			lot = &Auction{Terms: &Terms{}}
		}
		p.add(lot, change.Events)
	}
	return p.Token()
}
