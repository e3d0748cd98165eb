package webhooks

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/projections/notices"
)

// rowsAtOnce bounds the deliveries that one transaction makes. Notices wait for the one in Enqueue.
const rowsAtOnce = 1000

// An outgoing notice is one that some endpoint wants.
type outgoing struct {
	notices.Derived
	rank      rank
	endpoints [][16]byte
}

// deliverSQL makes deliveries of the rows of n. A newer outbid notice takes over the older one's
// row, and its place in the queue. Rows are locked in the order of their ids, as in settle, so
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
func (s *Service) Enqueue(ctx context.Context, tx *pgx.Conn, list []notices.Derived) error {
	wanting, err := endpointsByType(ctx, tx)
	if err != nil {
		return err
	}
	queue := worthSending(list, wanting)
	slices.SortStableFunc(queue, func(a, b outgoing) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.Type, b.Type))
	})
	now, rows := 0, 0
	for ; now < len(queue) && rows+len(queue[now].endpoints) <= rowsAtOnce; now++ {
		rows += len(queue[now].endpoints)
	}
	var batch pgx.Batch
	if err := cmp.Or(s.queueDeliveries(&batch, queue[:now]), s.queueBacklog(&batch, queue[now:])); err != nil {
		return err
	}
	if batch.Len() == 0 {
		return nil
	}
	if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
		return fmt.Errorf("queue webhooks: %w", err)
	}
	return nil
}

// endpointsByType also keeps the endpoints from being deleted before the transaction ends.
func endpointsByType(ctx context.Context, tx *pgx.Conn) (map[notices.Type][][16]byte, error) {
	var (
		wanting  = map[notices.Type][][16]byte{}
		endpoint [16]byte
		types    []notices.Type
	)
	rows, _ := tx.Query(ctx, `SELECT id, types FROM webhook_endpoints FOR KEY SHARE`)
	_, err := pgx.ForEachRow(rows, []any{&endpoint, &types}, func() error {
		for _, t := range notices.Types {
			if len(types) == 0 || slices.Contains(types, t) {
				wanting[t] = append(wanting[t], endpoint)
			}
		}
		return nil
	})
	return wanting, err
}

// worthSending leaves out what no endpoint wants, and all but the latest of a bidder's
// outbid notices on an auction. Each bidder's notices are in order.
func worthSending(list []notices.Derived, wanting map[notices.Type][][16]byte) (kept []outgoing) {
	type lostLead struct {
		auction uuid.UUID
		bidder  string
	}
	told := map[lostLead]bool{}
	for _, n := range slices.Backward(list) {
		if len(wanting[n.Type]) == 0 {
			continue
		}
		if n.Type == notices.Outbid {
			lead := lostLead{n.AuctionID, n.BidderID}
			if told[lead] {
				continue
			}
			told[lead] = true
		}
		kept = append(kept, outgoing{n, rankOf(n), wanting[n.Type]})
	}
	return kept
}

// columns are notices as arrays that run beside each other.
type columns struct {
	ids, noticeIDs [][16]byte
	sequences      []int64
	payloads       [][]byte
}

func columnsOf(list []outgoing) (c columns, _ error) {
	for _, n := range list {
		message := n.Message()
		payload, err := json.Marshal(message)
		if err != nil {
			return c, fmt.Errorf("encode notice %s: %w", message.ID, err)
		}
		id := message.ID
		if n.Type == notices.Outbid {
			id = uuid.NewSHA1(n.AuctionID, []byte(n.BidderID))
		}
		c.ids, c.noticeIDs = append(c.ids, id), append(c.noticeIDs, message.ID)
		c.sequences, c.payloads = append(c.sequences, n.Sequence), append(c.payloads, payload)
	}
	return c, nil
}

func (s *Service) queueDeliveries(batch *pgx.Batch, list []outgoing) error {
	c, err := columnsOf(list)
	if err != nil || len(list) == 0 {
		return err
	}
	var endpoints [][16]byte
	var places []int32 // of each row's notice, from 1
	var ranks []rank
	for i, n := range list {
		endpoints, ranks = append(endpoints, n.endpoints...), append(ranks, n.rank)
		places = append(places, slices.Repeat([]int32{int32(i + 1)}, len(n.endpoints))...)
	}
	batch.Queue(`
		WITH n AS (
			SELECT endpoint, ($3::uuid[])[i] id, ($4::uuid[])[i] notice_id, ($5::bigint[])[i] AS sequence,
				($6::bytea[])[i] payload, ($7::smallint[])[i] AS rank, $8::timestamptz queued_at
			FROM unnest($1::uuid[], $2::integer[]) pairs (endpoint, i)
		)`+deliverSQL, endpoints, places, c.ids, c.noticeIDs, c.sequences, c.payloads, ranks, s.now())
	return nil
}

// queueBacklog takes notices that are sorted by rank and type. Whatever comes from the backlog is
// sent as bulk, so the prompt deliveries of one batch are never more than rowsAtOnce.
func (s *Service) queueBacklog(batch *pgx.Batch, list []outgoing) error {
	for len(list) > 0 {
		first, length := list[0], 1
		most := min(len(list), rowsAtOnce/len(first.endpoints))
		for length < most && list[length].rank == first.rank && list[length].Type == first.Type {
			length++
		}
		c, err := columnsOf(list[:length])
		if err != nil {
			return err
		}
		batch.Queue(`
			INSERT INTO webhook_backlog (rank, queued_at, endpoints, ids, notice_ids, sequences, payloads)
			VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			max(first.rank, bulk.first), s.now(), first.endpoints, c.ids, c.noticeIDs, c.sequences, c.payloads)
		list = list[length:]
	}
	return nil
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
			FROM taken, unnest(ids, notice_ids, sequences, payloads) notice (id, notice_id, sequence, payload), remaining
		), delivered AS (`+deliverSQL+`)
		SELECT EXISTS (SELECT FROM taken)`).Scan(&found)
	return found, err
}
