package results

import (
	"slices"
	"strings"

	"outcry/domain"
	"outcry/internal/sheets/spreadsheet"
)

// The tables give money in major units. Programs read their columns by place too, so a new one goes at the end.

type cell = spreadsheet.Cell

var (
	text  = spreadsheet.Text
	count = spreadsheet.Int[int64]
)

func newTable(name, headings string) spreadsheet.Table {
	return spreadsheet.Table{Name: name, Header: strings.Fields(headings)}
}

// moneyIn returns what writes an amount in a currency, and what does so but leaves 0 empty.
func moneyIn(currency string) (money, ifAny func(domain.Money) cell) {
	money = func(amount domain.Money) cell { return spreadsheet.Money(amount, currency) }
	return money, func(amount domain.Money) cell {
		if amount == 0 {
			return cell{}
		}
		return money(amount)
	}
}

// LotTable lays out the results by lot.
func LotTable(lots []Lot, currency string) spreadsheet.Table {
	table := newTable("Lots", `lot_number title status buyer_id price premium total currency
		low_estimate high_estimate bid_count consignor_id external_id auction_id
		quantity hammer tax due owed_back commission payout`)
	_, money := moneyIn(currency)
	for i := range lots {
		l := &lots[i]
		table.Add(text(l.LotNumber), text(l.Title), text(string(l.Status)), text(l.BuyerID),
			money(l.Price), money(l.Premium), money(l.Total), text(currency),
			money(l.LowEstimate), money(l.HighEstimate), count(l.BidCount),
			text(l.ConsignorID), text(l.ExternalID), text(l.AuctionID.String()),
			count(l.Quantity), money(l.Hammer), money(l.Tax), money(l.Due), money(l.OwedBack),
			money(l.Commission), money(l.Payout))
	}
	return table
}

// PartyTable lays out buyers or consignors, under the given name and heading for their ids.
func PartyTable(name, idHeading string, parties []Party, currency string) spreadsheet.Table {
	table := newTable(name, idHeading+` lots sold price premium total due currency lot_numbers
		hammer tax paid owed_back commission payout pending_payout overdue overdue_total`)
	money, _ := moneyIn(currency)
	for _, p := range parties {
		table.Add(text(p.ID), spreadsheet.Int(p.Lots), spreadsheet.Int(p.Sold),
			money(p.Price), money(p.Premium), money(p.Total), money(p.Due),
			text(currency), text(strings.Join(p.LotNumbers, ", ")),
			money(p.Hammer), money(p.Tax), money(p.Paid), money(p.OwedBack),
			money(p.Commission), money(p.Payout), money(p.PendingPayout),
			spreadsheet.Int(p.Overdue), money(p.OverdueTotal))
	}
	return table
}

// row puts the figures of an invoice's or a payout's line between the cells that all such lines have.
func (i *Item) row(partyID, currency string, figures ...cell) []cell {
	return slices.Concat([]cell{text(partyID), text(i.LotNumber), text(i.Title), count(i.Quantity)},
		figures, []cell{text(currency), text(i.ExternalID), text(i.AuctionID.String())})
}

// InvoiceTables lay out the invoices' lines, and then their sums. Offers are left out, so that each column adds up.
func InvoiceTables(invoices []Invoice) []spreadsheet.Table {
	lines := newTable("Items", `bidder_id lot_number title quantity
		status price hammer premium tax total paid due owed_back currency external_id auction_id`)
	sums := newTable("Invoices", `bidder_id lots hammer premium tax total paid due owed_back currency`)
	for _, v := range invoices {
		money, _ := moneyIn(v.Currency)
		zero := money(0)
		for _, item := range v.Items {
			c := item.Charges
			lines.Add(item.row(v.BidderID, v.Currency, text(string(item.Status)), money(item.Price), money(c.Hammer),
				money(c.Premium), money(c.Tax), money(c.Total), money(c.Total-item.Due), money(item.Due), zero)...)
		}
		for _, refund := range v.Refunds {
			lines.Add(refund.row(v.BidderID, v.Currency,
				text("refund"), cell{}, zero, zero, zero, zero, zero, zero, money(refund.Amount))...)
		}
		sums.Add(text(v.BidderID), spreadsheet.Int(len(v.Items)), money(v.Hammer), money(v.Premium), money(v.Tax),
			money(v.Total), money(v.Paid), money(v.Due), money(v.OwedBack), text(v.Currency))
	}
	return []spreadsheet.Table{lines, sums}
}

// PayoutTables lay out the payouts' lines, and then their sums. A line has its hammer and commission once it is
// payable, so that each column adds up.
func PayoutTables(payouts []Payout) []spreadsheet.Table {
	lines := newTable("Items", `consignor_id lot_number title quantity
		status price hammer commission payout pending_payout currency external_id auction_id`)
	sums := newTable("Payouts", `consignor_id lots hammer commission payout pending_payout currency`)
	for _, p := range payouts {
		money, ifAny := moneyIn(p.Currency)
		for _, item := range p.Items {
			pending := item.Hammer - item.Commission - item.Payout
			if !item.Payable {
				item.Hammer, item.Commission = 0, 0
			}
			lines.Add(item.row(p.ConsignorID, p.Currency, text(string(item.Status)), ifAny(item.Price),
				money(item.Hammer), money(item.Commission), money(item.Payout), money(pending))...)
		}
		sums.Add(text(p.ConsignorID), spreadsheet.Int(len(p.Items)),
			money(p.Hammer), money(p.Commission), money(p.Payout), money(p.Pending), text(p.Currency))
	}
	return []spreadsheet.Table{lines, sums}
}
