package main

import (
	"cmp"
	"fmt"

	"github.com/google/uuid"

	"outcry/api/client"
	"outcry/domain"
	"outcry/internal/sheets/spreadsheet"
	"outcry/internal/view"
)

func auctionTable(a view.Auction) client.Table {
	table := client.Table{
		{"id", a.ID.String()},
		{"lot", lotNumberOf(a)},
		{"title", a.Title},
		{"status", string(a.Status)},
		{"currency", a.Currency},
		{"starting price", showAmount(&a.StartingPrice, a.Currency)},
		{"reserve", showAmount(client.OrZero(a.ReserveTerms).ReservePrice, a.Currency)},
		{"price", showPrice(a)},
		{"bids", fmt.Sprint(a.BidCount)},
		{"leader", leaderOf(a)},
		{"ends", showTime(a.EndsAt)},
		{"format", showFormat(a.Format, a.Rules)},
	}
	if a.Quantity > 1 {
		table.Add("quantity", fmt.Sprint(a.Quantity))
	}
	commission := client.OrZero(a.Private).Commission
	addRates(&table, domain.Rates{Premium: a.Premium, Tax: a.Tax, Commission: commission}, a.Currency)
	addResult(&table, a)
	return table
}

// addResult adds all that has followed the close.
func addResult(table *client.Table, a view.Auction) {
	money := func(amount domain.Money) string { return spreadsheet.Money(amount, a.Currency).String() }
	addCharges := func(name string, c domain.Charges) {
		table.Add(name, fmt.Sprintf("%s: hammer %s, premium %s, tax %s",
			money(c.Total), money(c.Hammer), money(c.Premium), money(c.Tax)))
	}
	if p := a.Purchase; p != nil && a.Settlement == nil {
		table.Add("buyer", p.BuyerID+", at "+money(p.Price))
		addCharges("due", p.Charges)
	}
	if o := a.Offer; o != nil {
		table.Add("offer", fmt.Sprintf("%s: %s to %s, until %s", o.Kind, money(o.Amount), o.BidderID, o.ExpiresAt))
		if a.Purchase == nil {
			addCharges("if taken", o.Charges)
		}
	}
	if s := a.Settlement; s != nil {
		table.Add("paid", money(s.Price)+" by "+s.BuyerID)
		addCharges("charges", s.Charges)
	}
	if c := a.Correction; c != nil && c.OwedBack > 0 {
		table.Add("owed back", money(c.OwedBack)+" to "+c.OwedTo)
	}
	if a.RelistedFrom != uuid.Nil {
		table.Add("relisted from", a.RelistedFrom.String())
	}
	if a.RelistedAs != uuid.Nil {
		table.Add("relisted as", a.RelistedAs.String())
	}
}

func auctionsTable(auctions []view.Auction) client.Table {
	table := client.Table{{"ID", "LOT", "STATUS", "START", "PRICE", "CURRENCY", "BIDS", "ENDS", "TITLE"}}
	for _, a := range auctions {
		table.Add(a.ID.String(), lotNumberOf(a), string(a.Status), showAmount(&a.StartingPrice, a.Currency),
			showPrice(a), a.Currency, fmt.Sprint(a.BidCount), showTime(a.EndsAt), a.Title)
	}
	return table
}

func lotNumberOf(a view.Auction) string { return cmp.Or(client.OrZero(a.Lot).LotNumber, "-") }

func leaderOf(a view.Auction) string {
	return cmp.Or(client.OrZero(client.OrZero(a.Private).LeaderID), client.OrZero(a.Leader), "-")
}

// showPrice is where the bidding stands, for every table that shows an auction.
func showPrice(a view.Auction) string {
	if a.Price == nil && a.BidCount > 0 && a.Outcome == nil {
		return "sealed"
	}
	return showAmount(a.Price, a.Currency)
}

func showFormat(format domain.Format, rules domain.Rules) string {
	if rules.Pays == "" {
		return format.String()
	}
	return fmt.Sprintf("%s, pays %s", format, rules.Pays)
}

func showAmount(amount *domain.Money, currency string) string {
	if client.OrZero(amount) == 0 {
		return "-"
	}
	return spreadsheet.Money(*amount, currency).String()
}

func showTime(t *domain.Instant) string {
	if t == nil {
		return "-"
	}
	return t.String()
}
