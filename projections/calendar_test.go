package projections

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/platform/localtime"
)

func TestAPeriodStartsWhenTheZonesClocksSay(t *testing.T) {
	for _, c := range []struct {
		zone     string
		interval Interval
		at, want string
	}{
		{"Asia/Kathmandu", Hourly, "2030-01-01T10:59:00+05:45", "2030-01-01T10:00:00+05:45"},
		{"Europe/Berlin", Hourly, "2030-10-27T02:30:00+02:00", "2030-10-27T02:00:00+02:00"},
		{"Europe/Berlin", Hourly, "2030-10-27T02:30:00+01:00", "2030-10-27T02:00:00+01:00"},
		{"Europe/Berlin", Daily, "2030-10-27T23:59:00+01:00", "2030-10-27T00:00:00+02:00"},
		{"Australia/Lord_Howe", Hourly, "2030-10-06T02:45:00+11:00", "2030-10-06T02:30:00+11:00"},
		{"America/Havana", Daily, "2030-03-10T12:00:00-04:00", "2030-03-10T01:00:00-04:00"}, // no midnight
		{"America/Havana", Daily, "2030-11-03T12:00:00-05:00", "2030-11-03T00:00:00-04:00"}, // two of them
		{"Pacific/Kiritimati", Daily, "2030-01-01T00:00:00+14:00", "2030-01-01T00:00:00+14:00"},
	} {
		zone, err := localtime.Zone(c.zone)
		require.NoError(t, err)
		at, err := time.Parse(time.RFC3339, c.at)
		require.NoError(t, err)
		start := Calendar{zone}.startOf(c.interval, domain.InstantOf(at))
		require.Equal(t, c.want, start.Time().In(zone).Format(time.RFC3339), c)
	}
}
