// Package report writes the benchmark's figures and targets as Markdown.
package report

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// A Report writes sections as they finish, and remembers their targets for the summary.
type Report struct {
	out     io.Writer
	section string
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

// Text writes a paragraph.
func (r *Report) Text(text string) { fmt.Fprintf(r.out, "%s\n\n", text) }

// Table writes rows under a header, padded so that they also read well in a terminal.
func (r *Report) Table(header []string, rows ...[]string) {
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

// EndSection writes the section's targets.
func (r *Report) EndSection() {
	if r.shown < len(r.targets) {
		r.Table(targetHeader, r.targets[r.shown:]...)
	}
	r.shown = len(r.targets)
}

// Summary writes every target.
func (r *Report) Summary() {
	r.Text("## Targets")
	r.Table(targetHeader, r.targets...)
}
