package eventlog

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/internal/store/bulk"
)

// An Effect is what a request's command did. It is committed with the command, so a retry of the request can
// be given the same result.
type Effect struct {
	Request  uuid.UUID   `json:"request,omitzero"`  // zero if nobody can retry it
	Before   int64       `json:"before"`            // the sequence that the command's events follow
	Sequence int64       `json:"sequence"`          // of the stream that the command named, afterwards
	Changed  []uuid.UUID `json:"changed,omitempty"` // the lots that a sale's command gave events
}

const saveEffectsSQL = `
	INSERT INTO effects (request, before, sequence, changed)
	SELECT unnest($1::uuid[]), unnest($2::integer[]), unnest($3::integer[]), unnest($4::bytea[])
	ON CONFLICT (request) DO UPDATE
	SET before = excluded.before, sequence = excluded.sequence, changed = excluded.changed`

var effectColumns = bulk.Columns[Effect]{
	bulk.UUID("request", func(e Effect) uuid.UUID { return e.Request }),
	bulk.Integer("before", func(e Effect) int64 { return e.Before }),
	bulk.Integer("sequence", func(e Effect) int64 { return e.Sequence }),
	bulk.Bytes("changed", func(e Effect) []byte {
		ids := make([]byte, 0, len(e.Changed)*len(uuid.Nil))
		for _, id := range e.Changed {
			ids = append(ids, id[:]...)
		}
		return ids
	}),
}

// FindEffects returns the stored effect of each request, in order. It is zero for one that has had none.
func (l *Log) FindEffects(ctx context.Context, requests []uuid.UUID) ([]Effect, error) {
	rows, _ := l.pool.Query(ctx, `
		SELECT wanted.index, before, sequence, changed
		FROM unnest($1::uuid[]) WITH ORDINALITY wanted (request, index) JOIN effects USING (request)
		WHERE before IS NOT NULL`, bulk.RawIDs(requests))
	effects := make([]Effect, len(requests))
	var index, before, sequence int64
	var changed []byte
	_, err := pgx.ForEachRow(rows, []any{&index, &before, &sequence, &changed}, func() error {
		effect := &effects[index-1]
		effect.Request, effect.Before, effect.Sequence = requests[index-1], before, sequence
		for id := range slices.Chunk(changed, len(uuid.Nil)) {
			effect.Changed = append(effect.Changed, uuid.UUID(id))
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read what requests did: %w", err)
	}
	return effects, nil
}

// KeepReply stores the reply that a request will get if its command takes effect. If an earlier attempt's command has
// done so, it returns that attempt's reply instead, unless one of the sale's lots that it changed has been taken down.
func (l *Log) KeepReply(ctx context.Context, request, sale uuid.UUID, reply []byte) (earlier []byte, _ error) {
	return one[[]byte](ctx, l, `
		INSERT INTO effects AS old (request, reply) VALUES ($1, $2)
		ON CONFLICT (request) DO UPDATE SET reply = CASE WHEN old.before IS NULL THEN excluded.reply ELSE old.reply END
		RETURNING CASE WHEN before IS NOT NULL AND NOT EXISTS (
			SELECT FROM take_downs WHERE sale = $3 AND position(uuid_send(auction) IN changed) > 0) THEN reply END`,
		request, reply, sale)
}
