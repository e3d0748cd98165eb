package projections

import (
	"cmp"
	"time"

	"outcry/domain"
)

// Every zone in use is a whole number of quarter hours from UTC, and changes its clocks at the start of one. So rows of
// quarter hours add up to the hours and days of any zone.
const (
	quarterHour = 15 * time.Minute
	day         = 24 * time.Hour
)

// truncate returns the start of the minute, quarter hour or day, in UTC, that holds t.
func truncate(t domain.Instant, span time.Duration) domain.Instant {
	return t - t%domain.Instant(span.Microseconds())
}

// A Calendar cuts time into the hours and days of a zone. The zero one is in UTC.
type Calendar struct{ Zone *time.Location }

func (c Calendar) zone() *time.Location { return cmp.Or(c.Zone, time.UTC) }

func (c Calendar) isUTC() bool { return c.zone() == time.UTC }

// StartOfDate takes a date as its midnight in UTC, and returns its first instant in the zone. A change of the clocks
// can skip midnight or repeat it, and time.Date does not say which instant it then picks.
func (c Calendar) StartOfDate(date domain.Instant) domain.Instant {
	start := date.Add(-day)
	for start.Add(c.offsetAt(start)) < date {
		start = start.Add(quarterHour)
	}
	return start
}

// startOf returns the start of the period that holds t. An hour that the clocks repeat is two periods.
func (c Calendar) startOf(interval Interval, t domain.Instant) domain.Instant {
	offset := c.offsetAt(t)
	switch interval {
	case Minutely:
		return truncate(t, time.Minute)
	case Hourly:
		start := truncate(t.Add(offset), time.Hour).Add(-offset)
		for c.offsetAt(start) != offset { // after a change by half an hour
			start = start.Add(quarterHour)
		}
		return start
	}
	return c.StartOfDate(domain.InstantOf(t.Add(offset).Time().Truncate(day)))
}

func (c Calendar) offsetAt(t domain.Instant) time.Duration {
	_, seconds := t.Time().In(c.zone()).Zone()
	return time.Duration(seconds) * time.Second
}

// wallClock returns the SQL for what the zone's clocks show at a column's time. It passes the zone's offsets and not
// its name, which PostgreSQL may lack or, as with CET, take for a fixed offset.
func (c Calendar) wallClock(f *filter, column string) string {
	inUTC := column + ` AT TIME ZONE 'UTC'`
	if c.isUTC() {
		return inUTC
	}
	const lastYear = 2200
	var changes []time.Time
	var offsets []time.Duration
	for t := time.Unix(0, 0).In(c.Zone); ; {
		changes, offsets = append(changes, t), append(offsets, c.offsetAt(domain.InstantOf(t)))
		_, next := t.ZoneBounds()
		if next.IsZero() || next.Year() > lastYear {
			break
		}
		if !next.After(t) { // ZoneBounds ends a leap year a day early.
			next = t.Add(day)
		}
		t = next
	}
	return inUTC + ` + (` + f.arg(offsets) + `::interval[])` +
		`[width_bucket(` + column + `, ` + f.arg(changes) + `::timestamptz[])]`
}
