package lotsheet

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Column says how one column of a sheet was read.
type Column struct {
	Position int // from 1
	Heading  string
	Field    Field
	Total    bool   // its amounts are for the whole quantity
	Note     string // why it was read so, or what it needs
	// Samples are never stored, since they may hold what was left out on purpose, such as a seller's name.
	Samples []string `json:"-"`

	phrase     phrase
	rank       int // of its form; the lowest is the plainest
	each       bool
	chosen     bool
	visibility Visibility
}

const (
	samples      = 3
	sampleLength = 60
)

func (c *Column) position() string { return fmt.Sprint("#", c.Position) }

func (c *Column) name() string { return cmp.Or(c.Heading, c.position()) }

func (c *Column) isField() bool {
	return c.Field != Extra && c.Field != Ignored && c.Field != Undecided
}

// readColumns decides what each column is: by its heading, then by what was chosen, then beside the others.
func (r *reader) readColumns(m mapping, opts Options) {
	width := len(r.header.cells)
	for _, rec := range r.rows {
		width = max(width, len(rec.cells))
	}
	r.Columns = make([]Column, width)
	for i := range r.Columns {
		r.Columns[i] = r.recogniseColumn(i)
	}
	for _, c := range m.ignoring(opts.Ignore, r.Columns) {
		r.choose(c)
	}
	r.dropUnneeded()
	r.readGroupHeadings()
	for _, field := range Fields() {
		r.settle(field)
	}
	r.showAndHide(Public, opts.PublicColumns)
	r.showAndHide(Private, opts.PrivateColumns)
	for i := range r.Columns {
		r.check(&r.Columns[i])
	}
	r.requireBasis()
	r.index()
}

func (r *reader) recogniseColumn(i int) Column {
	c := Column{Position: i + 1, Heading: at(r.header.cells, i)}
	for text := range r.texts(i) {
		if c.Samples = append(c.Samples, fmt.Sprintf("%.*s", sampleLength, text)); len(c.Samples) == samples {
			break
		}
	}
	switch kind, name, _ := strings.Cut(c.Heading, "."); {
	case c.Heading == "":
		c.Field, c.Note = Ignored, "it has no heading"
	case name != "" && (kind == string(OnlyDetails) || kind == string(OnlyExtra)):
		c.Field, c.visibility, c.chosen = Extra, Visibility(kind), true
	default:
		p, f := recognise(c.Heading)
		c.phrase, c.Field, c.rank = p, cmp.Or(f.field, Extra), f.rank
		c.each, c.Total = p.has("each"), p.has("total") && f.field.IsAmount()
		// "Item" heads numbers as often as names.
		if f.field == Title && !p.has("title name lead description") && !r.anyText(i, hasWord) {
			c.Field = LotNumber
		}
	}
	return c
}

var hasWord = regexp.MustCompile(`\pL{3}|^\D*$`).MatchString

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

func (r *reader) choose(choice choice) {
	named := find(r.Columns, choice.column)
	if named == nil {
		r.refuse(choice.column, "there is no such column to map or ignore; the sheet has %.40q", r.header.cells)
	}
	for _, c := range named {
		if c.chosen && c.visibility == AsBefore && c.Field != choice.field {
			r.refuse(c.name(), "the column is mapped to both %s and %s", c.Field, choice.field)
		}
		c.Field, c.chosen, c.Note = choice.field, true, "as chosen"
		c.visibility = cmp.Or(c.visibility, choice.visibility)
		c.Total = c.Field.IsAmount() && (choice.total || !choice.each && c.phrase.has("total"))
		c.each = !c.Total && (choice.each || c.each)
	}
}

func (r *reader) filling(field Field) (columns []*Column) {
	for i := range r.Columns {
		if c := &r.Columns[i]; slices.Contains(c.Field.parts(), field) {
			columns = append(columns, c)
		}
	}
	return columns
}

// dropUnneeded keeps as extras the columns whose loose headings only suggest a field.
func (r *reader) dropUnneeded() {
	numbered := slices.ContainsFunc(r.filling(LotNumber), func(c *Column) bool { return len(c.Samples) > 0 })
	counted := r.filling(Quantity) != nil
	for i := range r.Columns {
		c := &r.Columns[i]
		loose := c.Field == ExternalID && c.rank >= looseIDs && numbered ||
			c.Field == bidsFor && (!counted || r.anyText(i, isNoBasis)) ||
			c.Field == RunningOrder && c.rank > 0 && r.anyText(i, hasWord)
		if loose && !c.chosen {
			c.Field = Extra
		}
	}
}

// settle leaves a field at most one column. Among those that bear on money, or equals, only a person can choose.
func (r *reader) settle(field Field) {
	rivals := r.filling(field)
	if len(rivals) < 2 || field == Images {
		return
	}
	standing := func(c *Column) int {
		switch {
		case c.chosen:
			return -1
		case c.phrase.foreign:
			return 2*c.rank + 1
		}
		return 2 * c.rank
	}
	slices.SortStableFunc(rivals, func(a, b *Column) int { return cmp.Compare(standing(a), standing(b)) })
	first := rivals[0]
	for _, c := range rivals[1:] {
		if !field.bearsOnMoney() && standing(c) > standing(first) {
			c.Field, c.Note = Extra, fmt.Sprintf("%.40q gives the %s", first.name(), inWords(field))
			continue
		}
		r.stop(c, "%.40q and %.40q could both be the %s; use map to give one another field, or ignore it",
			first.name(), c.name(), inWords(field))
		if !first.chosen {
			first.Field, first.Note = Undecided, c.Note
		}
	}
}

func inWords(field Field) string {
	return strings.ReplaceAll(strings.TrimSuffix(string(field), "_id"), "_", " ")
}

func (r *reader) showAndHide(visibility Visibility, names []string) {
	for _, name := range names {
		named := find(r.Columns, name)
		if named == nil {
			r.refuse(name, "there is no such extra column to show or hide; the sheet has %.40q", r.header.cells)
		}
		for _, c := range named {
			if c.Field != Extra {
				r.refuse(name, "the column is read as %s; to show or hide it instead, map it to extra", c.Field)
			}
			c.visibility, c.chosen = visibility, true
		}
	}
}

// An eBay sheet states its currency within its first heading.
var statedCurrency = regexp.MustCompile(`(?i)\bcurrency=([a-z]{3})\b`)

// check stops at a column that would lose money, or read it wrongly.
func (r *reader) check(c *Column) {
	var units []string
	if stated := statedCurrency.FindStringSubmatch(c.Heading); stated != nil && c.Field != Ignored {
		units = stated[1:]
	} else if c.Field.IsAmount() && !c.chosen {
		units = slices.Concat(c.phrase.units, c.phrase.bracketed)
	} else if c.Field.IsAmount() { // In "All in price", "All" is hardly the Albanian lek.
		units = slices.DeleteFunc(slices.Clone(c.phrase.units), func(unit string) bool {
			return !strings.Contains(c.Heading, strings.ToUpper(unit)) && !strings.HasSuffix(c.Heading, unit) &&
				len(unit) == len("all")
		})
	}
	for _, unit := range units {
		if !r.money.isSymbol(unit) {
			r.stop(c, "the heading says %q, but the sale's amounts are in %s", unit, r.money.code)
		}
	}
	if c.Total && c.each {
		r.stop(c, "the heading says both each and total; map it to %s_each or %[1]s_total", c.Field)
	}
	if c.Field == Extra && !c.chosen {
		if doubt := r.doubt(c); doubt != "" {
			r.stop(c, "%.40q looks like %s, and was not read; name its field with map, map it to extra to keep it as "+
				"a note, or ignore it", c.Heading, doubt)
		}
	}
}

// doubt says what an extra column seems to be, if it bears on money. One that holds nothing can lose nothing.
func (r *reader) doubt(c *Column) string {
	p, column := c.phrase, c.Position-1
	doubt, holds := p.doubt(), func(text string) bool { return hasDigit(text) && !isNone(text) }
	switch {
	case doubt == "a seller" && p.has("name contact") && r.filling(ConsignorID) != nil:
		return ""
	case doubt != "" && p.has("date"): // "Start Date" is no price, but "Start, day 2" may be.
		holds = r.money.isAmount
	case doubt == "a seller", doubt == "a reserve":
		holds = func(text string) bool { return !isNone(text) }
	case doubt == "" && !p.has("aside value hammer") && !attribute.MatchString(c.Heading):
		if r.allMoney(column) {
			return "money, by its cells"
		}
		doubt = "a price"
		if !slices.ContainsFunc(slices.Concat(p.units, p.bracketed), r.money.isSymbol) {
			holds = r.money.isSigned
		}
	}
	if doubt == "" || !r.anyText(column, holds) {
		return ""
	}
	return doubt
}

// allMoney reports whether a column holds only percentages and amounts that name a currency, whichever that is.
func (r *reader) allMoney(column int) bool {
	other := func(text string) bool { return !isNone(text) && !isMarkedFigure(text) }
	return r.anyText(column, isMarkedFigure) && !r.anyText(column, other)
}

// index notes in the sheet which fields and extras it has.
func (r *reader) index() {
	seen := map[string]bool{}
	for i := range r.Columns {
		c := &r.Columns[i]
		if c.isField() {
			for _, field := range c.Field.parts() {
				r.columnOf[field] = cmp.Or(r.columnOf[field], c)
			}
		}
		// Where a bid is for the whole lot, the count of its pieces is only a note.
		if c.Field != Extra && (c.Field != Quantity || r.filling(bidsFor) == nil) {
			continue
		}
		extra, key := ExtraColumn{c.name(), c.name(), c.visibility}, strings.ToLower(c.name())
		if c.visibility == OnlyDetails || c.visibility == OnlyExtra {
			extra.Name, key = strings.TrimPrefix(c.Heading, string(c.visibility)+"."), c.Heading
		}
		if seen[key] {
			r.stop(c, "another column is headed %.40q too; rename one, or ignore %s", c.Heading, c.position())
		}
		seen[key], r.Extra = true, append(r.Extra, extra)
	}
	if r.Faults == nil && !slices.ContainsFunc(identifying, r.Has) {
		r.Faults = Faults{{Message: fmt.Sprintf("no header row: one of the first %d rows must name the columns, among "+
			"them a lot number, title or description; use map if it has other words for them", headerSearchRows)}}
	}
}

func (r *reader) stop(c *Column, format string, args ...any) {
	c.Field, c.Note = Undecided, fmt.Sprintf(format, args...)
	r.refuse(c.name(), "%s", c.Note)
}

func (r *reader) refuse(column, format string, args ...any) {
	r.Faults = append(r.Faults, Fault{Line: r.header.line, Column: column, Message: fmt.Sprintf(format, args...)})
}
