package notices

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/outbox/webhooks"
)

// queueWebhooks leaves out what no endpoint wants, and all but the latest of a bidder's
// outbid notices on an auction. Each bidder's notices are in order.
func queueWebhooks(ctx context.Context, tx *pgx.Conn, hooks *webhooks.Service, list []derived) error {
	wanting, err := hooks.EndpointsByType(ctx, tx)
	if err != nil || len(wanting) == 0 {
		return err
	}
	crowds := map[uuid.UUID]int{}
	for _, n := range list {
		crowds[n.cause]++
	}
	type lostLead struct {
		auction uuid.UUID
		bidder  string
	}
	told := map[lostLead]bool{}
	var queue []webhooks.Notice
	for _, n := range slices.Backward(list) {
		endpoints, lead := wanting[n.Type], lostLead{n.AuctionID, n.BidderID}
		if len(endpoints) == 0 || n.Type == Outbid && told[lead] {
			continue
		}
		message := n.Message()
		out := webhooks.Notice{
			ID: message.ID, DeliveryID: message.ID, Type: n.Type, Sequence: n.Sequence,
			Crowd: crowds[n.cause], Endpoints: endpoints,
		}
		if n.Type == Outbid {
			told[lead], out.DeliveryID = true, uuid.NewSHA1(n.AuctionID, []byte(n.BidderID))
		}
		if out.Payload, err = json.Marshal(message); err != nil {
			return fmt.Errorf("encode notice %s: %w", message.ID, err)
		}
		queue = append(queue, out)
	}
	return hooks.Enqueue(ctx, tx, queue)
}
