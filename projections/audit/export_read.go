package audit

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// maxLineBytes is far above the largest event: a void of a million bids takes 7 MB.
const maxLineBytes = 64 << 20

// anyLine is an eventLine or a lastLine, as it is read.
type anyLine struct {
	AuctionID uuid.UUID        `json:"auction_id"`
	Sequence  int64            `json:"sequence"`
	Type      domain.EventType `json:"type"`
	Time      domain.Instant   `json:"time"`
	Data      eventData        `json:"data"`
	Hash      domain.Digest    `json:"hash"`
	Count     *int64           `json:"count"`
}

// eventData decodes straight into its event when the line has named the type already, as
// ours do. A tool that sorted the names costs a second pass.
type eventData struct {
	name  *domain.EventType
	event domain.Event
	raw   jsontext.Value
}

func (d *eventData) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	kind := d.name.Kind()
	if kind == nil {
		return json.UnmarshalDecode(decoder, &d.raw)
	}
	d.event = kind.New()
	return json.UnmarshalDecode(decoder, d.event)
}

func (l *anyLine) read(decoder *jsontext.Decoder) error {
	*l = anyLine{Data: eventData{name: &l.Type}}
	if err := json.UnmarshalDecode(decoder, l); err != nil || l.Data.event != nil {
		return err
	}
	if l.Count != nil && l.Type == "" {
		return nil
	}
	kind := l.Type.Kind()
	if kind == nil {
		return fmt.Errorf("%.40q is not a type of event", l.Type)
	}
	if l.Data.raw == nil {
		return errors.New("it has no data")
	}
	l.Data.event = kind.New()
	return json.Unmarshal(l.Data.raw, l.Data.event, decoder.Options())
}

// readExport yields an export's records as they stand in the file. It ends with a *Fault
// unless the last line is there and matches the line before it.
func readExport(file io.Reader) records {
	return func(yield func(eventlog.Record, error) bool) {
		text := &io.LimitedReader{R: transform.NewReader(file, unicode.BOMOverride(transform.Nop))}
		decoder := jsontext.NewDecoder(text, json.RejectUnknownMembers(true))
		var line anyLine
		var last eventlog.Record
		for {
			text.N = maxLineBytes
			if err := line.read(decoder); err != nil {
				yield(last, &Fault{last.Stream, last.Sequence + 1, unreadable(err, text.N == 0)})
				return
			}
			if line.Data.event == nil {
				break
			}
			if line.AuctionID != uuid.Nil {
				last.Stream = line.AuctionID
			}
			last = eventlog.Record{
				Stream: last.Stream, Sequence: line.Sequence, Time: line.Time, Hash: line.Hash, Event: line.Data.event,
			}
			if !yield(last, nil) {
				return
			}
		}
		if err := checkEnd(decoder, lastLine{*line.Count, line.Hash}, last); err != nil {
			yield(last, err)
		}
	}
}

func unreadable(err error, tooLong bool) string {
	switch {
	case tooLong:
		return fmt.Sprintf("its line is longer than %d MiB", maxLineBytes>>20)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "the export is cut off here: it ends before the last line, which has the count and the final hash"
	}
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		cause := cmp.Or(wrong.Err, errors.New("it is the wrong kind of JSON value"))
		return fmt.Sprintf("its line cannot be read at %.80q: %.200v", cmp.Or(wrong.JSONPointer, "/"), cause)
	}
	return "its line cannot be read: " + err.Error()
}

func checkEnd(decoder *jsontext.Decoder, end lastLine, last eventlog.Record) error {
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return &Fault{
			last.Stream, last.Sequence + 1, "the file goes on after the line with the count and the final hash",
		}
	}
	switch {
	case end.Count != last.Sequence:
		return &Fault{last.Stream, max(0, min(end.Count, last.Sequence)) + 1,
			fmt.Sprintf("the last line counts %d events, but the export holds %d", end.Count, last.Sequence)}
	case end.Hash != last.Hash:
		return &Fault{last.Stream, last.Sequence, "its hash is not the final hash on the last line"}
	}
	return nil
}
