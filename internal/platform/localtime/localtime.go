// Package localtime reads the times that people type for a sale, in its zone.
package localtime

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // so that zones work on a host that has none installed
)

// Zone looks up an IANA name. It refuses the names for the host's own zone, which each node would read its own way.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" || name == "localtime" {
		return nil, errors.New("must be an IANA time zone, such as Europe/Berlin")
	}
	return zone, nil
}

// Parse reads RFC 3339, or a time without an offset that the zone's clocks show exactly once.
func Parse(text string, zone *time.Location) (time.Time, error) {
	spelled := strings.Replace(strings.TrimSpace(text), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00"} {
		if t, err := time.Parse(layout, spelled); err == nil {
			return t, nil
		}
	}
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if wall, err := time.Parse(layout, spelled); err == nil {
			return resolve(text, wall, zone)
		}
	}
	return time.Time{}, errors.New("must be a local time such as 2031-05-04 19:00, or RFC 3339")
}

// resolve tries the offsets in force on either side of the wall time, since
// time.Date would silently pick one.
func resolve(text string, wall time.Time, zone *time.Location) (time.Time, error) {
	var found []time.Time
	for _, near := range []time.Time{wall.AddDate(0, 0, -1), wall.AddDate(0, 0, 1)} {
		_, offset := near.In(zone).Zone()
		t := wall.Add(-time.Duration(offset) * time.Second).In(zone)
		if _, actual := t.Zone(); actual == offset && !slices.ContainsFunc(found, t.Equal) {
			found = append(found, t)
		}
	}
	switch len(found) {
	case 0:
		return time.Time{}, fmt.Errorf("is %s, which does not exist in %s: "+
			"the clocks skip it for daylight saving", text, zone)
	case 1:
		return found[0], nil
	}
	return time.Time{}, fmt.Errorf("is %s, which is ambiguous in %s: "+
		"the clocks repeat it when daylight saving ends, so give %s or %s",
		text, zone, found[0].Format(time.RFC3339), found[1].Format(time.RFC3339))
}
