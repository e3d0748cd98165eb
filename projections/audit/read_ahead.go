package audit

import (
	"iter"

	"outcry/internal/store/eventlog"
)

type records = iter.Seq2[eventlog.Record, error]

// readAhead runs a source on a goroutine of its own, so that reading and checking a long
// stream take a core each. The source has stopped when the loop over it ends.
func readAhead(source records) records {
	const batchLength, batchesAhead = 256, 16
	return func(yield func(eventlog.Record, error) bool) {
		batches, stop := make(chan []eventlog.Record, batchesAhead), make(chan struct{})
		var failure error
		go func() {
			defer close(batches)
			failure = inBatches(source, batchLength, batches, stop)
		}()
		defer func() {
			close(stop)
			for range batches {
			}
		}()
		for batch := range batches {
			for _, r := range batch {
				if !yield(r, nil) {
					return
				}
			}
		}
		if failure != nil {
			yield(eventlog.Record{}, failure)
		}
	}
}

func inBatches(source records, length int, batches chan<- []eventlog.Record, stop <-chan struct{}) error {
	var batch []eventlog.Record
	defer func() { batches <- batch }()
	for r, err := range source {
		if err != nil {
			return err
		}
		if batch = append(batch, r); len(batch) < length {
			continue
		}
		select {
		case <-stop:
			return nil
		default:
			batches <- batch
			batch = make([]eventlog.Record, 0, length)
		}
	}
	return nil
}
