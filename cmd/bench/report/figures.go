package report

import (
	"fmt"
	"math"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

type (
	// A Count prints as 12,345.
	Count float64
	// A Range prints as 1,200-1,300.
	Range [2]Count
	// A Ratio prints as 4.20x.
	Ratio float64
	// A Share of 1 prints as 100.0%.
	Share float64
	// Bytes print in B, KB, MB or GB, each 1,000 of the last.
	Bytes float64
	// A Time prints in µs, ms or s.
	Time time.Duration
)

func (c Count) String() string {
	return message.NewPrinter(language.English).Sprintf("%.0f", float64(c))
}
func (r Range) String() string { return r[0].String() + "-" + r[1].String() }
func (r Ratio) String() string { return fmt.Sprintf("%.2fx", float64(r)) }
func (s Share) String() string { return fmt.Sprintf("%.1f%%", 100*float64(s)) }
func (b Bytes) String() string { return scaled(float64(b), "B", "KB", "MB", "GB") }
func (t Time) String() string  { return scaled(float64(t)/1000, "µs", "ms", "s") }

// scaled keeps three significant digits.
func scaled(value float64, units ...string) string {
	for ; math.Abs(value) >= 999.5 && len(units) > 1; units = units[1:] {
		value /= 1000
	}
	if math.Abs(value) >= 999.5 {
		return fmt.Sprintf("%.0f %s", value, units[0])
	}
	return fmt.Sprintf("%.3g %s", value, units[0])
}
