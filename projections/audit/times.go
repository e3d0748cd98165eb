package audit

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"time"

	"outcry/domain"
)

// TimeLayout is how a sentence gives a time.
const TimeLayout = "2 Jan 2006, 15:04:05 MST"

// TimeInUTC finds such a time, so that a page can show it in its reader's zone. No sentence quotes what a user wrote.
var TimeInUTC = regexp.MustCompile(`\d{1,2} [A-Z][a-z]{2} \d{4}, \d\d:\d\d:\d\d UTC`)

func (n narrator) local(t domain.Instant) time.Time { return t.Time().In(cmp.Or(n.zone, time.UTC)) }

func (n narrator) when(t domain.Instant) string { return n.local(t).Format(TimeLayout) }

// stamp is exact, for the record.
func (n narrator) stamp(t domain.Instant) string {
	return n.local(t).Format("2006-01-02 15:04:05.999999 MST")
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// span says a duration as a person would: to two digits while it is short, and then in its two largest units.
func span(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "less than a thousandth of a second"
	case d < 10*time.Second:
		scale := min(1000, math.Pow(10, 1-math.Floor(math.Log10(d.Seconds()))))
		if seconds := math.Round(d.Seconds()*scale) / scale; seconds != 1 {
			return strconv.FormatFloat(seconds, 'f', -1, 64) + " seconds"
		}
	}
	lengths := []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second}
	names := []string{"day", "hour", "minute", "second"}
	d = d.Round(time.Second)
	for i, length := range lengths[:3] {
		if whole, rest := int(d/length), int(d%length/lengths[i+1]); whole > 0 && rest > 0 {
			return count(whole, names[i]) + " " + count(rest, names[i+1])
		} else if whole > 0 {
			return count(whole, names[i])
		}
	}
	return count(int(d/time.Second), "second")
}
