package main

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/time/rate"
)

// progress returns a function that reports a count on standard error now and then. A short job reports nothing.
func progress(unit string) func(int64) {
	sometimes := &rate.Sometimes{Interval: 2 * time.Second}
	sometimes.Do(func() {})
	return func(count int64) {
		sometimes.Do(func() { fmt.Fprintf(os.Stderr, "%d %s so far\n", count, unit) })
	}
}

// A meter is a writer that only reports how much it has been given.
type meter struct {
	bytes int64
	tell  func(int64)
}

func newMeter() *meter { return &meter{tell: progress("MB")} }

func (m *meter) Write(p []byte) (int, error) {
	m.bytes += int64(len(p))
	m.tell(m.bytes / 1e6)
	return len(p), nil
}
