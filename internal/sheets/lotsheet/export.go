package lotsheet

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"outcry/domain"
	"outcry/internal/sheets/spreadsheet"
)

// RowOf returns a lot as a row, without its extra columns. What the lot has from its sale is left empty.
func RowOf(t *domain.Terms, sale *domain.SaleTerms) Row {
	row := Row{
		LotNumber: t.Lot.Number, RunningOrder: t.Lot.RunningOrder, Title: t.Title, Description: t.Description,
		Category: t.Category, ConsignorID: t.Lot.ConsignorID, ExternalID: t.ExternalID, LinkGroup: t.Lot.LinkGroup,
		LowEstimate: t.Lot.LowEstimate, HighEstimate: t.Lot.HighEstimate,
		StartingPrice: t.StartingPrice, ReservePrice: t.ReservePrice, BuyNowPrice: t.BuyNowPrice,
		Quantity: t.Units(), Premium: t.Premium, Commission: t.Commission, Images: t.Images,
	}
	if !slices.Equal(t.Rules.Increments, sale.Rules.Increments) {
		row.Increments = t.Rules.Increments
	}
	if t.Tax != nil {
		row.HammerTax, row.PremiumTax = &t.Tax.HammerBasisPoints, &t.Tax.PremiumBasisPoints
	}
	return row
}

var exported = []Field{
	LotNumber, RunningOrder, Title, Description, Category, Quantity, LowEstimate, HighEstimate, StartingPrice,
	ReservePrice, BuyNowPrice, Increment, Premium, Commission, HammerTax, PremiumTax, ConsignorID, ExternalID,
	LinkGroup, Images, OutcryID,
}

// Export lays lots out so that importing the table changes nothing.
func Export(sale *domain.SaleTerms, lots []domain.Auction) (spreadsheet.Table, error) {
	extras, err := extraColumnsOf(lots)
	if err != nil {
		return spreadsheet.Table{}, err
	}
	table := spreadsheet.Table{Name: "Lots"}
	for _, field := range exported {
		table.Header = append(table.Header, string(field))
	}
	table.Header = append(table.Header, extras...)
	for _, lot := range lots {
		row, cells := RowOf(lot.Terms, sale), make([]spreadsheet.Cell, 0, len(table.Header))
		row.OutcryID = lot.ID.String()
		for _, field := range exported {
			cells = append(cells, row.Cell(field, sale.Currency))
		}
		values := extrasOf(&lot.Terms.Lot)
		for _, heading := range extras {
			cells = append(cells, spreadsheet.Text(values[heading]))
		}
		table.Add(cells...)
	}
	return table, nil
}

func extraColumnsOf(lots []domain.Auction) ([]string, error) {
	all, room := map[string]string{}, MaxColumns-len(exported)
	for _, lot := range lots {
		if maps.Copy(all, extrasOf(&lot.Terms.Lot)); len(all) > room {
			message := fmt.Sprintf("have more than the %d different extra columns that an export can hold", room)
			return nil, &domain.Invalid{Field: "lots", Message: message}
		}
	}
	return slices.Sorted(maps.Keys(all)), nil
}

func extrasOf(lot *domain.Lot) map[string]string {
	values := make(map[string]string, len(lot.Details)+len(lot.Extra))
	for name, value := range lot.Details {
		values[string(OnlyDetails)+"."+name] = value
	}
	for name, value := range lot.Extra {
		values[string(OnlyExtra)+"."+name] = value
	}
	return values
}

// Cell writes one of the row's fields as it is read.
func (r *Row) Cell(field Field, currency string) spreadsheet.Cell {
	text := ""
	switch {
	case r.Text(field) != nil:
		text = *r.Text(field)
	case r.Price(field) != nil && *r.Price(field) != 0:
		return spreadsheet.Money(*r.Price(field), currency)
	case field == Quantity:
		return spreadsheet.Int(r.Quantity)
	case field == Images:
		text = strings.Join(r.Images, " | ")
	case field == Increment && len(r.Increments) == 1:
		return spreadsheet.Money(r.Increments[0].Step, currency)
	case field == Increment:
		text = ladder(r.Increments, currency, func(b domain.Band) (domain.Money, string) {
			return b.From, spreadsheet.Money(b.Step, currency).String()
		})
	case field == Premium:
		text = ladder(r.Premium, currency, tierParts)
	case field == Commission:
		text = ladder(r.Commission, currency, tierParts)
	case field == HammerTax && r.HammerTax != nil:
		text = rate(*r.HammerTax)
	case field == PremiumTax && r.PremiumTax != nil:
		text = rate(*r.PremiumTax)
	}
	return spreadsheet.Text(text)
}

func rate(basisPoints int64) string {
	return spreadsheet.Float(float64(basisPoints)/100).String() + "%"
}

func tierParts(t domain.Tier) (domain.Money, string) { return t.From, rate(t.BasisPoints) }

func ladder[Band any](bands []Band, currency string, parts func(Band) (domain.Money, string)) string {
	texts := make([]string, len(bands))
	for i, band := range bands {
		from, value := parts(band)
		if texts[i] = value; len(bands) > 1 || from > 0 {
			texts[i] = spreadsheet.Money(from, currency).String() + ":" + value
		}
	}
	return strings.Join(texts, " | ")
}
