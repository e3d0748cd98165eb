// Package lotsheet reads an auction house's catalogue from CSV, TSV or xlsx, and writes one that reads back the same.
// It finds the header, recognises the columns by their words and parses money exactly. It never guesses at a column
// that bears on money. Whether a row makes a valid lot is for the domain to say.
package lotsheet

import (
	"outcry/internal/platform/machine"
)

// The limits of one file.
const (
	MaxBytes         = 64 << 20
	MaxUnpackedBytes = 256 << 20
	MaxRowBytes      = 1 << 20
	MaxRows          = 100_000
	MaxColumns       = 200
)

// unpackedLimit is lower on a small machine, since a workbook and its cells are in memory together.
func unpackedLimit() int64 { return min(MaxUnpackedBytes, max(MaxBytes, machine.Allowance()/4)) }

// Options say how to read a sheet. A column is named by its heading, or by its position, as in "#3".
type Options struct {
	// Currency is the sale's ISO 4217 code.
	Currency string
	// Locale, such as "en" or "de-CH", fixes the decimal mark. Without it the
	// file's own amounts must show what "1,000" means.
	Locale string
	// Map holds entries such as "Floor:reserve_price".
	Map []string
	// Ignore names the columns to leave out.
	Ignore []string
	// PublicColumns and PrivateColumns name the extra columns to show to the public, and those to hide again.
	PublicColumns, PrivateColumns []string
	// DefaultStart is for new lots without a starting price: an amount, or a share of the low estimate such as "50%".
	DefaultStart string
	// ImageBaseURL goes before the images that are only file names.
	ImageBaseURL string
}

// Sheet is a catalogue as read.
type Sheet struct {
	// HeaderLine is the line that names the columns.
	HeaderLine int
	Columns    []Column
	Extra      []ExtraColumn
	Rows       []Row
	// Numbered is false if no row has a lot number.
	Numbered bool
	// Notes tell of what was passed over or assumed.
	Notes []string
	// Faults lists every cell that could not be read.
	Faults Faults

	columnOf     map[Field]*Column
	written      map[int][]string // each line's cells
	defaultStart defaultStart
}

// An ExtraColumn is kept with each lot under its name.
type ExtraColumn struct {
	Heading, Name string
	Visibility    Visibility
}

// Has reports whether the sheet has a column for the field.
func (s *Sheet) Has(f Field) bool { return s.columnOf[f] != nil }

// Column returns the field's heading as written, or else the field's own name.
func (s *Sheet) Column(f Field) string {
	if c := s.columnOf[f]; c != nil {
		return c.name()
	}
	return string(f)
}

// Written returns a row's cell for a field as it is in the file, before any tidying.
func (s *Sheet) Written(row *Row, f Field) string {
	if c := s.columnOf[f]; c != nil {
		return at(s.written[row.Line], c.Position-1)
	}
	return ""
}
