package view

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/platform/localtime"
)

// Sale is a sale's terms.
type Sale struct {
	ID              uuid.UUID       `json:"id"`
	Title           string          `json:"title"`
	Status          string          `json:"status" enum:"draft,published"`
	State           SaleState       `json:"state" enum:"draft,upcoming,open,paused,ended,withdrawn" doc:"open while any lot takes bids."`
	SellerID        string          `json:"seller_id,omitzero" doc:"Only for a key."`
	Currency        string          `json:"currency"`
	TimeZone        string          `json:"time_zone"`
	StartsAt        *domain.Instant `json:"starts_at" doc:"Null when bidding opens on publishing."`
	FirstCloseAt    domain.Instant  `json:"first_close_at" doc:"As planned; once published, as its lots have it."`
	FirstCloseLocal string          `json:"first_close_local" doc:"The same, with the offset of the sale's zone."`
	Stagger         domain.Millis   `json:"stagger_ms"`
	Format          domain.Format   `json:"format" enum:"timed,sealed"`
	Preset          domain.Preset   `json:"preset"`
	Rules           domain.Rules    `json:"rules"`
	RequireApproval bool            `json:"require_approval"`
	Premium         []domain.Tier   `json:"premium"`
	Tax             *domain.Tax     `json:"tax" doc:"Null for none."`
	Commission      []domain.Tier   `json:"commission,omitempty" doc:"Only for a key."`
	Description     string          `json:"description"`
	Terms           string          `json:"terms" doc:"The conditions of sale."`
	LotCount        int             `json:"lot_count" doc:"Without the drafts that were withdrawn."`
	PublishedAt     *domain.Instant `json:"published_at"`
}

// SaleLots is what a sale's lots say of it. The sale's own events know only its plan, and which lots were added.
type SaleLots struct {
	Added, WithdrawnDrafts int
	FirstClose             domain.Instant // 0 if no lot has one
	Leading                domain.Status  // the first of StatusesByActivity that any lot has
}

// A SaleState is what a sale's lots are doing.
type SaleState string

// StatusesByActivity are the statuses of published lots. The first that any lot has gives its sale's state.
var StatusesByActivity = []domain.Status{
	domain.StatusLive, domain.StatusPaused, domain.StatusScheduled,
	domain.StatusClosed, domain.StatusSettled, domain.StatusUnsold, domain.StatusWithdrawn,
}

func (l *SaleLots) state() SaleState {
	switch l.Leading {
	case domain.StatusLive:
		return "open"
	case domain.StatusScheduled, "":
		return "upcoming"
	case domain.StatusPaused, domain.StatusWithdrawn:
		return SaleState(l.Leading)
	default:
		return "ended"
	}
}

// Add counts one lot. A lot that was withdrawn, or bought at its buy-now price, never reaches its close.
func (l *SaleLots) Add(lot *domain.Auction) {
	l.Added++
	rank := slices.Index(StatusesByActivity, lot.Status)
	if rank >= 0 && !slices.Contains(StatusesByActivity[:rank], l.Leading) {
		l.Leading = lot.Status
	}
	switch {
	case WithdrawnDraft(lot):
		l.WithdrawnDrafts++
	case !lot.Public(), lot.Status == domain.StatusWithdrawn, lot.Outcome != nil && lot.Outcome.ClosedAt < lot.EndsAt:
	case l.FirstClose == 0, lot.EndsAt < l.FirstClose:
		l.FirstClose = lot.EndsAt
	}
}

// WithdrawnDraft reports whether a lot was withdrawn before it was published. It counts as a lot nowhere.
func WithdrawnDraft(lot *domain.Auction) bool {
	return lot.Status == domain.StatusWithdrawn && !lot.Public()
}

// SaleOf returns the sale as the audience may see it. Whether they may see a draft at all is for the caller to check.
func SaleOf(s *domain.Sale, lots SaleLots, to Audience) Sale {
	t, status, state, firstClose := s.Terms, "draft", SaleState("draft"), s.Terms.FirstCloseAt
	if s.PublishedAt != 0 {
		status, state, firstClose = "published", lots.state(), cmp.Or(lots.FirstClose, firstClose)
	}
	return Sale{
		ID: s.ID, Title: t.Title, Status: status, State: state, SellerID: only(to.IDs, t.SellerID),
		Currency: t.Currency, TimeZone: t.TimeZone, StartsAt: OrNull(t.StartsAt), Stagger: t.Stagger,
		FirstCloseAt: firstClose, FirstCloseLocal: InZone(firstClose, t.TimeZone),
		Format: t.Format, Preset: t.Preset, Rules: t.Rules, RequireApproval: t.RequireApproval, Premium: t.Premium,
		Tax: t.Tax, Commission: only(to.IDs, t.Commission), Description: t.Description, Terms: t.Conditions,
		LotCount: lots.Added - lots.WithdrawnDrafts, PublishedAt: OrNull(s.PublishedAt),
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
