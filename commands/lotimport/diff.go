package lotimport

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"outcry/domain"
	"outcry/internal/sheets/lotsheet"
)

// A FieldChange is one value before and after.
type FieldChange struct {
	Field string `json:"field"`
	From  Value  `json:"from"`
	To    Value  `json:"to"`
}

// differ builds the patch from a lot to a row, and notes each change.
type differ struct {
	sheet    *lotsheet.Sheet
	sale     *domain.SaleTerms
	from, to *lotsheet.Row
	changes  []FieldChange
}

func (d *differ) patch(lot *domain.Lot) domain.Patch {
	patch := domain.Patch{
		LotNumber:     d.text(lotsheet.LotNumber),
		RunningOrder:  d.text(lotsheet.RunningOrder),
		Title:         d.text(lotsheet.Title),
		Description:   d.text(lotsheet.Description),
		Category:      d.text(lotsheet.Category),
		LowEstimate:   d.amount(lotsheet.LowEstimate),
		HighEstimate:  d.amount(lotsheet.HighEstimate),
		StartingPrice: d.amount(lotsheet.StartingPrice),
		ReservePrice:  d.amount(lotsheet.ReservePrice),
		BuyNowPrice:   d.amount(lotsheet.BuyNowPrice),
		ConsignorID:   d.text(lotsheet.ConsignorID),
		ExternalID:    d.text(lotsheet.ExternalID),
		LinkGroup:     d.text(lotsheet.LinkGroup),
		Images:        d.images(),
	}
	if d.gives(lotsheet.Quantity) && d.from.Quantity != d.to.Quantity {
		patch.Quantity = &d.to.Quantity
		from, to := domain.Money(d.from.Quantity), domain.Money(d.to.Quantity)
		d.note(lotsheet.Quantity, Value{Amount: from}, Value{Amount: to})
	}
	d.increments(&patch)
	patch.Premium = d.tiers(&patch, lotsheet.Premium, d.to.Premium)
	patch.Commission = d.tiers(&patch, lotsheet.Commission, d.to.Commission)
	d.tax(&patch)
	patch.Details, patch.Extra = d.extraColumns(lot)
	return patch
}

// gives reports whether the row has a value for a field. Those that every lot needs are filled in, column or not.
func (d *differ) gives(field lotsheet.Field) bool {
	return slices.Contains(needed, field) || d.sheet.Has(field) && !slices.Contains(d.to.Faulty, field)
}

var needed = []lotsheet.Field{lotsheet.LotNumber, lotsheet.Title, lotsheet.StartingPrice}

// unedited reports whether the row's cell is the lot's own text, as a file holds it.
func (d *differ) unedited(field lotsheet.Field, text string) bool {
	written := d.sheet.Written(d.to, field)
	suffixed := field == lotsheet.LotNumber && len(d.to.LotNumber) > len(written)
	return text != "" && !suffixed && lotsheet.Says(written, text)
}

// text returns the new text if the row changes it.
func (d *differ) text(field lotsheet.Field) *string {
	from, to := *d.from.Text(field), *d.to.Text(field)
	if from == to || !d.gives(field) || d.unedited(field, from) {
		return nil
	}
	d.note(field, Value{Text: from}, Value{Text: to})
	return &to
}

func (d *differ) amount(field lotsheet.Field) *domain.Money {
	from, to := *d.from.Price(field), *d.to.Price(field)
	if from == to || !d.gives(field) {
		return nil
	}
	d.note(field, Value{Amount: from}, Value{Amount: to})
	return &to
}

// images takes none away while the row's own are waiting for an address.
func (d *differ) images() *[]string {
	from, to := d.from.Images, d.to.Images
	if d.to.ImagesWait {
		added := slices.DeleteFunc(slices.Clone(to), func(image string) bool { return slices.Contains(from, image) })
		to = slices.Concat(from, added)
	}
	if slices.Equal(from, to) || !d.gives(lotsheet.Images) ||
		d.unedited(lotsheet.Images, d.cell(d.from, lotsheet.Images)) {
		return nil
	}
	d.note(lotsheet.Images, Value{Images: &from}, Value{Images: &to})
	return &to
}

func (d *differ) cell(row *lotsheet.Row, field lotsheet.Field) string {
	return row.Cell(field, d.sale.Currency).String()
}

// rewritten notes a change of a ladder or a rate, in the words of a sheet.
func (d *differ) rewritten(field lotsheet.Field) bool {
	if !d.gives(field) {
		return false
	}
	from, to := d.cell(d.from, field), d.cell(d.to, field)
	if from != to {
		d.note(field, Value{Text: from}, Value{Text: to})
	}
	return from != to
}

func (d *differ) increments(patch *domain.Patch) {
	bands := d.to.Increments
	if slices.Equal(bands, d.sale.Rules.Increments) {
		d.to.Increments = nil
	}
	if bands == nil {
		bands = d.sale.Rules.Increments
	}
	if d.rewritten(lotsheet.Increment) {
		patch.Rules = &domain.Overrides{Increments: &bands}
	}
}

func (d *differ) tiers(patch *domain.Patch, field lotsheet.Field, to []domain.Tier) *[]domain.Tier {
	switch {
	case !d.rewritten(field):
	case to == nil:
		patch.Inherit = append(patch.Inherit, string(field))
	default:
		return &to
	}
	return nil
}

// tax sets both of a lot's rates or neither, so the one that a row leaves out is filled in.
func (d *differ) tax(patch *domain.Patch) {
	from, to := d.from, d.to
	if !d.gives(lotsheet.HammerTax) {
		to.HammerTax = from.HammerTax
	}
	if !d.gives(lotsheet.PremiumTax) {
		to.PremiumTax = from.PremiumTax
	}
	if to.HammerTax != nil || to.PremiumTax != nil {
		sale := cmp.Or(d.sale.Tax, &domain.Tax{})
		to.HammerTax = cmp.Or(to.HammerTax, &sale.HammerBasisPoints)
		to.PremiumTax = cmp.Or(to.PremiumTax, &sale.PremiumBasisPoints)
	}
	switch hammer, premium := d.rewritten(lotsheet.HammerTax), d.rewritten(lotsheet.PremiumTax); {
	case !hammer && !premium:
	case to.HammerTax == nil:
		patch.Inherit = append(patch.Inherit, "tax")
	default:
		patch.Tax = &domain.Tax{HammerBasisPoints: *to.HammerTax, PremiumBasisPoints: *to.PremiumTax}
	}
}

func (d *differ) extraColumns(lot *domain.Lot) (details, extra map[string]string) {
	if len(d.sheet.Extra) == 0 || slices.Contains(d.to.Faulty, lotsheet.Extra) {
		return nil, nil
	}
	details, extra = map[string]string{}, map[string]string{}
	for _, column := range d.sheet.Extra {
		publicName, privateName := nameIn(lot.Details, column), nameIn(lot.Extra, column)
		shown, hidden, cell := lot.Details[publicName], lot.Extra[privateName], d.to.Extra[column.Heading]
		switch v := column.Visibility; {
		case v == lotsheet.Public, v == lotsheet.AsBefore && shown != "" && hidden == "":
			shown, hidden = cell, ""
		case v == lotsheet.Private:
			shown, hidden = "", cell
		case v == lotsheet.OnlyDetails:
			shown = cell
		default:
			hidden = cell
		}
		d.column(details, "details.", publicName, lot.Details[publicName], shown)
		d.column(extra, "extra.", privateName, lot.Extra[privateName], hidden)
	}
	return details, extra
}

func (d *differ) column(changes map[string]string, prefix, name, from, to string) {
	if from != to && (from == "" || !lotsheet.Says(to, from)) {
		changes[name] = to
		d.note(lotsheet.Field(prefix+name), Value{Text: from}, Value{Text: to})
	}
}

// nameIn returns the name under which a lot has a column, which may be in another case. An export spells it exactly.
func nameIn(values map[string]string, column lotsheet.ExtraColumn) string {
	if _, found := values[column.Name]; found || len(values) == 0 {
		return column.Name
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		exported := column.Heading != column.Name
		if exported && lotsheet.Says(column.Name, name) || !exported && strings.EqualFold(name, column.Name) {
			return name
		}
	}
	return column.Name
}

func (d *differ) note(field lotsheet.Field, from, to Value) {
	d.changes = append(d.changes, FieldChange{string(field), from, to})
}
