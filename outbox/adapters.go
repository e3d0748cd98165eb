package outbox

import (
	"database/sql"
	"errors"
	"fmt"

	wsql "github.com/ThreeDotsLabs/watermill-sql/v3/pkg/sql"
	"github.com/ThreeDotsLabs/watermill/message"
)

// schema is the SchemaAdapter. One message stands for a range of commits.
type schema struct{ *subscription }

func (schema) InsertQuery(string, message.Messages) (wsql.Query, error) {
	return wsql.Query{}, errors.New("only the event log writes to the outbox")
}

func (schema) SchemaInitializingQueries(string) []wsql.Query { return nil }

func (schema) SubscribeIsolationLevel() sql.IsolationLevel { return sql.LevelReadCommitted }

// SelectQuery gives one row: the cursor and, if this node has claimed it, the range's end.
// That is never past the follower, so no consumer sees a commit that a failover could lose.
func (s schema) SelectQuery(topic, group string, offsets wsql.OffsetsAdapter) wsql.Query {
	claim := offsets.NextOffsetQuery(topic, group)
	return wsql.Query{Args: append(claim.Args, s.Follower.Head()), Query: fmt.Sprintf(`
		WITH claimed AS MATERIALIZED (%s)
		SELECT coalesce(claimed.position, seen.position),
			least(coalesce(outbox_reach(claimed.position, %d), 0), $3), coalesce(ours, false)
		FROM outbox_cursors seen LEFT JOIN claimed ON true WHERE seen.consumer = $1`, claim.Query, BatchEvents)}
}

func (s schema) UnmarshalMessage(row wsql.Scanner) (wsql.Row, error) {
	var after, through int64
	var ours bool // this node moved the cursor last
	if err := row.Scan(&after, &through, &ours); err != nil {
		return wsql.Row{}, err
	}
	if s.pace = (pace{cursor: after}); through <= after {
		return wsql.Row{}, sql.ErrNoRows
	}
	if !ours {
		s.handled = -1
	}
	msg := message.NewMessage(fmt.Sprintf(rangeFormat, after+1, through), nil)
	setRange(msg, after, through)
	return wsql.Row{Offset: through, Msg: msg}, nil
}

// A message's metadata names its first and last commit. So does its id, which the router logs with an error.
const rangeKey, rangeFormat = "commits", "%d-%d"

func setRange(msg *message.Message, after, through int64) {
	msg.Metadata.Set(rangeKey, fmt.Sprintf(rangeFormat, after+1, through))
}

func rangeOf(msg *message.Message) (after, through int64) {
	var first int64
	_, _ = fmt.Sscanf(msg.Metadata.Get(rangeKey), rangeFormat, &first, &through) // setRange wrote it
	return first - 1, through
}

// offsets is the OffsetsAdapter.
type offsets struct{ *subscription }

func (offsets) SchemaInitializingQueries(string) []wsql.Query { return nil }

func (offsets) ConsumedMessageQuery(string, wsql.Row, string, []byte) wsql.Query { return wsql.Query{} }

// BeforeSubscribingQueries looks before it inserts: a conflict would wait for a batch.
func (o offsets) BeforeSubscribingQueries(_, group string) []wsql.Query {
	return []wsql.Query{{Args: []any{group, o.FromNow}, Query: `
		INSERT INTO outbox_cursors (consumer, position)
		SELECT $1, CASE WHEN $2 THEN (SELECT coalesce(max(number), 0) FROM outbox) ELSE 0 END
		WHERE NOT EXISTS (SELECT FROM outbox_cursors WHERE consumer = $1)
		ON CONFLICT DO NOTHING`}}
}

// NextOffsetQuery locks the cursor if there is work. A consumer stays with the node that
// has its caches warm, until that node leaves a commit waiting.
func (o offsets) NextOffsetQuery(_, group string) wsql.Query {
	return wsql.Query{Args: []any{group, o.Node}, Query: `
		SELECT position, node = $2 AS ours FROM outbox_cursors c
		WHERE consumer = $1 AND (
			SELECT node IS NULL OR node = $2 OR greatest(moved_at, committed_at) < clock_timestamp() - interval '300 ms'
			FROM outbox WHERE number = c.position + 1)
		FOR UPDATE SKIP LOCKED`}
}

// AckMessageQuery moves the cursor as far as the handler got, which may be short of the row's offset.
func (o offsets) AckMessageQuery(_ string, row wsql.Row, group string) wsql.Query {
	_, through := rangeOf(row.Msg)
	return wsql.Query{Args: []any{group, through, o.Node}, Query: `
		UPDATE outbox_cursors SET position = $2, node = $3, moved_at = clock_timestamp() WHERE consumer = $1`}
}
