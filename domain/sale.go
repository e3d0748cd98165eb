package domain

import (
	"cmp"

	"github.com/google/uuid"
)

// MaxLots is the most lots in one sale.
const MaxLots = 50_000

// SaleTerms are what the lots of a sale share.
type SaleTerms struct {
	Title           string  `json:"title"`
	SellerID        string  `json:"seller_id"`
	Currency        string  `json:"currency"`
	TimeZone        string  `json:"time_zone"`          // an IANA name, which the caller has looked up
	StartsAt        Instant `json:"starts_at,omitzero"` // 0: on publishing
	FirstCloseAt    Instant `json:"first_close_at"`
	Stagger         Millis  `json:"stagger_ms"`
	Format          Format  `json:"format,omitzero"`
	Preset          Preset  `json:"preset"`
	Rules           Rules   `json:"rules"`
	RequireApproval bool    `json:"require_approval,omitzero"`
	Rates
	Description string `json:"description,omitzero"`
	Conditions  string `json:"terms,omitzero"` // of sale, which bidders accept by bidding
}

func (t *SaleTerms) validate() error {
	if t.FirstCloseAt <= t.StartsAt {
		return invalid("first_close_at", "must be after starts_at")
	}
	return cmp.Or(
		requiredText("title", t.Title, MaxTitleLength),
		ValidateID("seller_id", t.SellerID),
		validateCurrency(t.Currency),
		requiredText("time_zone", t.TimeZone, MaxLabelLength),
		plausible("starts_at", t.StartsAt),
		within("stagger_ms", t.Stagger, 0, day),
		t.validateRates(),
		ValidateText("description", t.Description, MaxDescriptionLength),
		ValidateText("terms", t.Conditions, MaxDescriptionLength),
		formats[t.Format].validate(&t.Rules, 0),
		t.Rules.validate(),
	)
}

// Sale is the state of a sale's own stream. Each of its lots is an auction.
type Sale struct {
	ID          uuid.UUID           `json:"id"`
	Sequence    int64               `json:"sequence"`
	Terms       *SaleTerms          `json:"terms"`
	CreatedAt   Instant             `json:"created_at"`
	PublishedAt Instant             `json:"published_at,omitzero"`
	Lots        []uuid.UUID         `json:"lots,omitempty"`      // in the order of their adding
	Approvals   map[string]Approval `json:"approvals,omitempty"` // by bidder
}

// An Approval is the standing that a sale gives a bidder.
type Approval struct {
	Limit     Money `json:"limit,omitzero"` // 0: none
	TaxExempt bool  `json:"tax_exempt,omitzero"`
}

// Evolve applies the sale's next event, which was decided at the given time.
func (s *Sale) Evolve(event Event, at Instant) {
	s.Sequence++
	if e, ok := event.(saleEvent); ok {
		e.evolve(s, at)
	}
}

// Account returns a bidder's standing with the sale. The caller adds what they have
// committed on its other lots, where there is a limit.
func (s *Sale) Account(bidderID string) Account {
	approval, approved := s.Approvals[bidderID]
	unapproved := s.Terms.RequireApproval && !approved
	return Account{Unapproved: unapproved, Limit: approval.Limit, TaxExempt: approval.TaxExempt}
}
