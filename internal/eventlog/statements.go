package eventlog

import (
	"encoding/binary"
	"slices"
	"strconv"
)

// A statement is one step of a commit, with its parameters in binary format.
type statement struct {
	sql    string
	params [][]byte
}

var (
	appendSQL = `
		WITH stored AS (
			INSERT INTO events (stream, key, decided_at, sequence, type, schema, hash, data)
			SELECT unnest($3::uuid[]), unnest($4::uuid[]), unnest($5::timestamptz[]), unnest($6::integer[]),
				unnest($7::integer[]), ` + strconv.Itoa(Schema) + `, unnest($8::bytea[]), unnest($9::bytea[])
			FROM (` + fenceSQL + `) fence
			RETURNING 1)
		SELECT publish_commit(count(*)::integer, $10, $11, $12) FROM stored`

	saveSnapshotsSQL = `
		INSERT INTO snapshots (stream, era, sequence, format, state)
		SELECT unnest($1::uuid[]), unnest($2::integer[]), unnest($3::integer[]), ` + strconv.Itoa(snapshotFormat) + `, unnest($4::bytea[])
		ON CONFLICT (stream, era) DO UPDATE SET sequence = excluded.sequence, format = excluded.format, state = excluded.state`
)

const (
	fenceSQL = `SELECT hold_lease($1, $2)`
	checkSQL = fenceSQL + `, expect_heads($3, $4, $5)`

	setTimersSQL = `
		WITH removed AS (DELETE FROM timers WHERE stream = ANY ($3))
		INSERT INTO timers (stream, due_at) SELECT unnest($1::uuid[]), unnest($2::timestamptz[])
		ON CONFLICT (stream) DO UPDATE SET due_at = excluded.due_at`

	takeExternalIDsSQL = `INSERT INTO external_ids (external_id, stream) SELECT unnest($1::text[]), unnest($2::uuid[])`

	// It follows publish_commit, whose lock makes the highest number this commit's own.
	setBlocksSQL = `
		INSERT INTO blocks (bidder_id, blocked, voiding, commit)
		SELECT unnest($1::text[]), unnest($2::integer[]) = 1, nullif(unnest($3::integer[]), 0), (SELECT max(number) FROM outbox)
		ON CONFLICT (bidder_id) DO UPDATE SET blocked = excluded.blocked, commit = excluded.commit,
			voiding = CASE WHEN excluded.blocked THEN coalesce(excluded.voiding, blocks.voiding) END`
)

// statements returns the steps that commit the group under a lease. The first holds that
// lease, and for most groups of bids it is the only one.
func (g *Group) statements(lease Lease, known heads) []statement {
	var steps []statement
	if len(g.timers) > 0 {
		steps = append(steps, g.setTimers())
	}
	if len(g.externalIDs) > 0 {
		steps = append(steps, g.takeExternalIDs())
	}
	if len(g.snapshots) > 0 {
		steps = append(steps, g.saveSnapshots())
	}
	fence := [][]byte{lease.Node[:], binary.BigEndian.AppendUint64(nil, uint64(lease.Epoch))}
	unknown := slices.ContainsFunc(g.appends, func(a appended) bool { return !known.vouchFor(a) })
	if unknown || len(steps) > 0 || len(g.entries) == 0 {
		steps = slices.Insert(steps, 0, statement{checkSQL, slices.Concat(fence, g.headColumns(known))})
	}
	if len(g.entries) > 0 {
		steps = append(steps, statement{appendSQL, slices.Concat(fence, g.eventColumns(), g.outboxColumns())})
	}
	if len(g.blocks) > 0 {
		steps = append(steps, g.setBlocks())
	}
	return steps
}

func (g *Group) headColumns(known heads) [][]byte {
	n := len(g.appends)
	streams, sequences, hashes := uuids(n), integers(n), byteas(36*n)
	for _, a := range g.appends {
		if !known.vouchFor(a) {
			streams.bytes(a.stream[:])
			sequences.integer(a.after.sequence)
			hashes.bytes(a.after.hash[:])
		}
	}
	return params(streams, sequences, hashes)
}

func (g *Group) eventColumns() [][]byte {
	n := len(g.entries)
	streams, keys, times, sequences, types := uuids(n), uuids(n), instants(n), integers(n), integers(n)
	hashes, data := byteas(36*n), byteas(4*n+len(g.data))
	for i := range g.entries {
		e := &g.entries[i]
		streams.bytes(e.Stream[:])
		if e.key == (Key{}) {
			keys.null()
		} else {
			keys.bytes(e.key[:])
		}
		times.instant(e.Time)
		sequences.integer(e.Sequence)
		types.integer(int64(numbers[e.Event.Type()]))
		hashes.bytes(e.Hash[:])
		data.bytes(g.data[e.start:e.end])
	}
	return params(streams, keys, times, sequences, types, hashes, data)
}

func (g *Group) outboxColumns() [][]byte {
	n := len(g.appends)
	streams, firsts, lasts := uuids(n), integers(n), integers(n)
	for i := range g.appends {
		a := &g.appends[i]
		streams.bytes(a.stream[:])
		firsts.integer(a.after.sequence + 1)
		lasts.integer(a.last.sequence)
	}
	return params(streams, firsts, lasts)
}

func (g *Group) setTimers() statement {
	n := len(g.timers)
	streams, times, removed := uuids(n), instants(n), uuids(n)
	for stream, due := range g.timers {
		if due == 0 {
			removed.bytes(stream[:])
			continue
		}
		streams.bytes(stream[:])
		times.instant(due)
	}
	return statement{setTimersSQL, params(streams, times, removed)}
}

func (g *Group) takeExternalIDs() statement {
	ids, streams := texts(0), uuids(len(g.externalIDs))
	for id, stream := range g.externalIDs {
		ids.bytes([]byte(id))
		streams.bytes(stream[:])
	}
	return statement{takeExternalIDsSQL, params(ids, streams)}
}

func (g *Group) saveSnapshots() statement {
	n := len(g.snapshots)
	streams, eras, sequences, states := uuids(n), integers(n), integers(n), byteas(0)
	for key, snapshot := range g.snapshots {
		streams.bytes(key.stream[:])
		eras.integer(key.era)
		sequences.integer(snapshot.sequence)
		states.bytes(snapshot.state)
	}
	return statement{saveSnapshotsSQL, params(streams, eras, sequences, states)}
}

func (g *Group) setBlocks() statement {
	n := len(g.blocks)
	bidders, blocked, voiding := texts(0), integers(n), integers(n)
	for bidderID, row := range g.blocks {
		bidders.bytes([]byte(bidderID))
		blocked.integer(int64(flag(1, row.blocked)))
		voiding.integer(row.voiding)
	}
	return statement{setBlocksSQL, params(bidders, blocked, voiding)}
}
