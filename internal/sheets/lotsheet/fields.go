package lotsheet

import (
	"slices"

	"outcry/domain"
)

// Field is something a column can say about a lot, named as the API names it.
type Field string

// The fields of a lot.
const (
	LotNumber     Field = "lot_number"
	RunningOrder  Field = "running_order"
	Title         Field = "title"
	Description   Field = "description"
	Category      Field = "category"
	Quantity      Field = "quantity"
	LowEstimate   Field = "low_estimate"
	HighEstimate  Field = "high_estimate"
	StartingPrice Field = "starting_price"
	ReservePrice  Field = "reserve_price"
	BuyNowPrice   Field = "buy_now_price"
	Increment     Field = "increment"
	Premium       Field = "premium"
	Commission    Field = "commission"
	HammerTax     Field = "hammer_tax"
	PremiumTax    Field = "premium_tax"
	Images        Field = "images"
	ConsignorID   Field = "consignor_id"
	ExternalID    Field = "external_id"
	LinkGroup     Field = "link_group"

	// OutcryID is the lot's own id, by which an exported row finds its lot however it is edited.
	OutcryID Field = "outcry_id"
	// estimates holds both in one cell, as "100-200".
	estimates Field = "estimates"
	// lotSuffix is the "A" of lot 12A, which some catalogues keep apart.
	lotSuffix Field = "lot_suffix"
	// bidsFor says whether a bid is for one unit or for the whole lot.
	bidsFor Field = "bids_for"
	// currencyCode is only checked against the sale's.
	currencyCode Field = "currency"
)

// What becomes of a column that is no field.
const (
	Extra     Field = "extra"     // kept with each lot
	Ignored   Field = "ignored"   // left out
	Undecided Field = "undecided" // it stops the import
)

// Prices are the fields that hold one amount.
var Prices = []Field{LowEstimate, HighEstimate, StartingPrice, ReservePrice, BuyNowPrice}

// Fields lists all that a column can be mapped to.
func Fields() []Field {
	fields := make([]Field, len(headings))
	for i, h := range headings {
		fields[i] = h.field
	}
	return fields
}

// IsAmount reports whether the field is money, which may be for each unit or for them all.
func (f Field) IsAmount() bool { return f == estimates || f == Increment || slices.Contains(Prices, f) }

func (f Field) isRate() bool {
	return f == Premium || f == Commission || f == HammerTax || f == PremiumTax
}

func (f Field) isNumber() bool { return f.IsAmount() || f.isRate() || f == Quantity }

func (f Field) bearsOnMoney() bool { return f.isNumber() || f == ConsignorID }

// parts lists the fields that a column of this one fills.
func (f Field) parts() []Field {
	if f == estimates {
		return []Field{LowEstimate, HighEstimate}
	}
	return []Field{f}
}

// Row is one lot. An empty or absent cell leaves its field zero; Sheet.Has tells the two apart.
type Row struct {
	// Line is where the row starts in a text file, or its number in a worksheet.
	Line int
	// Faulty lists the fields that have a fault.
	Faulty []Field

	LotNumber, RunningOrder, Title, Description, Category string
	ConsignorID, ExternalID, LinkGroup, OutcryID          string

	LowEstimate, HighEstimate                domain.Money
	StartingPrice, ReservePrice, BuyNowPrice domain.Money
	Increments                               domain.Increments

	Quantity int64
	// OneMoney says that a bid is for all of the quantity together.
	OneMoney bool

	Premium, Commission   []domain.Tier
	HammerTax, PremiumTax *int64 // in basis points

	Images []string
	// ImagesWait says that the row also names image files, which have no address yet.
	ImagesWait bool
	// Extra holds the row's non-empty cells under Sheet.Extra, by heading.
	Extra map[string]string
}

// Price returns the place of one of Prices, and nil for any other field.
func (r *Row) Price(f Field) *domain.Money {
	switch f {
	case LowEstimate:
		return &r.LowEstimate
	case HighEstimate:
		return &r.HighEstimate
	case StartingPrice:
		return &r.StartingPrice
	case ReservePrice:
		return &r.ReservePrice
	case BuyNowPrice:
		return &r.BuyNowPrice
	default:
		return nil
	}
}

// Text returns the place of a field that is text, and nil for any other.
func (r *Row) Text(f Field) *string {
	switch f {
	case LotNumber:
		return &r.LotNumber
	case RunningOrder:
		return &r.RunningOrder
	case Title:
		return &r.Title
	case Description:
		return &r.Description
	case Category:
		return &r.Category
	case ConsignorID:
		return &r.ConsignorID
	case ExternalID:
		return &r.ExternalID
	case LinkGroup:
		return &r.LinkGroup
	case OutcryID:
		return &r.OutcryID
	default:
		return nil
	}
}
