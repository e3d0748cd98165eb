package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/google/uuid"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/view"
	"outcry/projections/audit"
)

// bidFlags are what every bid from the command line has.
type bidFlags struct {
	auctionRef     `embed:""`
	Bidder         string `arg:"" help:"The bidder's id."`
	IdempotencyKey string `help:"Repeat it to retry safely. By default, a new one." placeholder:"KEY"`
}

func (c bidFlags) bid(ctx context.Context, request client.Request) error {
	request.IdempotencyKey = cmp.Or(c.IdempotencyKey, uuid.NewString())
	err := call(ctx, c.remoteFlags, request, func(d view.Decision) client.Table {
		leading, price := fmt.Sprint(d.Leading), showAmount(d.Price, c.read.currency)
		if d.Price == nil {
			leading, price = "sealed", "sealed"
		}
		return client.Table{
			{"leading", leading}, {"price", price}, {"ends", d.EndsAt.String()}, {"receipt", d.Hash.String()},
		}
	})
	// A refused bid is answered with its decision, which has a code and no words.
	refusal, ok := errors.AsType[*client.Problem](err)
	if ok && refusal.Status == http.StatusConflict && refusal.Detail == "" {
		refusal.Detail = "the bid was refused: " + audit.Refusals[domain.Code(refusal.Code)]
	}
	return err
}

type auctionAbsenteeBid struct {
	bidFlags `embed:""`
	Max      string `help:"The most to bid for them." placeholder:"AMOUNT"`
	Amount   string `help:"A price to go to at once, or a sealed bid." placeholder:"AMOUNT"`
	Actor    string `help:"Who took the bid, as recorded in the event."`
}

func (c *auctionAbsenteeBid) Run(ctx context.Context) error {
	read, body := c.reader(ctx), wire.AbsenteeBid{Actor: c.Actor}
	body.BidderID = c.Bidder
	body.Amount, body.MaxAmount = client.OrZero(read.amount("amount", c.Amount)), read.amount("max_amount", c.Max)
	return c.bid(ctx, client.Post(body, "auctions", c.Auction, "absentee-bids"))
}

type auctionBuyNow struct {
	bidFlags `embed:""`
	Amount   string `arg:"" help:"The buy-now price, as the bidder saw it."`
}

func (c *auctionBuyNow) Run(ctx context.Context) error {
	body := wire.BuyNowRequest{BidderID: c.Bidder, Amount: client.OrZero(c.reader(ctx).amount("amount", c.Amount))}
	return c.bid(ctx, client.Post(body, "auctions", c.Auction, "buy-now"))
}
