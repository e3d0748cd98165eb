package eventlog

import (
	"encoding/binary"
	"maps"
	"slices"
	"strconv"

	"outcry/internal/store/bulk"
)

// A statement is one step of a commit, with its parameters in binary format.
type statement struct {
	sql    string
	params [][]byte
}

var (
	appendSQL = `
		WITH stored AS (
			INSERT INTO events (stream, key, decided_at, sequence, type, schema_version, hash, data)
			SELECT unnest($3::uuid[]), unnest($4::uuid[]), unnest($5::timestamptz[]), unnest($6::integer[]),
				unnest($7::integer[]), ` + strconv.Itoa(Schema) + `, unnest($8::bytea[]), unnest($9::bytea[])
			FROM (` + fenceSQL + `) fence
			RETURNING 1)
		SELECT publish_commit(count(*)::integer, $10, $11, $12) FROM stored`

	saveSnapshotsSQL = `
		INSERT INTO snapshots (stream, era, sequence, format, state)
		SELECT unnest($1::uuid[]), unnest($2::integer[]), unnest($3::integer[]),
			` + strconv.Itoa(snapshotFormat) + `, unnest($4::bytea[])
		ON CONFLICT (stream, era)
		DO UPDATE SET sequence = excluded.sequence, format = excluded.format, state = excluded.state`
)

const (
	fenceSQL = `SELECT hold_lease($1, $2)`
	checkSQL = fenceSQL + `, expect_heads($3, $4, $5)`

	setTimersSQL = `
		WITH removed AS (DELETE FROM timers WHERE stream = ANY ($3))
		INSERT INTO timers (stream, due_at) SELECT unnest($1::uuid[]), unnest($2::timestamptz[])
		ON CONFLICT (stream) DO UPDATE SET due_at = excluded.due_at`

	// An auction may have taken its id already, when it was staged.
	takeExternalIDsSQL = `
		INSERT INTO external_ids (external_id, stream)
		SELECT * FROM unnest($1::text[], $2::uuid[]) wanted (external_id, stream)
		WHERE stream IS DISTINCT FROM (SELECT stream FROM external_ids WHERE external_id = wanted.external_id)`

	freeExternalIDsSQL = `DELETE FROM external_ids WHERE external_id = ANY ($1) AND stream = ANY ($2)`

	stageSQL = `
		INSERT INTO staged (sale, slice, changes) SELECT unnest($1::uuid[]), unnest($2::integer[]), unnest($3::bytea[])`
	unstageSQL = `DELETE FROM staged WHERE (sale, slice) IN (SELECT unnest($1::uuid[]), unnest($2::integer[]))`

	// It follows publish_commit, whose lock makes the highest number this commit's own.
	setBlocksSQL = `
		INSERT INTO blocks (bidder_id, blocked, voiding, commit)
		SELECT unnest($1::text[]), unnest($2::boolean[]), nullif(unnest($3::integer[]), 0),
			(SELECT max(number) FROM outbox)
		ON CONFLICT (bidder_id) DO UPDATE SET blocked = excluded.blocked, commit = excluded.commit,
			voiding = CASE WHEN excluded.blocked THEN coalesce(excluded.voiding, blocks.voiding) END`
)

// statements returns the steps that commit the group under a lease. The first holds that
// lease, and for most groups of bids it is the only one.
func (g *Group) statements(lease Lease, known heads) []statement {
	var steps []statement
	if len(g.Timers) > 0 {
		steps = append(steps, g.setTimers())
	}
	steps = withRows(steps, takeExternalIDsSQL, externalIDColumns, valuesOf(g.ExternalIDs))
	steps = withRows(steps, freeExternalIDsSQL, externalIDColumns, g.Freed)
	steps = withRows(steps, stageSQL, sliceColumns, g.Staged)
	steps = withRows(steps, unstageSQL, sliceKeyColumns, g.Unstaged)
	steps = withRows(steps, saveEffectsSQL, effectColumns, valuesOf(g.Effects))
	steps = withRows(steps, saveSnapshotsSQL, snapshotColumns, valuesOf(g.snapshots))
	fence := [][]byte{lease.Node[:], binary.BigEndian.AppendUint64(nil, uint64(lease.Epoch))}
	unknown := slices.DeleteFunc(pointers(g.appends), known.vouchFor)
	if len(unknown) > 0 || len(steps) > 0 || len(g.entries) == 0 {
		steps = slices.Insert(steps, 0, statement{checkSQL, slices.Concat(fence, headColumns.Arrays(unknown))})
	}
	if len(g.entries) > 0 {
		events, spans := eventColumns.Arrays(pointers(g.entries)), outboxColumns.Arrays(pointers(g.appends))
		steps = append(steps, statement{appendSQL, slices.Concat(fence, events, spans)})
	}
	steps = withRows(steps, setTakeDownsSQL, takeDownColumns, valuesOf(g.takeDowns))
	return withRows(steps, setBlocksSQL, blockColumns, valuesOf(g.blocks))
}

// withRows adds a statement if it has any rows to send.
func withRows[Row any](steps []statement, sql string, columns bulk.Columns[Row], rows []Row) []statement {
	if len(rows) == 0 {
		return steps
	}
	return append(steps, statement{sql, columns.Arrays(rows)})
}

func valuesOf[K comparable, V any](m map[K]V) []V {
	if len(m) == 0 {
		return nil
	}
	return slices.Collect(maps.Values(m))
}

func (g *Group) setTimers() statement {
	var set, removed []timer
	for stream, due := range g.Timers {
		if due == 0 {
			removed = append(removed, timer{stream: stream})
		} else {
			set = append(set, timer{stream, due})
		}
	}
	return statement{setTimersSQL, slices.Concat(timerColumns.Arrays(set), timerColumns[:1].Arrays(removed))}
}

// pointers spares each column a copy of each row.
func pointers[T any](rows []T) []*T {
	all := make([]*T, len(rows))
	for i := range rows {
		all[i] = &rows[i]
	}
	return all
}
