package projections

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"outcry/internal/store/bulk"
	"outcry/internal/store/eventlog"
)

// A rebuild reads the log stream by stream, not commit by commit. An auction is then whole
// before its rows are written, so they are written once, nothing is read back, and the
// tables need no index until they are full.

const fillEvents = 10_000 // in a page of the log, and about as many in a portion

// A portion is the changes that some whole streams make to empty tables.
type portion struct {
	*changes
	events int
}

// fill writes at least the events that exist now. It may also meet later ones, which the
// projector passes over when their commits come.
func (r *rebuild) fill(ctx context.Context) error {
	const extent = `SELECT coalesce(max(number), 0), coalesce(sum(events), 0) FROM outbox`
	if err := r.conn.QueryRow(ctx, extent).Scan(&r.position, &r.progress.Total); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	portions := make(chan portion, 1)
	group.Go(func() error {
		defer close(portions)
		return r.foldStreams(ctx, func(p portion) {
			select {
			case portions <- p:
			case <-ctx.Done():
			}
		})
	})
	group.Go(func() error {
		for p := range portions {
			w := writer{Sender: bulk.On(ctx, r.conn), bare: true}
			p.imports.findFinished(w.Sender)
			if p.write(w, r.projector.staged); w.Err != nil {
				return w.Err
			}
			r.advance(p.events)
		}
		return nil
	})
	return group.Wait()
}

func (r *rebuild) foldStreams(ctx context.Context, done func(portion)) error {
	var last eventlog.Record
	var state stream
	for p := (portion{changes: newChanges()}); ; {
		page, err := r.log.ReadAll(ctx, last.Stream, last.Sequence, fillEvents)
		if err != nil {
			return err
		}
		for i := range page {
			record := &page[i]
			if state == nil || record.Stream != last.Stream {
				if p.events >= fillEvents {
					done(p)
					p = portion{changes: newChanges()}
				}
				state = newStream(record)
			}
			p.faults = append(p.faults, r.projector.fold.Apply(state, record, p.add)...)
			p.imports.noteFinished(record)
			last = *record
			p.events++
		}
		if len(page) < fillEvents {
			if p.events > 0 {
				done(p)
			}
			return nil
		}
	}
}

const copyIndexes = `
	SELECT CASE WHEN c.oid IS NULL
		THEN replace(pg_get_indexdef(indexrelid), format(' ON %s.', relnamespace::regnamespace), ' ON outcry_rebuild.')
		ELSE format('ALTER TABLE outcry_rebuild.%I ADD CONSTRAINT %I %s', relname, conname, pg_get_constraintdef(c.oid))
	END || ';' FROM old JOIN pg_index ON indrelid = old.oid
	LEFT JOIN pg_constraint c ON conrelid = old.oid AND conindid = indexrelid
	WHERE relname = $3 AND indisvalid ORDER BY indexrelid`

// index makes the filled tables ready for the projector and for queries, two at a time.
func (r *rebuild) index(ctx context.Context) error {
	merges := map[string]string{
		resultTotalsTable.name: resultTotalsTable.mergeSQL, stagedResultsTable.name: stagedResultsTable.mergeSQL,
		bidTotalsTable.name: bidTotalsTable.mergeSQL, bidMinutesTable.name: bidMinutesTable.mergeSQL,
	}
	var scripts []string
	for _, name := range slices.Backward(tables) { // the totals take longest
		indexes, err := r.script(ctx, copyIndexes, name)
		if err != nil {
			return err
		}
		scripts = append(scripts, r.settings()+`ANALYZE outcry_rebuild.`+name+`;`+merges[name]+`;`+indexes)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2)
	for _, script := range scripts {
		group.Go(func() error {
			conn, err := pgx.ConnectConfig(ctx, r.log.PoolConfig().ConnConfig)
			if err != nil {
				return err
			}
			defer conn.Close(context.WithoutCancel(ctx))
			_, err = conn.Exec(ctx, script)
			return err
		})
	}
	return group.Wait()
}

// findLostEnds sets aside each stream that has fewer events than were committed, which
// reading it cannot show.
func (r *rebuild) findLostEnds(ctx context.Context) error {
	_, err := r.conn.Exec(ctx, `
		INSERT INTO set_aside_streams (id, sequence, reason)
		SELECT id, stored + 1, '"it is missing"' FROM (
			SELECT id, max(last)
			FROM (SELECT unnest(streams), unnest(last_sequence) FROM outbox WHERE number <= $1) shares (id, last)
			GROUP BY id
		) ends (id, committed), LATERAL (SELECT coalesce(max(sequence), 0) FROM events WHERE stream = id) found (stored)
		WHERE stored < committed ON CONFLICT DO NOTHING`, r.position)
	if err != nil {
		return err
	}
	r.projector.fold.SetAside, err = loadSetAside(ctx, r.conn)
	return err
}
