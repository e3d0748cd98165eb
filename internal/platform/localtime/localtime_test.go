package localtime_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/platform/localtime"
)

func TestParse(t *testing.T) {
	for _, c := range []struct{ zone, text, utc, fault string }{
		{zone: "Europe/Berlin", text: "2031-05-04 19:00", utc: "2031-05-04T17:00:00Z"},
		{zone: "Europe/Berlin", text: "2031-03-30T01:59:59", utc: "2031-03-30T00:59:59Z"},
		{zone: "Europe/Berlin", text: "2031-03-30T02:00", fault: "skip it for daylight saving"},
		{zone: "Europe/Berlin", text: "2031-03-30T03:00", utc: "2031-03-30T01:00:00Z"},
		{
			zone: "Europe/Berlin", text: "2031-10-26T02:30",
			fault: "2031-10-26T02:30:00+02:00 or 2031-10-26T02:30:00+01:00",
		},
		{zone: "Europe/Berlin", text: "2031-10-26T02:30+01:00", utc: "2031-10-26T01:30:00Z"},
		{zone: "America/New_York", text: "2031-11-02 01:00", fault: "repeat it"},
		{zone: "Australia/Lord_Howe", text: "2031-04-06 01:45", fault: "repeat it"},
		{zone: "Pacific/Auckland", text: "2031-09-28 02:30", fault: "does not exist"},
		{zone: "UTC", text: "04/05/2031 19:00", fault: "must be a local time"},
	} {
		zone, err := localtime.Zone(c.zone)
		require.NoError(t, err)
		got, err := localtime.Parse(c.text, zone)
		if c.fault != "" {
			require.ErrorContains(t, err, c.fault)
			continue
		}
		require.NoError(t, err)
		require.Equal(t, c.utc, got.UTC().Format(time.RFC3339))
	}
}

func TestZoneMustBeTheSameOnEveryNode(t *testing.T) {
	for _, name := range []string{"", "Local", "localtime", "Berlin"} {
		_, err := localtime.Zone(name)
		require.Error(t, err, name)
	}
}
