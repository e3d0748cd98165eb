package wire

import (
	"outcry/domain"
	"outcry/internal/view"
)

// SaleOptions are the terms of a sale that have a default.
type SaleOptions struct {
	StartsAt        string           `json:"starts_at,omitzero" doc:"Written like first_close_at. By default, on publishing."`
	Format          *domain.Format   `json:"format,omitzero" enum:"timed,sealed" doc:"Of all its lots. Changing it resets the rules to the preset's."`
	Preset          domain.Preset    `json:"preset,omitzero" enum:"standard,flash,fixed,proxy"`
	Rules           domain.Overrides `json:"rules,omitzero"`
	RequireApproval *bool            `json:"require_approval,omitzero"`
	Premium         *[]domain.Tier   `json:"premium,omitzero" doc:"The buyer's premium: rising tiers from 0, each on its own part of the hammer."`
	Tax             *domain.Tax      `json:"tax,omitzero" doc:"Rates of 0 remove it."`
	Commission      *[]domain.Tier   `json:"commission,omitzero" doc:"The seller's, like the premium."`
	Description     *string          `json:"description,omitzero"`
	Terms           *string          `json:"terms,omitzero" doc:"The conditions of sale. Once there are bids, they can only be added to."`
	Why
}

// SaleRequest creates a sale.
type SaleRequest struct {
	Title        string        `json:"title" example:"Spring sale"`
	SellerID     string        `json:"seller_id" example:"house"`
	Currency     string        `json:"currency" example:"EUR"`
	TimeZone     string        `json:"time_zone" example:"Europe/Berlin"`
	FirstCloseAt string        `json:"first_close_at" doc:"RFC 3339, or a local time in the sale's zone." example:"2031-05-04T19:00"`
	Stagger      domain.Millis `json:"stagger_ms" doc:"From one lot's close to the next." example:"30000"`
	SaleOptions
}

// SalePatch changes a sale's terms.
type SalePatch struct {
	Title        *string        `json:"title,omitzero"`
	SellerID     *string        `json:"seller_id,omitzero"`
	Currency     *string        `json:"currency,omitzero"`
	TimeZone     *string        `json:"time_zone,omitzero"`
	FirstCloseAt *string        `json:"first_close_at,omitzero"`
	Stagger      *domain.Millis `json:"stagger_ms,omitzero"`
	SaleOptions
}

// LotRequest is one lot to add.
type LotRequest struct {
	ExternalID string `json:"external_id,omitzero"`
	domain.Patch
}

// LotsRequest adds lots to a sale.
type LotsRequest struct {
	Lots []LotRequest `json:"lots" minItems:"1" maxItems:"1000"`
	Why
}

// PublishRequest publishes a sale.
type PublishRequest struct {
	DryRun  bool   `json:"dry_run,omitzero" doc:"The same as in the query."`
	Preview string `json:"preview,omitzero" minLength:"1" doc:"The same as in the query."`
	Why
}

// Publication is a sale with the closes that publishing gives it.
type Publication struct {
	view.Sale
	Lots           int            `json:"lots" doc:"How many lots open: all but the withdrawn."`
	LastCloseAt    domain.Instant `json:"last_close_at"`
	Preview        string         `json:"preview,omitzero" doc:"Of a dry run: send it with the real command."`
	LastCloseLocal string         `json:"last_close_local" doc:"The same, with the offset of the sale's zone."`
}

// ApprovalRequest approves a bidder.
type ApprovalRequest struct {
	Limit     *domain.Money `json:"limit,omitzero" minimum:"1" doc:"The most that the bidder may commit across the sale. Leave it out for none."`
	TaxExempt bool          `json:"tax_exempt,omitzero" doc:"They pay no tax. That then stays so on the lots that they bid on."`
	Why
}

// Approval lets a bidder bid in a sale.
type Approval struct {
	BidderID  string        `json:"bidder_id"`
	Limit     *domain.Money `json:"limit" doc:"Null for none."`
	TaxExempt bool          `json:"tax_exempt"`
	Currency  string        `json:"currency"`
}

// SaleStanding is where one bidder stands with a sale, whether or not it has approved them.
type SaleStanding struct {
	Approval
	Approved  bool          `json:"approved" doc:"The sale has an approval for them."`
	MayBid    bool          `json:"may_bid" doc:"They are approved, or the sale asks for no approval. A block is not counted."`
	Committed *domain.Money `json:"committed,omitzero" doc:"Only for their token: the most hammer that their bids and purchases can come to."`
	Remaining *domain.Money `json:"remaining,omitzero" doc:"Only for their token, under a limit: what is left of it."`
}

// SaleResults are a page of a sale's results.
type SaleResults[Row any] struct {
	Currency string     `json:"currency"`
	Totals   *view.Sums `json:"totals,omitzero" doc:"Of the whole sale. Left out if a sum does not fit a 64-bit integer."`
	Page[Row]
}
