package wire

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"outcry/domain"
)

// AuctionRequest creates an auction.
type AuctionRequest struct {
	Title         string         `json:"title" example:"A longcase clock"`
	SellerID      string         `json:"seller_id" example:"seller-1"`
	StartingPrice domain.Money   `json:"starting_price" minimum:"1" example:"1000"`
	EndsAt        domain.Instant `json:"ends_at"`

	StartsAt     domain.Instant     `json:"starts_at,omitzero" doc:"Now if left out."`
	ExternalID   string             `json:"external_id,omitzero" doc:"Your own id for it. Unique among auctions that are open or sold."`
	Metadata     *jsontext.Value    `json:"metadata,omitzero" doc:"Any JSON object, shown only to keys."`
	Description  string             `json:"description,omitzero"`
	Category     string             `json:"category,omitzero"`
	Images       []string           `json:"images,omitzero" doc:"http or https addresses."`
	Currency     string             `json:"currency,omitzero" doc:"An ISO 4217 code; USD if left out."`
	ReservePrice domain.Money       `json:"reserve_price,omitzero" minimum:"0" doc:"Secret. Under it the item is not sold."`
	BuyNowPrice  domain.Money       `json:"buy_now_price,omitzero" minimum:"0"`
	BuyNowUntil  domain.BuyNowUntil `json:"buy_now_until,omitzero" enum:"first_bid,reserve_met"`
	LowEstimate  domain.Money       `json:"low_estimate,omitzero" minimum:"0"`
	HighEstimate domain.Money       `json:"high_estimate,omitzero" minimum:"0"`
	Format       domain.Format      `json:"format,omitzero" enum:"timed,sealed" doc:"timed if left out. It never changes."`
	Preset       domain.Preset      `json:"preset,omitzero" enum:"standard,flash,fixed,proxy" doc:"standard if left out."`
	Rules        domain.Overrides   `json:"rules,omitzero" doc:"Replaces single rules of the preset."`
	Quantity     int64              `json:"quantity,omitzero" minimum:"1" doc:"Bids are for one unit, and the buyer takes all."`
	domain.Rates
}

// Amendment changes an auction's terms.
type Amendment struct {
	domain.Patch
	Why
}

// removals holds what a Patch takes to mean "none", for each field that null can remove.
var removals = map[string]string{
	"description": `""`, "category": `""`, "consignor_id": `""`, "link_group": `""`, "images": `[]`, "metadata": `{}`,
	"reserve_price": `0`, "buy_now_price": `0`, "low_estimate": `0`, "high_estimate": `0`, "quantity": `1`,
	"running_order": `""`,
}

// UnmarshalJSONFrom tells null from a field that was left out, which a pointer cannot.
func (a *Amendment) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type plain Amendment
	return decodePatch(decoder, (*plain)(a), &a.Patch)
}

// decodePatch reads a body that embeds a patch.
func decodePatch[Body any](decoder *jsontext.Decoder, body *Body, patch *domain.Patch) error {
	var fields map[string]jsontext.Value
	if err := json.UnmarshalDecode(decoder, &fields); err != nil {
		return err
	}
	for name, none := range removals {
		if fields[name].Kind() == 'n' {
			fields[name] = jsontext.Value(none)
		}
	}
	text, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	err = json.Unmarshal(text, body, json.RejectUnknownMembers(true))
	for _, rate := range []string{"premium", "tax", "commission"} {
		if fields[rate].Kind() == 'n' {
			patch.Inherit = append(patch.Inherit, rate)
		}
	}
	return err
}
