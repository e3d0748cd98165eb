package stored

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/view"
)

// An Event is an event as one audience may see it.
type Event struct {
	view.Event
	Bytes  int    // of its record
	Cursor Cursor // only in the feed
}

// Events returns a stream's events after a sequence.
func (r *Reader) Events(ctx context.Context, id uuid.UUID, after int64, limit int, to view.Audience) ([]Event, error) {
	records, err := r.log.Read(ctx, id, eventlog.Page{After: after, Limit: limit})
	var veil eventlog.Veil
	if err == nil {
		veil, err = r.veilFor(ctx, records, to)
	}
	events := make([]Event, len(records))
	for i := 0; i < len(records) && err == nil; i++ {
		events[i].Bytes = records[i].Bytes()
		events[i].Event, err = view.EventOf(veil.Over(records[i]), to)
	}
	return events, err
}

func (r *Reader) veilFor(ctx context.Context, records []eventlog.Record, to view.Audience) (eventlog.Veil, error) {
	if to.TakenDown {
		return nil, nil
	}
	return r.log.VeilFor(ctx, records)
}

// A Cursor names the last event of the feed that a consumer got. It holds the start of that event's hash, because a
// database that was restored from a backup uses positions again.
type Cursor struct {
	eventlog.Position
	Mark [4]byte
}

// FeedEnd is the text of the cursor that skips every event so far.
const FeedEnd = "now"

// ErrUnknownCursor means that a cursor is well formed, but not of this history.
var ErrUnknownCursor = errors.New("the cursor names an event that this database does not hold: " +
	"it is of another server, or of a history lost in a restore")

func markOf(hash domain.Digest) [4]byte { return [4]byte(hash[:4]) }

func (c Cursor) String() string {
	encoded, _ := binary.Append(nil, binary.BigEndian, c) // only a type of no fixed size fails
	return base64.RawURLEncoding.EncodeToString(encoded)
}

func parseCursor(text string) (c Cursor, _ error) {
	if text == "" {
		return c, nil
	}
	encoded, err := base64.RawURLEncoding.DecodeString(text)
	if err == nil && len(encoded) == binary.Size(c) {
		_, err = binary.Decode(encoded, binary.BigEndian, &c)
		if err == nil && c.Commit >= 0 && c.Place >= 0 && c.Place < eventlog.Latest {
			return c, nil
		}
	}
	return c, &domain.Invalid{Field: "cursor", Message: "is not one that the feed gave out"}
}

// FeedCursor reads a cursor's text. The empty one comes before the first event.
func (r *Reader) FeedCursor(ctx context.Context, text string) (Cursor, error) {
	if text != FeedEnd {
		return parseCursor(text)
	}
	last, err := r.witness.LastCommit(ctx)
	if err != nil {
		return Cursor{}, err
	}
	end, err := r.log.EndOf(ctx, last)
	if err != nil || end.Commit == 0 {
		return Cursor{}, err
	}
	records, _, err := r.log.ReadFrom(ctx, end, 1)
	if err != nil {
		return Cursor{}, err
	}
	return Cursor{end, markOf(records[0].Hash)}, nil
}

// Feed returns the events after a cursor, up to the last durable commit. Events can be large, so it reads a few at a
// time, and stops early once they fill room bytes.
func (r *Reader) Feed(ctx context.Context, from Cursor, limit, room int, to view.Audience) (events []Event, _ error) {
	const atOnce = 250
	durable, err := r.witness.LastCommit(ctx)
	if err != nil {
		return nil, err
	}
	for {
		seen := 0 // A read starts at the cursor's own event, which is then checked.
		if from.Position != (eventlog.Position{}) {
			seen = 1
		}
		wanted := seen + min(atOnce, limit-len(events))
		records, positions, err := r.log.ReadFrom(ctx, from.Position, wanted)
		switch {
		case errors.Is(err, eventlog.ErrNoPosition), err == nil && seen == 1 && markOf(records[0].Hash) != from.Mark:
			return nil, ErrUnknownCursor
		case err != nil:
			return nil, err
		}
		veil, err := r.veilFor(ctx, records, to)
		if err != nil {
			return nil, err
		}
		for i := seen; i < len(records); i++ {
			if positions[i].Commit > durable || room <= 0 {
				return events, nil
			}
			event, err := view.EventOf(veil.Over(records[i]), to)
			if err != nil {
				return nil, err
			}
			from, room = Cursor{positions[i], markOf(event.Hash)}, room-records[i].Bytes()
			events = append(events, Event{event, records[i].Bytes(), from})
		}
		if len(records) < wanted || len(events) == limit {
			return events, nil
		}
	}
}
