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
		{"starting price", showAmount(a.StartingPrice, a.Currency)},
		{"reserve", showAmount(orZero(orZero(a.ReserveTerms).ReservePrice), a.Currency)},
		{"price", showAmount(orZero(a.Price), a.Currency)},
		{"bids", fmt.Sprint(a.BidCount)},
		{"leader", leaderOf(a)},
		{"ends", showTime(a.EndsAt)},
	}
	if o := a.Offer; o != nil {
		table.Add("offer", fmt.Sprintf("%s: %s to %s, until %s", o.Kind, showAmount(o.Amount, a.Currency), o.BidderID, o.ExpiresAt))
	}
	if s := a.Settlement; s != nil {
		table.Add("paid", showAmount(s.Price, a.Currency)+" by "+s.BuyerID)
	}
	return table
}

func auctionsTable(auctions []view.Auction) client.Table {
	table := client.Table{{"ID", "LOT", "STATUS", "START", "PRICE", "CURRENCY", "BIDS", "ENDS", "TITLE"}}
	for _, a := range auctions {
		table.Add(a.ID.String(), lotNumberOf(a), string(a.Status), showAmount(a.StartingPrice, a.Currency), showAmount(orZero(a.Price), a.Currency),
			a.Currency, fmt.Sprint(a.BidCount), showTime(a.EndsAt), a.Title)
	}
	return table
}

func lotNumberOf(a view.Auction) string { return cmp.Or(orZero(a.Lot).LotNumber, "-") }

func leaderOf(a view.Auction) string {
	return cmp.Or(orZero(orZero(a.Private).LeaderID), orZero(a.Leader), "-")
}

func showAmount(amount domain.Money, currency string) string {
	if amount == 0 {
		return "-"
	}
	return spreadsheet.Money(amount, currency).String()
}

func showTime(t *domain.Instant) string {
	if t == nil {
		return "-"
	}
	return t.String()
}

// orZero reads a part of a reply that is null, or that the caller may not see.
func orZero[T any](value *T) T { return *cmp.Or(value, new(T)) }
