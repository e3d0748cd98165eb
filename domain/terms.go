package domain

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
)

// Limits on the size of an auction's terms.
const (
	MaxImages        = 100
	MaxURLLength     = 2048
	MaxMetadataBytes = 16 << 10
	MaxColumns       = 100
)

// BuyNowUntil says when the buy-now price goes away.
type BuyNowUntil string

// The ends of buy-now. The empty value means the first bid.
const (
	UntilFirstBid   BuyNowUntil = "first_bid"
	UntilReserveMet BuyNowUntil = "reserve_met"
)

// Terms say what is sold and how. A value is never changed once an event holds it.
type Terms struct {
	Title       string          `json:"title"`
	Description string          `json:"description,omitzero"`
	Category    string          `json:"category,omitzero"`
	Images      []string        `json:"images,omitempty"`
	SellerID    string          `json:"seller_id"`
	ExternalID  string          `json:"external_id,omitzero"`
	Metadata    json.RawMessage `json:"metadata,omitzero"` // a private JSON object

	Currency      string      `json:"currency"`
	StartingPrice Money       `json:"starting_price"`
	ReservePrice  Money       `json:"reserve_price,omitzero"` // 0: none; secret until met
	BuyNowPrice   Money       `json:"buy_now_price,omitzero"` // 0: none
	BuyNowUntil   BuyNowUntil `json:"buy_now_until,omitzero"`

	Format Format `json:"format,omitzero"` // never changes
	Preset Preset `json:"preset"`
	Rules  Rules  `json:"rules"`
	Lot    Lot    `json:"lot,omitzero"`

	Quantity int64 `json:"quantity,omitzero"` // 0 for one; see Units
	Rates
	RelistedFrom uuid.UUID `json:"relisted_from,omitzero"`
}

// Lot holds the terms that only an auction within a sale has.
type Lot struct {
	SaleID       uuid.UUID         `json:"sale_id"`
	Number       string            `json:"number"`
	LowEstimate  Money             `json:"low_estimate,omitzero"`
	HighEstimate Money             `json:"high_estimate,omitzero"`
	ConsignorID  string            `json:"consignor_id,omitzero"`
	LinkGroup    string            `json:"link_group,omitzero"`    // lots of one group close and extend together
	Details      map[string]string `json:"details,omitempty"`      // extra columns, public
	Extra        map[string]string `json:"extra,omitempty"`        // extra columns, private
	RunningOrder string            `json:"running_order,omitzero"` // stands for Number in the closing order
}

// InSale reports whether the auction is a lot of a sale.
func (t *Terms) InSale() bool { return t.Lot.SaleID != uuid.Nil }

func (t *Terms) sells(id string) bool { return id == t.SellerID || id == t.Lot.ConsignorID }

// Validate returns the first field that is out of bounds or contradicts another.
func (t *Terms) Validate() error {
	return cmp.Or(
		requiredText("title", t.Title, MaxTitleLength),
		ValidateText("description", t.Description, MaxDescriptionLength),
		ValidateText("category", t.Category, MaxLabelLength),
		validateImages(t.Images),
		ValidateID("seller_id", t.SellerID),
		optionalID("external_id", t.ExternalID),
		validateMetadata(t.Metadata),
		validateCurrency(t.Currency),
		t.format().validate(&t.Rules, t.BuyNowPrice),
		t.Rules.validate(),
		within("quantity", t.Quantity, 0, MaxQuantity),
		t.validateRates(),
		t.validatePrices(),
		t.validateLot(),
	)
}

func (t *Terms) validatePrices() error {
	switch {
	case t.StartingPrice == 0:
		return invalid("starting_price", "is required, and must be above 0")
	case t.ReservePrice > 0 && t.ReservePrice < t.StartingPrice:
		return invalid("reserve_price", "must not be under the starting price")
	case t.BuyNowPrice > 0 && t.BuyNowPrice < max(t.StartingPrice, t.ReservePrice):
		return invalid("buy_now_price", "must not be under the starting price or the reserve")
	case t.BuyNowUntil != "" && t.BuyNowUntil != UntilFirstBid && t.BuyNowUntil != UntilReserveMet:
		return invalid("buy_now_until", "must be first_bid or reserve_met")
	}
	return cmp.Or(
		within("starting_price", t.StartingPrice, 1, t.maxPrice()),
		within("reserve_price", t.ReservePrice, 0, t.maxPrice()),
		within("buy_now_price", t.BuyNowPrice, 0, t.maxPrice()),
	)
}

func (t *Terms) validateLot() error {
	lot := &t.Lot
	switch {
	case t.InSale():
		if err := requiredText("lot_number", lot.Number, maxLotNumberLength); err != nil {
			return err
		}
	case lot.Number != "" || lot.LinkGroup != "":
		return invalid("lot_number", "and link_group are only for the lots of a sale")
	case lot.RunningOrder != "":
		return invalid("running_order", "is only for the lots of a sale")
	}
	if lot.HighEstimate > 0 && lot.HighEstimate < lot.LowEstimate {
		return invalid("high_estimate", "must not be under the low estimate")
	}
	return cmp.Or(
		within("low_estimate", lot.LowEstimate, 0, MaxMoney),
		within("high_estimate", lot.HighEstimate, 0, MaxMoney),
		optionalID("consignor_id", lot.ConsignorID),
		ValidateText("running_order", lot.RunningOrder, maxLotNumberLength),
		ValidateText("link_group", lot.LinkGroup, MaxLabelLength),
		validateColumns("details", lot.Details),
		validateColumns("extra", lot.Extra),
	)
}

func validateImages(images []string) error {
	if len(images) > MaxImages {
		return invalid("images", "must not have more than %d addresses", MaxImages)
	}
	for i, image := range images {
		u, err := url.Parse(image)
		onTheWeb := err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Host != ""
		if !onTheWeb || ValidateText("", image, MaxURLLength) != nil {
			return invalid(fmt.Sprintf("images[%d]", i), "must be an http or https address of at most %d characters",
				MaxURLLength)
		}
	}
	return nil
}

func validateMetadata(raw json.RawMessage) error {
	withoutBackslashes := bytes.ReplaceAll(raw, []byte(`\\`), nil)
	switch {
	case raw == nil:
		return nil
	case len(raw) > MaxMetadataBytes:
		return invalid("metadata", "is larger than %d bytes", MaxMetadataBytes)
	case !jsontext.Value(raw).IsValid() || jsontext.Value(raw).Kind() != '{':
		return invalid("metadata", "must be a JSON object")
	case bytes.Contains(withoutBackslashes, []byte(`\u0000`)):
		return invalid("metadata", "must not contain NUL")
	}
	return nil
}

// sameJSON disregards spacing and escapes, which storage does not keep.
func sameJSON(a, b json.RawMessage) bool {
	x, _ := jsontext.AppendFormat(nil, a) // what is not JSON stays as it is
	y, _ := jsontext.AppendFormat(nil, b)
	return bytes.Equal(x, y)
}

func validateColumns(field string, columns map[string]string) error {
	if len(columns) > MaxColumns {
		return invalid(field, "must not have more than %d columns", MaxColumns)
	}
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		err := cmp.Or(requiredText(field, name, MaxLabelLength),
			ValidateText(field+"."+name, columns[name], MaxDescriptionLength))
		if err != nil {
			return err
		}
	}
	return nil
}
