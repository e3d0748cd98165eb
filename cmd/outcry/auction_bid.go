package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/google/uuid"

	"outcry/api/client"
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

func (c bidFlags) bid(ctx context.Context, route string, body fields, typed amounts) error {
	currency, err := c.currencyOf(ctx, "auctions", c.Auction)
	if err != nil {
		return err
	}
	if err := body.addAmounts(typed, currency); err != nil {
		return err
	}
	request := post(body.with(fields{"bidder_id": c.Bidder}), "auctions", c.Auction, route)
	request.IdempotencyKey = cmp.Or(c.IdempotencyKey, uuid.NewString())
	err = call(ctx, c.remoteFlags, request, func(d view.Decision) client.Table {
		return client.Table{
			{"leading", fmt.Sprint(d.Leading)}, {"price", showAmount(orZero(d.Price), currency)}, {"ends", d.EndsAt.String()}, {"receipt", d.Hash.String()},
		}
	})
	if refusal, ok := errors.AsType[*client.Problem](err); ok && refusal.Status == http.StatusConflict && refusal.Detail == "" { // a decision
		refusal.Detail = "the bid was refused: " + audit.Refusals[domain.Code(refusal.Code)]
	}
	return err
}

type auctionAbsenteeBid struct {
	bidFlags `embed:""`
	Max      string `help:"The most to bid for them." placeholder:"AMOUNT"`
	Amount   string `help:"A price to go to at once." placeholder:"AMOUNT"`
	Actor    string `help:"Who took the bid, as recorded in the event."`
}

func (c *auctionAbsenteeBid) Run(ctx context.Context) error {
	return c.bid(ctx, "absentee-bids", fields{}.with(fields{"actor": c.Actor}), amounts{"max_amount": c.Max, "amount": c.Amount})
}

type auctionBuyNow struct {
	bidFlags `embed:""`
	Amount   string `arg:"" help:"The buy-now price, as the bidder saw it."`
}

func (c *auctionBuyNow) Run(ctx context.Context) error {
	return c.bid(ctx, "buy-now", fields{}, amounts{"amount": c.Amount})
}
