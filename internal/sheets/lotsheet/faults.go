package lotsheet

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Fault is something wrong at a place in the file. Line is 0 and Column is
// empty where it concerns more than one.
type Fault struct {
	Line    int
	Column  string
	Message string
	// Lines lists every line of a fault that repeats down its column.
	Lines []int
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

// particulars are what differs between two faults of one kind: quoted cells, cells' names, and figures.
var particulars = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[A-Z]*\d[\d.]*`)

// fewFaults is how many of one kind are worth reading one by one.
const fewFaults = 3

// Summary sorts the faults, and says once each that repeats down a column.
func (fs Faults) Summary() (summary Faults) {
	type kind struct{ column, message string }
	fs.Sort()
	kinds, counts := make([]kind, len(fs)), map[kind]int{}
	for i, f := range fs {
		kinds[i] = kind{f.Column, particulars.ReplaceAllString(f.Message, "")}
		counts[kinds[i]]++
	}
	first := map[kind]int{}
	for i, f := range fs {
		k := kinds[i]
		if counts[k] <= fewFaults {
			k.message = f.Message
		}
		if _, said := first[k]; !said {
			first[k], summary = len(summary), append(summary, f)
		}
		summary[first[k]].Lines = append(summary[first[k]].Lines, f.Line)
	}
	for i := range summary {
		if f := &summary[i]; len(f.Lines) == 1 {
			f.Lines = nil
		} else {
			f.Message += fmt.Sprintf(" (likewise %s)", someLines(f.Lines[1:]))
		}
	}
	return summary
}

func someLines(lines []int) string {
	const named = 5
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(lines[:min(len(lines), named)]), "[]"), " ", ", ")
	switch {
	case len(lines) == 1:
		return "line " + list
	case len(lines) > named:
		return fmt.Sprintf("lines %s and %d more", list, len(lines)-named)
	}
	return "lines " + list
}

func faultf(line int, format string, args ...any) error {
	return Faults{{Line: line, Message: fmt.Sprintf(format, args...)}}
}

// excerpt quotes the start of a cell for a message.
func excerpt(cell string) string { return fmt.Sprintf("%.40q", cell) }
