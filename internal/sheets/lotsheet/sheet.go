// Package lotsheet reads an auction house's catalogue from CSV, TSV or xlsx.
// It finds the header, names the columns and parses money exactly. Whether a
// row makes a valid lot is for the domain to say.
package lotsheet

import (
	"cmp"
	"fmt"
	"slices"

	"outcry/domain"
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

// Options say how to read money.
type Options struct {
	// Currency is the sale's ISO 4217 code.
	Currency string
	// Locale, such as "en" or "de-CH", fixes the decimal mark. Without it the
	// file's own amounts must show what "1,000" means.
	Locale string
}

// Sheet is a catalogue as read.
type Sheet struct {
	// HeaderLine is the line that names the columns.
	HeaderLine int
	// Headings holds each field that has a column, with its heading as written.
	Headings map[Field]string
	// Extra lists the headings that name no field.
	Extra []string
	Rows  []Row
	// Faults lists every cell that could not be read.
	Faults Faults
}

// Row is one lot. An empty or absent cell leaves its field zero; Sheet.Has
// tells the two apart.
type Row struct {
	// Line is where the row starts in a text file, or its number in a worksheet.
	Line int
	// Faulty marks a row with an entry in Sheet.Faults.
	Faulty bool

	LotNumber, Title, Description, Category string
	ConsignorID, ExternalID, LinkGroup      string

	LowEstimate, HighEstimate                domain.Money
	StartingPrice, ReservePrice, BuyNowPrice domain.Money

	Images []string
	// Extra holds the row's non-empty cells under Sheet.Extra.
	Extra map[string]string
}

// Has reports whether the sheet has a column for the field.
func (s *Sheet) Has(f Field) bool {
	_, ok := s.Headings[f]
	return ok
}

// Column returns the field's heading as written, or else the field's own name.
func (s *Sheet) Column(f Field) string { return cmp.Or(s.Headings[f], string(f)) }

// Fault is something wrong at a place in the file. Line is 0 and Column is
// empty where it concerns more than one.
type Fault struct {
	Line    int    `json:"line"`
	Column  string `json:"column"`
	Message string `json:"message"`
}

func (f Fault) Error() string {
	switch {
	case f.Line == 0:
		return f.Message
	case f.Column == "":
		return fmt.Sprintf("line %d: %s", f.Line, f.Message)
	}
	return fmt.Sprintf("line %d, column %s: %s", f.Line, f.Column, f.Message)
}

// Faults is every fault of a file.
type Faults []Fault

func (fs Faults) Error() string {
	if len(fs) == 1 {
		return fs[0].Error()
	}
	return fmt.Sprintf("%d faults, the first at %s", len(fs), fs[0])
}

// Sort puts the faults in the order of their lines.
func (fs Faults) Sort() {
	slices.SortStableFunc(fs, func(a, b Fault) int { return cmp.Compare(a.Line, b.Line) })
}

func faultf(line int, format string, args ...any) error {
	return Faults{{Line: line, Message: fmt.Sprintf(format, args...)}}
}
