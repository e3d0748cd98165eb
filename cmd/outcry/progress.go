package main

import (
	"fmt"
	"io"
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

// withProgress reports how much of a file has been read.
func withProgress(file io.Reader) io.Reader {
	return &countingReader{Reader: file, tell: progress("MB")}
}

type countingReader struct {
	io.Reader
	count int64
	tell  func(int64)
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count += int64(n)
	r.tell(r.count / 1e6)
	return n, err
}
