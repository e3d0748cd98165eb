package wire

import (
	"time"

	"github.com/google/uuid"

	"outcry/domain"
)

// Health answers a probe.
type Health struct {
	Status string `json:"status" enum:"ok"`
}

// KeyRequest makes an API key.
type KeyRequest struct {
	Name string `json:"name" doc:"Recorded with every correction that the key makes." example:"storefront"`
	Role string `json:"role" enum:"host,support,analyst,audit,admin"`
}

// TokenRequest mints a bidder's token.
type TokenRequest struct {
	BidderID string        `json:"bidder_id" example:"alice"`
	TTL      domain.Millis `json:"ttl_ms,omitzero" minimum:"1" maximum:"86400000" doc:"An hour if left out."`
}

type BidderToken struct {
	Token     string    `json:"token"`
	BidderID  string    `json:"bidder_id"`
	ExpiresAt time.Time `json:"expires_at"`
}

// ClusterNode is a live node.
type ClusterNode struct {
	ID          uuid.UUID `json:"id" format:"uuid"`
	URL         string    `json:"url"`
	JoinedAt    time.Time `json:"joined_at"`
	HeartbeatAt time.Time `json:"heartbeat_at"`
	Ready       bool      `json:"ready" doc:"False while it joins or drains."`
	Partitions  int       `json:"partitions" doc:"How many of the 64 it owns."`
}

// Outage is a span in which bids could not be taken.
type Outage struct {
	ID         int64          `json:"id"`
	Kind       string         `json:"kind" enum:"commit_gap,no_owner,node_vanished,declared"`
	StartedAt  domain.Instant `json:"started_at"`
	EndedAt    domain.Instant `json:"ended_at"`
	Partitions int            `json:"partitions" doc:"How many of the 64 it concerns."`
	Key        string         `json:"key,omitzero" doc:"The name of the key that declared it."`
	Why
}

// OutageRequest declares an outage.
type OutageRequest struct {
	StartedAt domain.Instant `json:"started_at"`
	EndedAt   domain.Instant `json:"ended_at,omitzero" doc:"Now by default. A later time covers an outage that is expected to last."`
	Why
}

// Lag is the work that waits in the whole cluster.
type Lag struct {
	Overdue   domain.Millis `json:"overdue_ms" doc:"How long the oldest close or expiry that is due has waited."`
	Consumers []ConsumerLag `json:"consumers"`
}

// ConsumerLag is what one consumer of the outbox has not handled.
type ConsumerLag struct {
	Name    string        `json:"name" example:"projections"`
	Commits int64         `json:"commits"`
	Age     domain.Millis `json:"age_ms" doc:"Of the oldest of those commits."`
}

// ClockAdvance moves the test clock.
type ClockAdvance struct {
	By domain.Millis `json:"advance_ms" minimum:"0" maximum:"31622400000" doc:"Up to 366 days." example:"345600000"`
}

type ClockReading struct {
	ServerTime domain.Instant `json:"server_time"`
}
