// Package lotimport compares a lot sheet with a sale, and gives the one command
// that makes the sale agree with it. It changes nothing itself, so the work
// stays out of the owner's loop and a dry run is the same code as a real one.
package lotimport

import (
	"cmp"
	"errors"
	"slices"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/sheets/lotsheet"
	"outcry/internal/store/eventlog"
)

// A Target is the sale as it stands.
type Target struct {
	Sale *domain.Sale
	Lots []*domain.State
	// Facts are for trying the plan out.
	Facts domain.Facts
	// TakenIDs holds those of NewExternalIDs that some auction has: with that auction's id, if it can be relisted.
	TakenIDs map[string]uuid.UUID
	// DryRun says that the plan is only to be shown.
	DryRun bool
}

// A Plan is what an import would do.
type Plan struct {
	Command domain.ChangeLots `json:"-"` // the rest is kept as JSON, for a retry
	// Changes describes Command.Lots, index for index.
	Changes   []Change
	Unchanged int
	// Absent counts the sale's lots that the sheet does not mention. They stay.
	Absent int
	// Abridged says that the later Changes lack their Fields, which would make a report too long.
	Abridged bool
	// HasTakenDown says that the sheet has the row of a lot whose text must not be shown.
	HasTakenDown bool `json:"-"`
	Notes        []string
	// Preview is the token of a dry run's effect.
	Preview string

	listedBytes int
}

// A Change is one row that adds or amends a lot.
type Change struct {
	Line      int           `json:"line"`
	LotNumber string        `json:"lot_number"`
	Action    string        `json:"action" enum:"add,change"`
	Relists   uuid.UUID     `json:"relists,omitzero" doc:"The auction that had its external id, and ended without a buyer."`
	Fields    []FieldChange `json:"fields,omitempty"`
}

// Relisting reports whether the row lists an earlier auction's item again.
func (c Change) Relisting() bool { return c.Relists != uuid.Nil }

// The actions.
const (
	ActionAdd    = "add"
	ActionChange = "change"
)

// mostListedBytes bounds the values that a plan's Changes list: those of some 10,000 new lots.
const mostListedBytes = 8 << 20

type planner struct {
	Target
	sheet   *lotsheet.Sheet
	entries []*entry
	matched map[*domain.State]bool
	notes   []string
	faults  lotsheet.Faults
}

// Prepare plans an import. The error is lotsheet.Faults when the sheet is the cause, and then has every fault of
// every row. A plan that is to be executed has not been tried, and its command may still be refused.
func Prepare(sheet *lotsheet.Sheet, target Target) (*Plan, error) {
	p := planner{Target: target, sheet: sheet, matched: map[*domain.State]bool{}, faults: slices.Clone(sheet.Faults)}
	if len(sheet.Rows) == 0 {
		return nil, lotsheet.Faults{{Line: sheet.HeaderLine, Message: "there are no lots under the header"}}
	}
	p.match()
	p.complete()
	p.noteRelistings()
	for {
		plan, changed := p.plan()
		if len(p.faults) == 0 && !p.DryRun {
			return plan, nil // The owner decides it anyway, and a trial would hold every lot a second time.
		}
		changes, err := domain.DecideSale(p.Sale, p.Lots, plan.Command, p.Facts)
		refused, byLot := errors.AsType[domain.LotErrors](err)
		switch {
		case byLot: // The domain names one fault of a lot, so try again without those, to learn the rest.
			p.setAside(refused, changed)
		case len(p.faults) > 0:
			return nil, p.faults
		case err != nil:
			return nil, err
		default:
			plan.Preview = domain.PreviewOfSale(p.Sale, p.Lots, changes)
			return plan, nil
		}
	}
}

// complete also puts the rows in order, since in a published sale new lots close in the order of their adding.
func (p *planner) complete() {
	for _, e := range p.entries {
		var lot *domain.Auction
		if e.lot != nil {
			lot = &e.lot.Auction
		}
		if e.unplaced() { // It may be meant for a lot that has these.
			absent := slices.DeleteFunc(slices.Clone(needed), p.sheet.Has)
			e.Faulty = slices.Concat(e.Faulty, absent)
		}
		var faults lotsheet.Faults
		e.Row, faults = p.sheet.Complete(e.Row, lot)
		p.faults = append(p.faults, faults...)
	}
	slices.SortStableFunc(p.entries, func(a, b *entry) int {
		return domain.CompareLotNumbers(a.LotNumber, b.LotNumber)
	})
}

// plan also returns the entry of each of the plan's changes.
func (p *planner) plan() (plan *Plan, changed []*entry) {
	plan = &Plan{Absent: len(p.Lots) - len(p.matched), Notes: slices.Concat(p.sheet.Notes, p.notes)}
	plan.Command.Sequence = p.Sale.Sequence
	blank := &domain.Terms{Rules: p.Sale.Terms.Rules}
	for _, e := range p.entries {
		if e.lot != nil && e.lot.TakenDownAt != 0 { // The sheet still has what was hidden, and the lot takes no change.
			plan.Unchanged, plan.HasTakenDown = plan.Unchanged+1, true
			continue
		}
		listed, terms := Change{Line: e.Line, LotNumber: e.LotNumber, Action: ActionAdd}, blank
		if e.lot != nil {
			listed.Action, terms = ActionChange, e.lot.Terms
		}
		from := lotsheet.RowOf(terms, p.Sale.Terms)
		d := differ{sheet: p.sheet, sale: p.Sale.Terms, from: &from, to: e.withStandIns(&from)}
		change := domain.LotChange{Patch: d.patch(&terms.Lot)}
		switch {
		case len(d.changes) == 0:
			plan.Unchanged++
			continue
		case e.lot != nil:
			change.ID = e.lot.ID
		default:
			listed.Relists = p.TakenIDs[e.ExternalID]
			change.ID, change.RelistedFrom = eventlog.LotID(p.Sale.ID, eventlog.NewID()), listed.Relists
			change.ExternalID, change.Patch.ExternalID = *cmp.Or(change.Patch.ExternalID, new("")), nil
		}
		if e.lot != nil || p.DryRun {
			listed.Fields = plan.listed(d.changes)
		}
		plan.Command.Lots, plan.Changes = append(plan.Command.Lots, change), append(plan.Changes, listed)
		changed = append(changed, e)
	}
	return plan, changed
}

// listed returns the fields if there is still room for them.
func (p *Plan) listed(fields []FieldChange) []FieldChange {
	const syntax = 40
	for _, f := range fields {
		p.listedBytes += syntax + len(f.Field) + len(f.From.Words()) + len(f.To.Words())
	}
	if p.Abridged = p.listedBytes > mostListedBytes; p.Abridged {
		return nil
	}
	return fields
}
