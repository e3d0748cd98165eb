package webhooks

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// rowsAtOnce bounds the deliveries that one transaction makes. Notices wait for the one in Enqueue.
const rowsAtOnce = 1000

// A Type says what a notice tells. An endpoint may ask for only some types.
type Type string

// A Notice is one message, for the endpoints that want it.
type Notice struct {
	ID uuid.UUID
	// DeliveryID is the notice's own ID, unless a newer notice is to take its place while it waits. Such
	// notices share one, and the one with the highest Sequence is sent.
	DeliveryID uuid.UUID
	Sequence   int64
	Type       Type
	Crowd      int // how many notices came from the same cause, this one among them
	Endpoints  [][16]byte
	Payload    []byte
}

// deliverSQL makes deliveries of the rows of n. A newer notice takes over the row of an older one with
// its DeliveryID, and so its place in the queue. Rows are locked in the order of their ids, as in finish, so
// the two cannot deadlock.
const deliverSQL = `
	INSERT INTO webhook_deliveries AS old (endpoint_id, id, notice_id, sequence, payload, rank, queued_at, due_at)
	SELECT endpoint, id, notice_id, sequence, payload, rank, queued_at, queued_at FROM n ORDER BY endpoint, id
	ON CONFLICT (endpoint_id, id) DO UPDATE
	SET notice_id = excluded.notice_id, sequence = excluded.sequence, payload = excluded.payload,
		rank = least(old.rank, excluded.rank), queued_at = excluded.queued_at,
		due_at = least(old.due_at, excluded.due_at), dead_at = NULL, attempts = 0, last_error = ''
	WHERE excluded.sequence > old.sequence`

// Enqueue queues notices for the endpoints that want them. It belongs in the transaction that
// stores the notices, so that each is queued exactly once. Those that rank first become
// deliveries now; the rest go to the backlog, which costs the same for any number of endpoints.
func (s *Service) Enqueue(ctx context.Context, tx *pgx.Conn, queue []Notice) error {
	if len(queue) == 0 {
		return nil
	}
	slices.SortStableFunc(queue, func(a, b Notice) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.Type, b.Type))
	})
	now, rows := 0, 0
	for ; now < len(queue) && rows+len(queue[now].Endpoints) <= rowsAtOnce; now++ {
		rows += len(queue[now].Endpoints)
	}
	var batch pgx.Batch
	s.queueDeliveries(&batch, queue[:now])
	s.queueBacklog(&batch, queue[now:])
	if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
		return fmt.Errorf("queue webhooks: %w", err)
	}
	return nil
}

// EndpointsByType returns the endpoints that want each type, and keeps them from being deleted before tx ends.
func (s *Service) EndpointsByType(ctx context.Context, tx *pgx.Conn) (map[Type][][16]byte, error) {
	var (
		wanting  = map[Type][][16]byte{}
		endpoint [16]byte
		types    []Type
	)
	rows, _ := tx.Query(ctx, `SELECT id, types FROM webhook_endpoints FOR KEY SHARE`)
	_, err := pgx.ForEachRow(rows, []any{&endpoint, &types}, func() error {
		for _, t := range s.config.Types {
			if len(types) == 0 || slices.Contains(types, t) {
				wanting[t] = append(wanting[t], endpoint)
			}
		}
		return nil
	})
	return wanting, err
}

// columns are notices as arrays that run beside each other.
type columns struct {
	ids, noticeIDs [][16]byte
	sequences      []int64
	payloads       [][]byte
}

func columnsOf(list []Notice) (c columns) {
	for _, n := range list {
		c.ids, c.noticeIDs = append(c.ids, n.DeliveryID), append(c.noticeIDs, n.ID)
		c.sequences, c.payloads = append(c.sequences, n.Sequence), append(c.payloads, n.Payload)
	}
	return c
}

func (s *Service) queueDeliveries(batch *pgx.Batch, list []Notice) {
	c := columnsOf(list)
	var endpoints [][16]byte
	var places []int32 // of each row's notice, from 1
	var ranks []rank
	for i, n := range list {
		endpoints, ranks = append(endpoints, n.Endpoints...), append(ranks, n.rank())
		places = append(places, slices.Repeat([]int32{int32(i + 1)}, len(n.Endpoints))...)
	}
	batch.Queue(`
		WITH n AS (
			SELECT endpoint, ($3::uuid[])[i] id, ($4::uuid[])[i] notice_id, ($5::bigint[])[i] AS sequence,
				($6::bytea[])[i] payload, ($7::smallint[])[i] AS rank, $8::timestamptz queued_at
			FROM unnest($1::uuid[], $2::integer[]) pairs (endpoint, i)
		)`+deliverSQL, endpoints, places, c.ids, c.noticeIDs, c.sequences, c.payloads, ranks, s.now())
}

// queueBacklog takes notices that are sorted by rank and type. Whatever comes from the backlog is
// sent as bulk, so the prompt deliveries of one batch are never more than rowsAtOnce.
func (s *Service) queueBacklog(batch *pgx.Batch, list []Notice) {
	for len(list) > 0 {
		first, length := list[0], 1
		most := min(len(list), rowsAtOnce/len(first.Endpoints))
		for length < most && list[length].rank() == first.rank() && list[length].Type == first.Type {
			length++
		}
		c := columnsOf(list[:length])
		batch.Queue(`
			INSERT INTO webhook_backlog (rank, queued_at, endpoints, ids, notice_ids, sequences, payloads)
			VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			max(first.rank(), bulk.first), s.now(), first.Endpoints, c.ids, c.noticeIDs, c.sequences, c.payloads)
		list = list[length:]
	}
}

// unpack turns the backlog's first row into deliveries, and reports whether there was one.
func (s *Service) unpack(ctx context.Context) (found bool, _ error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	err := s.pool.QueryRow(ctx, `
		WITH taken AS (
			DELETE FROM webhook_backlog
			WHERE ctid = (SELECT ctid FROM webhook_backlog ORDER BY rank, id LIMIT 1 FOR UPDATE SKIP LOCKED)
			RETURNING *
		), remaining AS MATERIALIZED (
			SELECT id FROM webhook_endpoints WHERE id = ANY ((SELECT endpoints FROM taken)::uuid[]) FOR KEY SHARE
		), n AS (
			SELECT remaining.id endpoint, notice.*, rank, queued_at
			FROM remaining, taken,
				unnest(ids, notice_ids, sequences, payloads) notice (id, notice_id, sequence, payload)
		), delivered AS (`+deliverSQL+`)
		SELECT EXISTS (SELECT FROM taken)`).Scan(&found)
	return found, err
}
