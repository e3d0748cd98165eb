package webhooks

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/internal/notices"
)

type subscription struct {
	Endpoint uuid.UUID
	Types    []notices.Type
}

func (s subscription) wants(t notices.Type) bool {
	return len(s.Types) == 0 || slices.Contains(s.Types, t)
}

// A newer outbid notice takes over the older one's row, and its place in the queue.
// Rows are locked in the order of their ids, as in settle, so the two cannot deadlock.
const enqueueSQL = `
	INSERT INTO webhook_deliveries AS old (endpoint_id, id, notice_id, payload, queued_at, due_at)
	SELECT e.id, n.id, n.notice_id, n.payload, $6, $6
	FROM unnest($2::uuid[], $3::uuid[], $4::text[], $5::bytea[]) n (id, notice_id, type, payload)
	JOIN webhook_endpoints e ON e.id = ANY ($1) AND (e.types = '{}' OR n.type = ANY (e.types))
	ORDER BY e.id, n.id
	ON CONFLICT (endpoint_id, id) DO UPDATE
	SET notice_id = excluded.notice_id, payload = excluded.payload, queued_at = excluded.queued_at,
		due_at = least(old.due_at, excluded.due_at), dead_at = NULL, attempts = 0, last_error = ''`

// Enqueue queues notices, which are in order, for the endpoints that want them. It belongs
// in the transaction that stores the notices, so that each is queued exactly once.
func (s *Service) Enqueue(ctx context.Context, tx *pgx.Conn, list []notices.Notice) error {
	rows, _ := tx.Query(ctx, `SELECT id, types FROM webhook_endpoints FOR KEY SHARE`)
	subscriptions, err := pgx.CollectRows(rows, pgx.RowToStructByPos[subscription])
	if err != nil || len(subscriptions) == 0 {
		return err
	}
	var endpoints, ids, noticeIDs [][16]byte
	var types []string
	var payloads [][]byte
	for _, n := range worthSending(list, subscriptions) {
		message := n.Message()
		payload, err := json.Marshal(message)
		if err != nil {
			return fmt.Errorf("encode notice %s: %w", message.ID, err)
		}
		id := message.ID
		if n.Type == notices.Outbid {
			id = uuid.NewSHA1(n.AuctionID, []byte(n.BidderID))
		}
		ids, noticeIDs = append(ids, id), append(noticeIDs, message.ID)
		types, payloads = append(types, string(n.Type)), append(payloads, payload)
	}
	if len(ids) == 0 {
		return nil
	}
	for _, subscribed := range subscriptions {
		endpoints = append(endpoints, subscribed.Endpoint)
	}
	if _, err := tx.Exec(ctx, enqueueSQL, endpoints, ids, noticeIDs, types, payloads, s.now()); err != nil {
		return fmt.Errorf("queue webhooks: %w", err)
	}
	return nil
}

// worthSending leaves out what no endpoint wants, and all but the latest of a bidder's
// outbid notices on an auction.
func worthSending(list []notices.Notice, subscriptions []subscription) []*notices.Notice {
	wanted := map[notices.Type]bool{}
	for _, t := range notices.Types {
		wanted[t] = slices.ContainsFunc(subscriptions, func(s subscription) bool { return s.wants(t) })
	}
	type lostLead struct {
		auction uuid.UUID
		bidder  string
	}
	told := map[lostLead]bool{}
	var kept []*notices.Notice
	for i := len(list) - 1; i >= 0; i-- {
		n := &list[i]
		if !wanted[n.Type] {
			continue
		}
		if n.Type == notices.Outbid {
			lead := lostLead{n.AuctionID, n.BidderID}
			if told[lead] {
				continue
			}
			told[lead] = true
		}
		kept = append(kept, n)
	}
	return kept
}
