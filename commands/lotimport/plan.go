// Package lotimport compares a lot sheet with a sale, and gives the one command
// that makes the sale agree with it. It changes nothing itself, so the work
// stays out of the owner's loop and a dry run is the same code as a real one.
package lotimport

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/sheets/lotsheet"
	"outcry/internal/store/eventlog"
)

// Visibility names the extra columns to show to the public, and those to hide
// again. Any other stays as it is on each lot, and starts private.
type Visibility struct{ Public, Private []string }

// A Target is the sale as it stands.
type Target struct {
	Sale *domain.Sale
	Lots []*domain.State
	Now  domain.Instant
	// TakenIDs are those of the sheet's external ids that some auction already has.
	TakenIDs []string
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

	dryRun      bool
	listedBytes int
	saleID      uuid.UUID
	sheet       *lotsheet.Sheet
}

// A Change is one row that adds or amends a lot.
type Change struct {
	Line      int           `json:"line"`
	LotNumber string        `json:"lot_number"`
	Action    string        `json:"action" enum:"add,change"`
	Fields    []FieldChange `json:"fields,omitempty"`
}

// The actions.
const (
	ActionAdd    = "add"
	ActionChange = "change"
)

// mostListedBytes bounds the values that a plan's Changes list: those of some 10,000 new lots.
const mostListedBytes = 8 << 20

// Prepare plans an import. The error is lotsheet.Faults when the sheet is the cause, and then
// lists every faulty row. A plan that is to be executed may still be refused: see Locate.
func Prepare(sheet *lotsheet.Sheet, visibility Visibility, target Target) (*Plan, error) {
	sale, lots, now := target.Sale, target.Lots, target.Now
	plan := &Plan{Command: domain.ChangeLots{Sequence: sale.Sequence}, Absent: len(lots), saleID: sale.ID, sheet: sheet}
	plan.dryRun = target.DryRun
	public, faults := visibility.resolve(sheet)
	faults = append(faults, sheet.Faults...)
	if len(sheet.Rows) == 0 {
		faults = append(faults, lotsheet.Fault{Line: sheet.HeaderLine, Message: "there are no lots under the header"})
	}
	index := newIndex(sheet, target)
	for _, row := range inNumberOrder(sheet.Rows) {
		lot, err := index.match(row)
		switch {
		case row.Faulty:
		case err != nil:
			faults = append(faults, plan.fault(row.Line, err))
		default:
			plan.addRow(row, lot, public)
		}
	}
	if len(faults) == 0 && !target.DryRun {
		return plan, nil // The owner decides it anyway, and a trial would hold every lot a second time.
	}
	facts := domain.Facts{ReceivedAt: now, DecidedAt: now, Secret: func() domain.Digest { return domain.Digest{} }}
	_, err := domain.DecideSale(sale, lots, plan.Command, facts)
	if err = plan.Locate(err); err != nil {
		more, inSheet := errors.AsType[lotsheet.Faults](err)
		if !inSheet {
			return nil, err
		}
		faults = append(faults, more...)
	}
	if len(faults) > 0 {
		faults.Sort()
		return nil, faults
	}
	return plan, nil
}

// inNumberOrder matters in a published sale, where new lots close in the order of their adding.
func inNumberOrder(rows []lotsheet.Row) []*lotsheet.Row {
	sorted := make([]*lotsheet.Row, len(rows))
	for i := range rows {
		sorted[i] = &rows[i]
	}
	slices.SortFunc(sorted, func(a, b *lotsheet.Row) int { return domain.CompareLotNumbers(a.LotNumber, b.LotNumber) })
	return sorted
}

func (p *Plan) addRow(row *lotsheet.Row, lot *domain.State, public map[string]bool) {
	change := domain.LotChange{ID: eventlog.LotID(p.saleID, eventlog.NewID()), ExternalID: row.ExternalID}
	action, terms := ActionAdd, &domain.Terms{}
	if lot != nil {
		change, action, terms = domain.LotChange{ID: lot.ID}, ActionChange, lot.Terms
		p.Absent--
	}
	if lot != nil && lot.TakenDownAt != 0 { // The sheet still has what was hidden, and the lot can take no change.
		p.Unchanged++
		return
	}
	d := differ{sheet: p.sheet, public: public}
	change.Patch = d.patch(terms, row)
	if len(d.changes) == 0 {
		p.Unchanged++
		return
	}
	p.Command.Lots = append(p.Command.Lots, change)
	listed := Change{Line: row.Line, LotNumber: row.LotNumber, Action: action}
	if action == ActionChange || p.dryRun {
		listed.Fields = p.listed(d.changes)
	}
	p.Changes = append(p.Changes, listed)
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

// Locate turns the command's refusals of single lots into faults at their lines.
// It returns any other error as it is.
func (p *Plan) Locate(err error) error {
	refused, byLot := errors.AsType[domain.LotErrors](err)
	if !byLot {
		return err
	}
	faults := make(lotsheet.Faults, len(refused))
	for i, lot := range refused {
		faults[i] = p.fault(p.Changes[lot.Index].Line, lot.Err)
	}
	faults.Sort()
	return faults
}

func (p *Plan) fault(line int, err error) lotsheet.Fault {
	var field string
	if invalid, ok := errors.AsType[*domain.Invalid](err); ok {
		field = invalid.Field
	} else if refusal, ok := errors.AsType[*domain.Refusal](err); ok {
		field = refusal.Field
	}
	_, extraColumn, _ := strings.Cut(field, ".")
	field, _, _ = strings.Cut(field, "[")
	column := cmp.Or(extraColumn, p.sheet.Column(lotsheet.Field(field)))
	return lotsheet.Fault{Line: line, Column: column, Message: err.Error()}
}

// resolve says, for each heading that v names, whether it is to be public.
func (v Visibility) resolve(sheet *lotsheet.Sheet) (public map[string]bool, faults lotsheet.Faults) {
	public = map[string]bool{}
	for i, name := range slices.Concat(v.Public, v.Private) {
		heading, found := findFolded(sheet.Extra, strings.TrimSpace(name))
		if !found {
			message := fmt.Sprintf("there is no such extra column to show or hide; the sheet has %q", sheet.Extra)
			faults = append(faults, lotsheet.Fault{Line: sheet.HeaderLine, Column: name, Message: message})
		}
		public[heading] = i < len(v.Public)
	}
	return public, faults
}

func findFolded(names []string, name string) (string, bool) {
	for _, candidate := range names {
		if strings.EqualFold(candidate, name) {
			return candidate, true
		}
	}
	return name, false
}
