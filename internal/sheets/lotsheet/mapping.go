package lotsheet

import (
	"fmt"
	"slices"
	"strings"
)

// Visibility says who sees an extra column.
type Visibility string

// The visibilities. An export has the last two, since a lot may have a public and a private value under one name.
const (
	AsBefore    Visibility = ""        // as on each lot already, and private on a new one
	Public      Visibility = "public"  // moved into view
	Private     Visibility = "private" // moved out of view
	OnlyDetails Visibility = "details"
	OnlyExtra   Visibility = "extra"
)

// A choice is what the person importing says of one column.
type choice struct {
	column      string // a heading, or a position such as "#3"
	field       Field
	each, total bool
	visibility  Visibility
}

func (c choice) isField() bool { return c.field != Extra && c.field != Ignored }

// parseTarget takes a field by its name or by any of its headings, as in "reserve" or "reserve_price_total".
func parseTarget(target string) (choice, bool) {
	switch name := strings.ToLower(strings.TrimSpace(target)); {
	case name == "ignore", name == string(Ignored):
		return choice{field: Ignored}, true
	case name == string(Extra):
		return choice{field: Extra}, true
	case name == string(Public), name == string(Private):
		return choice{field: Extra, visibility: Visibility(name)}, true
	case slices.Contains(Fields(), Field(name)):
		return choice{field: Field(name)}, true
	}
	p, f := recognise(target)
	return choice{field: f.field, each: p.has("each"), total: p.has("total")}, f.field != ""
}

type mapping []choice

// parseMapping takes several choices in one string too. A heading may hold commas and colons, and a target neither.
func parseMapping(entries []string) (m mapping, _ error) {
	for _, entry := range entries {
		pending := ""
		for piece := range strings.SplitSeq(entry, ",") {
			colon := strings.LastIndex(piece, ":")
			c, known := parseTarget(piece[colon+1:])
			if colon < 0 || !known {
				pending += piece + ","
				continue
			}
			c.column = strings.TrimSpace(pending + piece[:colon])
			m, pending = append(m, c), ""
		}
		if pending = strings.Trim(pending, ", "); pending != "" {
			return nil, faultf(0, "map has %s, which is not Heading:field; the fields are %s, and extra, public, "+
				"private or ignore sets a column aside", excerpt(pending), strings.Trim(fmt.Sprint(Fields()), "[]"))
		}
	}
	return m, nil
}

func sameHeading(a, b string) bool {
	return strings.EqualFold(strings.Join(strings.Fields(a), " "), strings.Join(strings.Fields(b), " "))
}

func (m mapping) byHeading(heading string) (choice, bool) {
	for _, c := range m {
		if sameHeading(c.column, heading) {
			return c, true
		}
	}
	return choice{}, false
}

// find returns the columns that a heading or a position names.
func find(columns []Column, name string) (found []*Column) {
	for i := range columns {
		if c := &columns[i]; c.position() == strings.TrimSpace(name) {
			return []*Column{c}
		} else if c.Heading != "" && sameHeading(c.Heading, name) {
			found = append(found, c)
		}
	}
	return found
}

// ignoring adds the columns to leave out. A name that is no heading may be several, with commas between.
func (m mapping) ignoring(names []string, columns []Column) mapping {
	for _, name := range names {
		parts := []string{name}
		if find(columns, name) == nil {
			parts = strings.FieldsFunc(name, func(r rune) bool { return r == ',' })
		}
		for _, part := range parts {
			m = append(m, choice{column: part, field: Ignored})
		}
	}
	return m
}
