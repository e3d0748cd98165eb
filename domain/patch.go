package domain

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
)

// A Patch names the terms to change. A nil field stays as it is.
type Patch struct {
	Title         *string           `json:"title,omitzero"`
	Description   *string           `json:"description,omitzero"`
	Category      *string           `json:"category,omitzero"`
	Images        *[]string         `json:"images,omitzero"`
	SellerID      *string           `json:"seller_id,omitzero"`
	Metadata      json.RawMessage   `json:"metadata,omitzero"`
	Currency      *string           `json:"currency,omitzero"`
	StartingPrice *Money            `json:"starting_price,omitzero"`
	ReservePrice  *Money            `json:"reserve_price,omitzero"`
	BuyNowPrice   *Money            `json:"buy_now_price,omitzero"`
	BuyNowUntil   *BuyNowUntil      `json:"buy_now_until,omitzero"`
	Preset        *Preset           `json:"preset,omitzero"`
	Rules         *Overrides        `json:"rules,omitzero"`
	StartsAt      *Instant          `json:"starts_at,omitzero"`
	EndsAt        *Instant          `json:"ends_at,omitzero"`
	LotNumber     *string           `json:"lot_number,omitzero"`
	LowEstimate   *Money            `json:"low_estimate,omitzero"`
	HighEstimate  *Money            `json:"high_estimate,omitzero"`
	ConsignorID   *string           `json:"consignor_id,omitzero"`
	LinkGroup     *string           `json:"link_group,omitzero"`
	Details       map[string]string `json:"details,omitempty"` // merged; an empty value removes its column
	Extra         map[string]string `json:"extra,omitempty"`   // likewise

	Quantity   *int64   `json:"quantity,omitzero" minimum:"1" doc:"Bids are for one unit, and the buyer takes all."`
	Premium    *[]Tier  `json:"premium,omitzero" doc:"The buyer's. It replaces the sale's, and an empty list is none."`
	Tax        *Tax     `json:"tax,omitzero" doc:"It replaces the sale's."`
	Commission *[]Tier  `json:"commission,omitzero" doc:"The seller's, like the premium."`
	Inherit    []string `json:"inherit,omitempty" enum:"premium,tax,commission" doc:"Rates to have from the sale again."`

	RunningOrder *string `json:"running_order,omitzero" doc:"A lot's place in the closing order, such as 12.5."`
	ExternalID   *string `json:"external_id,omitzero" doc:"Only for an auction that has none."`
}

func (p *Patch) apply(t Terms) (Terms, error) {
	set(&t.Title, p.Title)
	set(&t.Description, p.Description)
	set(&t.Category, p.Category)
	set(&t.Images, p.Images)
	set(&t.SellerID, p.SellerID)
	set(&t.Currency, p.Currency)
	set(&t.StartingPrice, p.StartingPrice)
	set(&t.ReservePrice, p.ReservePrice)
	set(&t.BuyNowPrice, p.BuyNowPrice)
	set(&t.BuyNowUntil, p.BuyNowUntil)
	set(&t.Preset, p.Preset)
	set(&t.Lot.Number, p.LotNumber)
	set(&t.Lot.LowEstimate, p.LowEstimate)
	set(&t.Lot.HighEstimate, p.HighEstimate)
	set(&t.Lot.ConsignorID, p.ConsignorID)
	set(&t.Lot.LinkGroup, p.LinkGroup)
	set(&t.Lot.RunningOrder, p.RunningOrder)
	if t.ExternalID != "" && *cmp.Or(p.ExternalID, &t.ExternalID) != t.ExternalID {
		return t, invalid("external_id", "cannot change once it is set")
	}
	set(&t.ExternalID, p.ExternalID)
	t.Lot.Details, t.Lot.Extra = merged(t.Lot.Details, p.Details), merged(t.Lot.Extra, p.Extra)
	if p.Metadata != nil {
		t.Metadata = p.Metadata
	}
	err := p.applyCharges(&t)
	if err != nil {
		return t, err
	}
	if t.Rules, err = t.Format.Rules(t.Rules, p.Preset, *cmp.Or(p.Rules, &Overrides{})); err != nil {
		return t, err
	}
	return t, t.Validate()
}

func (p *Patch) applyCharges(t *Terms) error {
	for _, name := range p.Inherit {
		switch name {
		case "premium":
			t.Premium = nil
		case "tax":
			t.Tax = nil
		case "commission":
			t.Commission = nil
		default:
			return invalid("inherit", "can name only premium, tax and commission")
		}
	}
	set(&t.Premium, p.Premium)
	set(&t.Commission, p.Commission)
	t.Tax = cmp.Or(p.Tax, t.Tax)
	// A lot with no tiers has its sale's, so "none" needs one.
	if t.InSale() && p.Premium != nil && len(t.Premium) == 0 {
		t.Premium = []Tier{{}}
	}
	if t.InSale() && p.Commission != nil && len(t.Commission) == 0 {
		t.Commission = []Tier{{}}
	}
	if set(&t.Quantity, p.Quantity); t.Quantity == 1 {
		t.Quantity = 0
	}
	return within("quantity", *cmp.Or(p.Quantity, new(int64(1))), 1, MaxQuantity)
}

// asPatch returns the patch that gives a new lot these terms, their rules and times aside.
func (t *Terms) asPatch() Patch {
	p := Patch{
		Title: &t.Title, Description: &t.Description, Category: &t.Category, Images: &t.Images,
		SellerID: &t.SellerID, Metadata: t.Metadata, Currency: &t.Currency,
		StartingPrice: &t.StartingPrice, ReservePrice: &t.ReservePrice,
		BuyNowPrice: &t.BuyNowPrice, BuyNowUntil: &t.BuyNowUntil,
		LotNumber: &t.Lot.Number, LowEstimate: &t.Lot.LowEstimate, HighEstimate: &t.Lot.HighEstimate,
		ConsignorID: &t.Lot.ConsignorID, LinkGroup: &t.Lot.LinkGroup, Details: t.Lot.Details, Extra: t.Lot.Extra,
		Quantity: new(t.Units()), Tax: t.Tax, RunningOrder: &t.Lot.RunningOrder, ExternalID: &t.ExternalID,
	}
	if len(t.Premium) > 0 {
		p.Premium = &t.Premium
	}
	if len(t.Commission) > 0 {
		p.Commission = &t.Commission
	}
	return p
}

func merged(columns, changes map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, columns)
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_, value string) bool { return value == "" })
	if len(all) == 0 {
		return nil
	}
	return all
}

// changedFields lists, by their names in a Patch, the terms that differ.
func changedFields(a, b *Terms, startMoved bool) []string {
	differs := map[string]bool{
		"title":          a.Title != b.Title,
		"description":    a.Description != b.Description,
		"category":       a.Category != b.Category,
		"images":         !slices.Equal(a.Images, b.Images),
		"seller_id":      a.SellerID != b.SellerID,
		"metadata":       !sameJSON(a.Metadata, b.Metadata),
		"currency":       a.Currency != b.Currency,
		"starting_price": a.StartingPrice != b.StartingPrice,
		"reserve_price":  a.ReservePrice != b.ReservePrice,
		"buy_now_price":  a.BuyNowPrice != b.BuyNowPrice,
		"buy_now_until":  a.BuyNowUntil != b.BuyNowUntil,
		"rules":          a.Preset != b.Preset || !reflect.DeepEqual(a.Rules, b.Rules),
		"starts_at":      startMoved,
		"lot_number":     a.Lot.Number != b.Lot.Number,
		"low_estimate":   a.Lot.LowEstimate != b.Lot.LowEstimate,
		"high_estimate":  a.Lot.HighEstimate != b.Lot.HighEstimate,
		"consignor_id":   a.Lot.ConsignorID != b.Lot.ConsignorID,
		"link_group":     a.Lot.LinkGroup != b.Lot.LinkGroup,
		"running_order":  a.Lot.RunningOrder != b.Lot.RunningOrder,
		"external_id":    a.ExternalID != b.ExternalID,
		"details":        !maps.Equal(a.Lot.Details, b.Lot.Details),
		"extra":          !maps.Equal(a.Lot.Extra, b.Lot.Extra),
		"quantity":       a.Quantity != b.Quantity,
		"premium":        !slices.Equal(a.Premium, b.Premium),
		"tax":            !reflect.DeepEqual(a.Tax, b.Tax),
		"commission":     !slices.Equal(a.Commission, b.Commission),
	}
	maps.DeleteFunc(differs, func(_ string, changed bool) bool { return !changed })
	return slices.Sorted(maps.Keys(differs))
}
