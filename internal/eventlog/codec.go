package eventlog

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"outcry/domain"
)

// encode appends an event's stored form: packed for bids, which are nearly all events,
// and JSON for the rest. Equal events give equal bytes, so an exported event encodes
// back to what was hashed. A field added later must be omitted when it is zero.
func encode(b []byte, event domain.Event, at domain.Instant) ([]byte, error) {
	switch e := event.(type) {
	case *domain.BidPlaced:
		return appendNumber(appendAttempt(b, &e.Attempt, at), e.Alias), nil
	case *domain.BidRejected:
		return appendText(appendAttempt(b, &e.Attempt, at), e.Code), nil
	}
	text, err := json.Marshal(event, json.Deterministic(true))
	return append(b, text...), err
}

func decode(number, schema int16, data []byte, at domain.Instant) (domain.Event, error) {
	kind := kinds[number]
	if kind == nil || schema != Schema {
		return nil, fmt.Errorf("type %d of schema %d is unknown to this version", number, schema)
	}
	event, packed := kind(), unpacker{rest: data}
	switch e := event.(type) {
	case *domain.BidPlaced:
		packed.attempt(&e.Attempt, at)
		e.Alias = int(packed.number())
	case *domain.BidRejected:
		packed.attempt(&e.Attempt, at)
		e.Code = domain.Code(packed.text())
	default:
		return event, json.Unmarshal(data, event, json.RejectUnknownMembers(true))
	}
	if packed.broken || len(packed.rest) > 0 {
		return nil, errors.New("the packed bid is malformed")
	}
	return event, nil
}
