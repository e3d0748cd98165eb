package eventlog

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"outcry/domain"
)

var errMissing = errors.New("it is missing")

// A Record is an event in its place. Records are shared: never change one's Event.
type Record struct {
	Stream   uuid.UUID
	Sequence int64
	Time     domain.Instant // when it was decided; never before the event it follows
	Hash     domain.Digest
	Event    domain.Event
}

// Follows returns a *Damaged unless the record can be read and comes right after a sequence.
func (r *Record) Follows(sequence int64) error {
	if damaged, ok := r.Event.(*Damaged); ok {
		return damaged
	}
	if r.Sequence != sequence+1 {
		return &Damaged{r.Stream, sequence + 1, errMissing}
	}
	return nil
}

// Damaged says that a stored event cannot be used. It is an error from the methods that
// read one stream, and a Record's Event from ReadCommits, where the other streams go on.
type Damaged struct {
	Stream   uuid.UUID `json:"stream"`
	Sequence int64     `json:"sequence"`
	Cause    error     `json:"-"`
}

// Type makes Damaged an event.
func (*Damaged) Type() domain.EventType { return "Damaged" }

func (d *Damaged) Error() string {
	return fmt.Sprintf("event %d of stream %s is damaged: %v", d.Sequence, d.Stream, d.Cause)
}

// A Chain computes the links of one stream's hash chain, from its first event on.
type Chain struct {
	Secret domain.Digest `json:"secret"`
	Last   domain.Digest `json:"last"`
}

// Link returns the hash that a record must have to come next, whatever its Hash says,
// and moves the chain on to it.
func (c *Chain) Link(r Record) (domain.Digest, error) {
	var buffer [256]byte
	data, err := encode(buffer[:0], r.Event, r.Time)
	if err != nil {
		return domain.Digest{}, fmt.Errorf("encode %s: %w", r.Event.Type(), err)
	}
	c.follow(r.Event, c.next(r, data))
	return c.Last, nil
}

// next is SHA-256 over the secret, the last hash, the stream's id, the big-endian
// sequence, time, type and schema, and the stored bytes. A first event holds the secret.
func (c *Chain) next(r Record, data []byte) domain.Digest {
	var buffer [384]byte
	b := append(append(append(buffer[:0], c.Secret[:]...), c.Last[:]...), r.Stream[:]...)
	b = binary.BigEndian.AppendUint64(b, uint64(r.Sequence))
	b = binary.BigEndian.AppendUint64(b, uint64(r.Time))
	b = binary.BigEndian.AppendUint16(b, uint16(numbers[r.Event.Type()]))
	b = binary.BigEndian.AppendUint16(b, Schema)
	return sha256.Sum256(append(b, data...))
}

func (c *Chain) follow(event domain.Event, hash domain.Digest) {
	c.Last = hash
	switch e := event.(type) {
	case *domain.AuctionCreated:
		c.Secret = e.Secret
	case *domain.SaleCreated:
		c.Secret = e.Secret
	}
}

// AttemptOf returns what a bid event records, or nil for any other event.
func AttemptOf(event domain.Event) *domain.Attempt {
	switch e := event.(type) {
	case *domain.BidPlaced:
		return &e.Attempt
	case *domain.BidRejected:
		return &e.Attempt
	}
	return nil
}
