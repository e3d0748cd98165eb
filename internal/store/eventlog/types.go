package eventlog

import "outcry/domain"

// Schema is the version of the events' stored form that this release writes.
const Schema = 1

// kinds and numbers index domain.Events by the numbers that are stored, and the other way.
var kinds, numbers = func() (map[int16]*domain.Kind, map[domain.EventType]int16) {
	kinds, numbers := map[int16]*domain.Kind{}, map[domain.EventType]int16{}
	for _, kind := range domain.Events {
		kinds[kind.Number], numbers[kind.Type] = kind, kind.Number
	}
	return kinds, numbers
}()
