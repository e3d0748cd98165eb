package main

import (
	"cmp"
	"fmt"

	"outcry/internal/client"
)

type auctionReply struct {
	ID            string `json:"id"`
	LotNumber     string `json:"lot_number"`
	Title         string `json:"title"`
	Status        string `json:"status"`
	Currency      string `json:"currency"`
	StartingPrice int64  `json:"starting_price"`
	ReservePrice  int64  `json:"reserve_price"`
	Price         int64  `json:"price"`
	BidCount      int64  `json:"bid_count"`
	LeaderID      string `json:"leader_id"`
	Leader        string `json:"leader"`
	EndsAt        string `json:"ends_at"`
	Offer         *struct {
		Kind      string `json:"kind"`
		BidderID  string `json:"bidder_id"`
		Amount    int64  `json:"amount"`
		ExpiresAt string `json:"expires_at"`
	} `json:"offer"`
	Settlement *struct {
		BuyerID string `json:"buyer_id"`
		Price   int64  `json:"price"`
	} `json:"settlement"`
}

func auctionTable(a auctionReply) client.Table {
	table := client.Table{
		{"id", a.ID},
		{"lot", cmp.Or(a.LotNumber, "-")},
		{"title", a.Title},
		{"status", a.Status},
		{"currency", a.Currency},
		{"starting price", showAmount(a.StartingPrice, a.Currency)},
		{"reserve", showAmount(a.ReservePrice, a.Currency)},
		{"price", showAmount(a.Price, a.Currency)},
		{"bids", fmt.Sprint(a.BidCount)},
		{"leader", cmp.Or(a.LeaderID, a.Leader, "-")},
		{"ends", cmp.Or(a.EndsAt, "-")},
	}
	if o := a.Offer; o != nil {
		table.Add("offer", fmt.Sprintf("%s: %s to %s, until %s", o.Kind, showAmount(o.Amount, a.Currency), o.BidderID, o.ExpiresAt))
	}
	if s := a.Settlement; s != nil {
		table.Add("paid", showAmount(s.Price, a.Currency)+" by "+s.BuyerID)
	}
	return table
}

func auctionsTable(auctions []auctionReply) client.Table {
	table := client.Table{{"ID", "LOT", "STATUS", "START", "PRICE", "CURRENCY", "BIDS", "ENDS", "TITLE"}}
	for _, a := range auctions {
		table.Add(a.ID, cmp.Or(a.LotNumber, "-"), a.Status, showAmount(a.StartingPrice, a.Currency), showAmount(a.Price, a.Currency),
			a.Currency, fmt.Sprint(a.BidCount), cmp.Or(a.EndsAt, "-"), a.Title)
	}
	return table
}
