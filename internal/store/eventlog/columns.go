package eventlog

import (
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/bulk"
)

// The rows that a commit sends. Columns stand in the order of their statement's parameters.

var eventColumns = bulk.Columns[*entry]{
	bulk.UUID("stream", func(e *entry) uuid.UUID { return e.Stream }),
	bulk.UUIDOrNull("key", func(e *entry) uuid.UUID { return uuid.UUID(e.key) }),
	bulk.Timestamp("decided_at", func(e *entry) domain.Instant { return e.Time }),
	bulk.Integer("sequence", func(e *entry) int64 { return e.Sequence }),
	bulk.Integer("type", func(e *entry) int { return int(numbers[e.Event.Type()]) }),
	bulk.Bytes("hash", func(e *entry) []byte { return e.Hash[:] }),
	bulk.Bytes("data", func(e *entry) []byte { return e.data }),
}

var headColumns = bulk.Columns[*appended]{
	bulk.UUID("stream", func(a *appended) uuid.UUID { return a.stream }),
	bulk.Integer("sequence", func(a *appended) int64 { return a.after.sequence }),
	bulk.Bytes("hash", func(a *appended) []byte { return a.after.hash[:] }),
}

var outboxColumns = bulk.Columns[*appended]{
	bulk.UUID("streams", func(a *appended) uuid.UUID { return a.stream }),
	bulk.Integer("first_sequence", func(a *appended) int64 { return a.after.sequence + 1 }),
	bulk.Integer("last_sequence", func(a *appended) int64 { return a.last.sequence }),
}

type timer struct {
	stream uuid.UUID
	due    domain.Instant
}

var timerColumns = bulk.Columns[timer]{
	bulk.UUID("stream", func(t timer) uuid.UUID { return t.stream }),
	bulk.Timestamp("due_at", func(t timer) domain.Instant { return t.due }),
}

var externalIDColumns = bulk.Columns[ExternalID]{
	bulk.Text("external_id", func(e ExternalID) string { return e.ID }),
	bulk.UUID("stream", func(e ExternalID) uuid.UUID { return e.Stream }),
}

var sliceKeyColumns = bulk.Columns[SliceKey]{
	bulk.UUID("sale", func(k SliceKey) uuid.UUID { return k.Sale }),
	bulk.Integer("slice", func(k SliceKey) int { return k.Number }),
}

var sliceColumns = bulk.Columns[StagedSlice]{
	bulk.UUID("sale", func(s StagedSlice) uuid.UUID { return s.Sale }),
	bulk.Integer("slice", func(s StagedSlice) int { return s.Number }),
	bulk.Bytes("changes", func(s StagedSlice) []byte { return s.Data }),
}

type block struct {
	bidderID string
	blocked  bool
	voiding  int64
}

var blockColumns = bulk.Columns[block]{
	bulk.Text("bidder_id", func(b block) string { return b.bidderID }),
	bulk.Boolean("blocked", func(b block) bool { return b.blocked }),
	bulk.Integer("voiding", func(b block) int64 { return b.voiding }),
}

type snapshotKey struct {
	stream uuid.UUID
	era    int64
}

type snapshot struct {
	snapshotKey
	sequence int64
	state    []byte
}

var snapshotColumns = bulk.Columns[snapshot]{
	bulk.UUID("stream", func(s snapshot) uuid.UUID { return s.stream }),
	bulk.Integer("era", func(s snapshot) int64 { return s.era }),
	bulk.Integer("sequence", func(s snapshot) int64 { return s.sequence }),
	bulk.Bytes("state", func(s snapshot) []byte { return s.state }),
}
