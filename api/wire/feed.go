package wire

import (
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/view"
)

// FeedItem is an event with its place in the feed.
type FeedItem struct {
	view.Event
	Cursor string `json:"cursor" doc:"Resumes after this event."`
}

// FeedPage is the events after a cursor.
type FeedPage struct {
	Items      []FeedItem `json:"items"`
	NextCursor *string    `json:"next_cursor" doc:"Null on an empty page, unless the request had wait_ms or cursor=now. Keep the cursor that you sent."`
}

// WebhookRequest adds a webhook endpoint.
type WebhookRequest struct {
	URL         string   `json:"url" example:"https://shop.example/outcry"`
	Types       []string `json:"types,omitzero" maxItems:"100" doc:"The types of notice to send. Left out, all."`
	Description string   `json:"description,omitzero"`
}

// Rotation asks for a new webhook secret.
type Rotation struct {
	Overlap *domain.Millis `json:"overlap_ms,omitzero" minimum:"0" maximum:"2592000000" doc:"How long the last secret signs as well. A day if left out; 0 for one that has leaked."`
}

// ResendRequest asks for webhook deliveries to be sent now.
type ResendRequest struct {
	DeliveryID *uuid.UUID `json:"delivery_id,omitzero" doc:"Left out, all of the endpoint's."`
}

type ResendReply struct {
	Deliveries int64 `json:"deliveries" doc:"How many are now due."`
}
