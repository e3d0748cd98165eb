package audit

import (
	"bufio"
	"context"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// An eventLine is one line of an export.
type eventLine struct {
	AuctionID uuid.UUID        `json:"auction_id,omitzero"` // on the first line
	Sequence  int64            `json:"sequence"`
	Type      domain.EventType `json:"type"`
	Time      domain.Instant   `json:"time"`
	Data      domain.Event     `json:"data"`
	Hash      domain.Digest    `json:"hash"`
}

// A lastLine shows that an export was not cut off.
type lastLine struct {
	Count int64         `json:"count"`
	Hash  domain.Digest `json:"hash"`
}

// An Exporter writes an auction's events as JSON Lines.
type Exporter struct {
	out     *bufio.Writer
	encoder *jsontext.Encoder
	line    eventLine
}

// NewExporter starts an export. Add every record in order, then Finish.
func NewExporter(w io.Writer) *Exporter {
	out := bufio.NewWriterSize(w, 256<<10)
	// An event was checked for repeated names when it was stored.
	return &Exporter{
		out: out, encoder: jsontext.NewEncoder(out, jsontext.AllowDuplicateNames(true), json.Deterministic(true)),
	}
}

// Add writes one event.
func (e *Exporter) Add(r eventlog.Record) error {
	e.line = eventLine{Sequence: r.Sequence, Type: r.Event.Type(), Time: r.Time, Data: r.Event, Hash: r.Hash}
	if r.Sequence == 1 {
		e.line.AuctionID = r.Stream
	}
	return json.MarshalEncode(e.encoder, &e.line)
}

// Finish writes the last line.
func (e *Exporter) Finish() error {
	if err := json.MarshalEncode(e.encoder, lastLine{e.line.Sequence, e.line.Hash}); err != nil {
		return err
	}
	return e.out.Flush()
}

// Export writes an auction's events up to the state that was loaded. If an erasure has come since, it goes on to
// that, as nothing else accounts for the events that were read without their text.
func (h *History) Export(ctx context.Context, w io.Writer) error {
	exporter := NewExporter(w)
	if err := exporter.addAll(h.log.Scan(ctx, h.Now.ID, 0, h.Now.Sequence)); err != nil {
		return err
	}
	now, err := h.log.Auction(ctx, h.Now.ID)
	if err == nil && now.ErasedAt != h.Now.ErasedAt {
		err = exporter.addAll(h.log.Scan(ctx, h.Now.ID, h.Now.Sequence, now.Sequence))
	}
	if err != nil {
		return err
	}
	return exporter.Finish()
}

func (e *Exporter) addAll(history records) error {
	for r, err := range readAhead(history) {
		if err != nil {
			return err
		}
		if err := e.Add(r); err != nil {
			return err
		}
	}
	return nil
}
