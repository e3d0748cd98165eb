// Package report writes the benchmark's figures and targets as Markdown.
package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// A Report writes sections as they finish, and remembers their targets for the summary.
type Report struct {
	out     io.Writer
	section string
	tables  [][][]string // not yet written; each starts with its header
	targets [][]string
	shown   int // of the targets
}

// New returns a report that writes to out.
func New(out io.Writer) *Report { return &Report{out: out} }

// Section starts a scenario's part.
func (r *Report) Section(name, about string) {
	r.section = name
	r.Text("## " + name + "\n\n" + about)
}

// Text writes a paragraph, after the tables so far.
func (r *Report) Text(text string) {
	r.writeTables()
	fmt.Fprintf(r.out, "%s\n\n", text)
}

// Row adds a row to the section's table that has this header. A nil figure leaves its cell empty.
func (r *Report) Row(header []string, label string, figures ...fmt.Stringer) {
	row := []string{label}
	for _, figure := range figures {
		switch figure := figure.(type) {
		case nil:
			row = append(row, "")
		case time.Duration:
			row = append(row, Time(figure).String())
		default:
			row = append(row, figure.String())
		}
	}
	i := slices.IndexFunc(r.tables, func(table [][]string) bool { return slices.Equal(table[0], header) })
	if i < 0 {
		i, r.tables = len(r.tables), append(r.tables, [][]string{header})
	}
	r.tables[i] = append(r.tables[i], row)
}

func (r *Report) writeTables() {
	for _, table := range r.tables {
		r.writeTable(table[0], table[1:])
	}
	r.tables = nil
}

// writeTable pads the cells, so that they also read well in a terminal.
func (r *Report) writeTable(header []string, rows [][]string) {
	rows = append([][]string{header, make([]string, len(header))}, rows...)
	widths := make([]int, len(header))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell), 3)
		}
	}
	for i, width := range widths {
		rows[1][i] = strings.Repeat("-", width)
	}
	for _, row := range rows {
		for i, cell := range row {
			fmt.Fprintf(r.out, "| %-*s ", widths[i], cell)
		}
		fmt.Fprintln(r.out, "|")
	}
	fmt.Fprintln(r.out)
}

// A Figure is a measured quantity that can print itself.
type Figure interface {
	~int | ~int64 | ~float64
	fmt.Stringer
}

// AtLeast records a target that is a floor.
func AtLeast[F Figure](r *Report, what string, got, want F) {
	r.target(what, got.String(), "at least "+want.String(), got >= want)
}

// AtMost records a target that is a ceiling.
func AtMost[F Figure](r *Report, what string, got, want F) {
	r.target(what, got.String(), "at most "+want.String(), got <= want)
}

func (r *Report) target(what, got, want string, met bool) {
	verdict := "**missed**"
	if met {
		verdict = "met"
	}
	r.targets = append(r.targets, []string{r.section, what, got, want, verdict})
}

var targetHeader = []string{"Scenario", "Figure", "Measured", "Target", "Verdict"}

// EndSection writes the section's tables and targets.
func (r *Report) EndSection() {
	r.writeTables()
	if r.shown < len(r.targets) {
		r.writeTable(targetHeader, r.targets[r.shown:])
	}
	r.shown = len(r.targets)
}

// Summary writes every target.
func (r *Report) Summary() {
	r.Text("## Targets")
	r.writeTable(targetHeader, r.targets)
}
