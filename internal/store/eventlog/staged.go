package eventlog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/klauspost/compress/s2"

	"outcry/domain"
	"outcry/internal/platform/clock"
)

// A Slice is a bounded part of a large command's changes. Slices are staged one by one, sealed, and
// then appended one by one, so that no commit is large and the command is still all or nothing.
type Slice struct {
	Time    domain.Instant
	Changes []domain.Change
	encoded map[domain.Event][]byte // the stored forms that do not depend on the time
}

// Creations returns the auctions that the changes create, and the external ids that they take.
func Creations(changes []domain.Change) (auctions []uuid.UUID, externalIDs []ExternalID) {
	for _, change := range changes {
		if len(change.Events) == 0 {
			continue
		}
		if _, created := change.Events[0].(*domain.AuctionCreated); created {
			auctions = append(auctions, change.Stream)
		}
		for _, event := range change.Events {
			if claim := domain.ClaimOf(event); claim != "" {
				externalIDs = append(externalIDs, ExternalID{claim, change.Stream})
			}
		}
	}
	return auctions, externalIDs
}

// A PackedSlice is a Slice ready to be staged.
type PackedSlice struct {
	Data        []byte
	Created     []uuid.UUID
	ExternalIDs []ExternalID // taken when it is staged, so that appending it cannot fail
}

// sliceBytes ends a slice early when its events are large.
const sliceBytes = 256 << 10

// Pack cuts changes into slices of about so many events.
func Pack(changes []domain.Change, at domain.Instant, events int) ([]PackedSlice, error) {
	var packed []PackedSlice
	var encoded []byte
	for len(changes) > 0 {
		data, taken := appendNumber(nil, at), 0
		for count := 0; taken < len(changes) && count < events && len(data) < sliceBytes; taken++ {
			change := changes[taken]
			data = appendNumber(append(data, change.Stream[:]...), len(change.Events))
			for _, event := range change.Events {
				var err error
				if encoded, err = encode(encoded[:0], event, at); err != nil {
					return nil, fmt.Errorf("encode %s: %w", event.Type(), err)
				}
				data = appendNumber(appendNumber(data, int(numbers[event.Type()])), Schema)
				data = append(appendNumber(data, len(encoded)), encoded...)
			}
			count += len(change.Events)
		}
		// An import holds all its slices at once, and its lots repeat the same rules.
		data = bytes.Clone(s2.Encode(nil, data))
		created, externalIDs := Creations(changes[:taken])
		packed, changes = append(packed, PackedSlice{data, created, externalIDs}), changes[taken:]
	}
	return packed, nil
}

// Unpack reads the data of a PackedSlice.
func Unpack(data []byte) (Slice, error) {
	data, err := s2.Decode(nil, data)
	if err != nil {
		return Slice{}, fmt.Errorf("read a staged slice: %w", err)
	}
	u := unpacker{rest: data}
	slice := Slice{Time: domain.Instant(u.number())}
	for len(u.rest) > 0 {
		var change domain.Change
		copy(change.Stream[:], u.take(int64(len(change.Stream))))
		for count := u.number(); count > 0 && !u.broken; count-- {
			number, schema, data := int16(u.number()), int16(u.number()), u.take(u.number())
			event, err := decode(number, schema, data, slice.Time)
			if err != nil {
				return Slice{}, fmt.Errorf("read a staged slice: %w", err)
			}
			if change.Events = append(change.Events, event); AttemptOf(event) == nil {
				put(&slice.encoded, event, data)
			}
		}
		slice.Changes = append(slice.Changes, change)
	}
	if u.broken {
		return Slice{}, errors.New("a staged slice is malformed")
	}
	return slice, nil
}

// SealNumber is the number of the slice that seals the others. It has no changes.
const SealNumber = 0

// A SliceKey names a staged slice.
type SliceKey struct {
	Sale   uuid.UUID
	Number int
}

// A Staging is what is left in the table of one sale's large command.
type Staging struct {
	Sale        uuid.UUID
	First, Last int // the numbers of its slices
	Sealed      bool
}

// Stagings returns the large commands that are under way in some partitions.
func (l *Log) Stagings(ctx context.Context, partitions PartitionSet) ([]Staging, error) {
	rows, _ := l.pool.Query(ctx, `
		SELECT sale, min(nullif(slice, 0)), max(slice), min(slice) = 0 FROM staged
		WHERE $1::bigint >> (get_byte(uuid_send(sale), 15) % 64) & 1 = 1
		GROUP BY sale ORDER BY sale`, int64(partitions))
	stagings, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Staging])
	if err != nil {
		return nil, fmt.Errorf("list the staged commands: %w", err)
	}
	return stagings, nil
}

// AwaitSlices returns once a sale has no large command under way.
func (l *Log) AwaitSlices(ctx context.Context, sale uuid.UUID) error {
	for {
		staged, err := one[bool](ctx, l, `SELECT EXISTS (SELECT FROM staged WHERE sale = $1)`, sale)
		if err != nil || !staged {
			return err
		}
		clock.Sleep(ctx, 50*time.Millisecond)
	}
}

// ReadSlice returns a staged slice.
func (l *Log) ReadSlice(ctx context.Context, key SliceKey) (Slice, error) {
	data, err := one[[]byte](ctx, l, `SELECT changes FROM staged WHERE sale = $1 AND slice = $2`, key.Sale, key.Number)
	if err != nil {
		return Slice{}, err
	}
	return Unpack(data)
}

// Stage stores a slice with the group, and takes its external ids.
func (g *Group) Stage(key SliceKey, slice PackedSlice) {
	g.Staged = append(g.Staged, StagedSlice{key, slice.Data})
	for _, id := range slice.ExternalIDs {
		put(&g.ExternalIDs, id.ID, id)
	}
}

// Expect says that a slice's events are about to be appended, which spares encoding them again.
func (g *Group) Expect(slice Slice) { g.encoded = slice.encoded }

// A StagedSlice is a row of the table of slices.
type StagedSlice struct {
	SliceKey
	Data []byte
}
