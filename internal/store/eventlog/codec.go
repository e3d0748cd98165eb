package eventlog

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	lru "github.com/hashicorp/golang-lru/v2"

	"outcry/domain"
)

// encode appends an event's stored form: packed for bids, which are nearly all events,
// and JSON for the rest. Equal events give equal bytes, so an exported event encodes
// back to what was hashed. A field added later must be omitted when it is zero.
func encode(b []byte, event domain.Event, at domain.Instant) ([]byte, error) {
	switch e := event.(type) {
	case *domain.BidPlaced:
		return appendEnd(appendNumber(appendAttempt(b, &e.Attempt, at), e.Alias), &e.Attempt), nil
	case *domain.BidRejected:
		return appendEnd(appendText(appendAttempt(b, &e.Attempt, at), e.Code), &e.Attempt), nil
	case *domain.AuctionCreated:
		if e.RatesSupplied {
			stored := *e
			stored.Inherited, event = domain.Inherited{}, &stored
		}
	}
	text, err := json.Marshal(event, json.Deterministic(true))
	return append(b, text...), err
}

func decode(number, schema int16, data []byte, at domain.Instant) (domain.Event, error) {
	kind := kinds[number]
	if kind == nil || schema != Schema {
		return nil, fmt.Errorf("type %d of schema %d is unknown to this version", number, schema)
	}
	event, packed := kind.New(), unpacker{rest: data}
	switch e := event.(type) {
	case *domain.BidPlaced:
		packed.attempt(&e.Attempt, at)
		e.Alias = int(packed.number())
	case *domain.BidRejected:
		packed.attempt(&e.Attempt, at)
		e.Code = domain.Code(packed.text())
	case *domain.AuctionCreated:
		return event, json.Unmarshal(data, event, sharingRules)
	default:
		return event, json.Unmarshal(data, event, strictly)
	}
	if packed.end(AttemptOf(event)); packed.broken || len(packed.rest) > 0 {
		return nil, errors.New("the packed bid is malformed")
	}
	return event, nil
}

var (
	strictly     = json.RejectUnknownMembers(true)
	sharingRules = json.JoinOptions(strictly, json.WithUnmarshalers(json.UnmarshalFromFunc(decodeRules)))

	knownRules, _ = lru.New[[sha256.Size]byte, domain.Rules](64) // only a size under 1 fails
)

// decodeRules decodes each wording of the rules once. They are most of an auction's first
// event, and nearly all auctions have one of a few.
func decodeRules(decoder *jsontext.Decoder, rules *domain.Rules) error {
	text, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	var known bool
	wording := sha256.Sum256(text) // a key that need not be allocated
	if *rules, known = knownRules.Get(wording); known {
		return nil
	}
	if err := json.Unmarshal(text, rules, strictly); err != nil {
		return err
	}
	knownRules.Add(wording, *rules)
	return nil
}
