package view

import (
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/localtime"
)

// Sale is a sale's terms.
type Sale struct {
	ID              uuid.UUID            `json:"id"`
	Title           string               `json:"title"`
	Status          string               `json:"status" enum:"draft,published"`
	SellerID        string               `json:"seller_id,omitzero" doc:"Only for a key."`
	Currency        string               `json:"currency"`
	TimeZone        string               `json:"time_zone"`
	StartsAt        *domain.Instant      `json:"starts_at" doc:"Null when bidding opens on publishing."`
	FirstCloseAt    domain.Instant       `json:"first_close_at" doc:"As planned. Each lot has its present close."`
	FirstCloseLocal string               `json:"first_close_local" doc:"The same, with the offset of the sale's zone."`
	Stagger         domain.Millis        `json:"stagger_ms"`
	Preset          domain.Preset        `json:"preset"`
	Rules           domain.Rules         `json:"rules"`
	RequireApproval bool                 `json:"require_approval"`
	Premium         []domain.PremiumTier `json:"premium"`
	LotCount        int                  `json:"lot_count"`
	PublishedAt     *domain.Instant      `json:"published_at"`
}

// SaleOf returns the sale as the audience may see it. Whether they may see a draft at all is for the caller to check.
func SaleOf(s *domain.Sale, to Audience) Sale {
	t, status := s.Terms, "published"
	if s.PublishedAt == 0 {
		status = "draft"
	}
	return Sale{
		ID: s.ID, Title: t.Title, Status: status, SellerID: only(to.IDs, t.SellerID), Currency: t.Currency, TimeZone: t.TimeZone,
		StartsAt: OrNull(t.StartsAt), FirstCloseAt: t.FirstCloseAt, FirstCloseLocal: InZone(t.FirstCloseAt, t.TimeZone),
		Stagger: t.Stagger, Preset: t.Preset, Rules: t.Rules, RequireApproval: t.RequireApproval, Premium: t.Premium,
		LotCount: len(s.Lots), PublishedAt: OrNull(s.PublishedAt),
	}
}

// InZone writes t in RFC 3339 with a zone's offset, or in UTC if this node does not know the zone.
func InZone(t domain.Instant, zoneName string) string {
	zone, err := localtime.Zone(zoneName)
	if err != nil {
		return t.String()
	}
	return t.Time().In(zone).Format(time.RFC3339Nano)
}
