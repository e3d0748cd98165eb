package main

import (
	"cmp"
	"fmt"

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
	if o := a.Offer; o != nil {
		amount := showAmount(&o.Amount, a.Currency)
		table.Add("offer", fmt.Sprintf("%s: %s to %s, until %s", o.Kind, amount, o.BidderID, o.ExpiresAt))
	}
	if s := a.Settlement; s != nil {
		table.Add("paid", showAmount(&s.Price, a.Currency)+" by "+s.BuyerID)
	}
	return table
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
