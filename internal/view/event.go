package view

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"outcry/domain"
)

// Event is an event as the feed and the relay give it out.
type Event struct {
	StreamID  uuid.UUID        `json:"stream_id" doc:"Of an auction, a sale, or a bidder's blocks."`
	AuctionID uuid.UUID        `json:"auction_id,omitzero" doc:"The same id, if the stream is an auction's."`
	Sequence  int64            `json:"sequence"`
	Type      domain.EventType `json:"type" example:"BidPlaced"`
	Time      domain.Instant   `json:"time"`
	Hash      domain.Digest    `json:"hash"`
	Data      jsontext.Value   `json:"data" doc:"As the schema with the type's name has it, less the secrets that the key may not see."`
}

// An eventlog.Record is assignable to record. Importing that package would make every client of the API link pgx.
type record = struct {
	Stream   uuid.UUID
	Sequence int64
	Time     domain.Instant
	Hash     domain.Digest
	Event    domain.Event
}

var errEventsNeedIDs = errors.New("events name bidders, so they have no public view")

// EventOf shows a record to an audience that may see ids. One that may see ceilings gets
// the event as it is stored. Any other gets the fields that domain.Events names.
func EventOf(r record, to Audience) (Event, error) {
	if !to.IDs {
		return Event{}, errEventsNeedIDs
	}
	shown := Event{StreamID: r.Stream, Sequence: r.Sequence, Type: r.Event.Type(), Time: r.Time, Hash: r.Hash}
	if _, damaged := r.Event.(error); damaged { // the log puts its error in the place of such an event
		shown.Data = jsontext.Value("{}")
		return shown, nil
	}
	kind := shown.Type.Kind()
	if kind == nil {
		return Event{}, fmt.Errorf("%s has no view", shown.Type)
	}
	shown.AuctionID = only(kind.Stream == domain.AuctionStream, r.Stream)
	data := reflect.ValueOf(r.Event)
	if !to.Ceiling {
		s := sieves[sieveKey{kind.Type, to.visibility()}]
		data = reflect.New(s.shown)
		s.copy(data.Elem(), reflect.ValueOf(domain.Announced(r.Event)).Elem())
	}
	var err error
	shown.Data, err = json.Marshal(data.Interface(), json.Deterministic(true))
	return shown, err
}

func (to Audience) visibility() domain.Visibility {
	if to.Reserve {
		return domain.ToHosts
	}
	return domain.ToKeys
}
