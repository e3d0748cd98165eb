package lotsheet

import (
	"regexp"
	"strings"
	"unicode"

	"outcry/domain"
)

// Field is something a column can say about a lot, named as the API names it.
type Field string

// The fields of a lot.
const (
	LotNumber     Field = "lot_number"
	Title         Field = "title"
	Description   Field = "description"
	Category      Field = "category"
	LowEstimate   Field = "low_estimate"
	HighEstimate  Field = "high_estimate"
	StartingPrice Field = "starting_price"
	ReservePrice  Field = "reserve_price"
	BuyNowPrice   Field = "buy_now_price"
	Images        Field = "images"
	ConsignorID   Field = "consignor_id"
	ExternalID    Field = "external_id"
	LinkGroup     Field = "link_group"

	// lotSuffix is the "A" of lot 12A, which some catalogues keep apart.
	lotSuffix Field = "lot_suffix"
	// currencyCode is only checked against the sale's.
	currencyCode Field = "currency"
)

// aliases lists each field's headings in lower case, letters and digits only.
var aliases = map[Field]string{
	LotNumber:     "lotnumber lot lotnum lotno lotnr",
	lotSuffix:     "lotsuffix lotext lotextension",
	Title:         "title lottitle name lotname itemname itemtitle",
	Description:   "description lotdescription itemdescription desc",
	Category:      "category lotcategory",
	LowEstimate:   "lowestimate lowest loest estimatelow estlow minestimate presaleestimatemin",
	HighEstimate:  "highestimate highest hiest estimatehigh esthigh maxestimate presaleestimatemax",
	StartingPrice: "startingprice startprice startingbid startbid openingbid openingprice minimumbid minbid start",
	ReservePrice:  "reserveprice reserve reserveamount",
	BuyNowPrice:   "buynowprice buynow buyitnow buyitnowprice",
	Images:        "images image imageurl imageurls imagefile photo photos photourl photourls",
	ConsignorID:   "consignorid consignor consigner consignornumber sellerid seller vendor vendorid",
	ExternalID:    "externalid sku inventoryid inventorynumber stocknumber",
	LinkGroup:     "linkgroup linkedgroup linkedlots",
	currencyCode:  "currency",
}

var fieldByAlias = func() map[string]Field {
	index := map[string]Field{}
	for field, names := range aliases {
		for name := range strings.FieldsSeq(names) {
			index[name] = field
		}
	}
	return index
}()

// fieldOf names a heading's field, or "" for an extra column. A money heading
// may end in a unit, as "Reserve (EUR)" does, and images may be numbered.
func fieldOf(heading string) (field Field, unit string) {
	if name, unit := splitUnit(heading); fieldByAlias[fold(name)].isMoney() {
		return fieldByAlias[fold(name)], unit
	}
	key := fold(heading)
	if fieldByAlias[strings.TrimRightFunc(key, unicode.IsDigit)] == Images {
		return Images, ""
	}
	return fieldByAlias[key], ""
}

var trailingUnit = regexp.MustCompile(`(?i)^(.+?)[ _-](?:in[ _])?(([a-z]{3})|cents|\p{Sc})$`)

func splitUnit(heading string) (name, unit string) {
	if i := strings.IndexAny(heading, "(["); i >= 0 {
		return heading[:i], strings.TrimPrefix(strings.Trim(heading[i:], " ([])"), "in ")
	}
	m := trailingUnit.FindStringSubmatch(heading)
	if m == nil {
		return "", ""
	}
	if _, known := domain.CurrencyDigits(strings.ToUpper(m[3])); m[3] != "" && !known { // a word, as in "Start Bid"
		return "", ""
	}
	return m[1], m[2]
}

func fold(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

func (f Field) isMoney() bool { return new(Row).money(f) != nil }

func (r *Row) money(f Field) *domain.Money {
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

func (r *Row) text(f Field) *string {
	switch f {
	case LotNumber:
		return &r.LotNumber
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
	default:
		return nil
	}
}
