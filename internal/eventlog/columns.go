package eventlog

import (
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/bulk"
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

type externalID struct {
	id     string
	stream uuid.UUID
}

var externalIDColumns = bulk.Columns[externalID]{
	bulk.Text("external_id", func(e externalID) string { return e.id }),
	bulk.UUID("stream", func(e externalID) uuid.UUID { return e.stream }),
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
