package results

import (
	"strings"

	"outcry/domain"
	"outcry/internal/sheets/spreadsheet"
)

// LotTable lays out the lots for a spreadsheet, with money in major units.
func LotTable(lots []Lot, currency string) spreadsheet.Table {
	table := spreadsheet.Table{Name: "Lots", Header: strings.Fields(`
		lot_number title status buyer_id price premium total currency
		low_estimate high_estimate bid_count consignor_id external_id auction_id`)}
	text := spreadsheet.Text
	money := func(amount domain.Money) spreadsheet.Cell {
		if amount == 0 {
			return spreadsheet.Cell{}
		}
		return spreadsheet.Money(amount, currency)
	}
	for _, l := range lots {
		table.Add(text(l.LotNumber), text(l.Title), text(string(l.Status)), text(l.BuyerID),
			money(l.Price), money(l.Premium), money(l.Total), text(currency),
			money(l.LowEstimate), money(l.HighEstimate), spreadsheet.Int(l.BidCount),
			text(l.ConsignorID), text(l.ExternalID), text(l.AuctionID.String()))
	}
	return table
}

// PartyTable lays out buyers or consignors, under the given name and heading for their ids.
func PartyTable(name, idHeading string, parties []Party, currency string) spreadsheet.Table {
	header := strings.Fields(idHeading + " lots sold price premium total due currency lot_numbers")
	table := spreadsheet.Table{Name: name, Header: header}
	money := func(amount domain.Money) spreadsheet.Cell { return spreadsheet.Money(amount, currency) }
	for _, p := range parties {
		table.Add(spreadsheet.Text(p.ID), spreadsheet.Int(p.Lots), spreadsheet.Int(p.Sold),
			money(p.Price), money(p.Premium), money(p.Total), money(p.Due),
			spreadsheet.Text(currency), spreadsheet.Text(strings.Join(p.LotNumbers, ", ")))
	}
	return table
}
