package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"outcry/api"
	"outcry/api/client"
	"outcry/internal/view"
)

type auctionCommand struct {
	Create       auctionCreate       `cmd:"" help:"Start a standalone auction." example:"--title Clock --seller house --starting-price 600 --ends-in 1h"`
	List         auctionList         `cmd:"" help:"List auctions." example:"--status live"`
	Show         auctionShow         `cmd:"" help:"Show an auction." example:"AUCTION"`
	Amend        auctionAmend        `cmd:"" help:"Change the terms; under bids, only fairly." example:"AUCTION --category Clocks"`
	Pause        auctionAction       `cmd:"" help:"Stop the clock." example:"AUCTION --reason storm"`
	Resume       auctionAction       `cmd:"" help:"Start the clock again." example:"AUCTION"`
	Withdraw     auctionAction       `cmd:"" help:"End the auction without an outcome, for good." example:"AUCTION --reason damaged"`
	Reschedule   auctionReschedule   `cmd:"" help:"Move the close." example:"AUCTION --by 15m"`
	LowerReserve auctionLowerReserve `cmd:"" help:"Lower or remove the reserve." example:"AUCTION 800"`
	AbsenteeBid  auctionAbsenteeBid  `cmd:"" help:"Enter a bid for an absent bidder." example:"AUCTION ann --max 900 --actor desk-2"`
	BuyNow       auctionBuyNow       `cmd:"" help:"Buy at the buy-now price, for a bidder." example:"AUCTION ann 1200"`
	Pay          auctionPay          `cmd:"" help:"Report a payment." example:"AUCTION ann"`
	Offer        auctionOffer        `cmd:"" help:"Offer the lot to the runner-up or, once unsold, to one of its bidders." example:"AUCTION --amount 750"`
	ExtendOffer  auctionExtendOffer  `cmd:"" help:"Give the open offer more time." example:"AUCTION 2031-05-11T12:00:00Z"`
	CancelOffer  auctionAction       `cmd:"" help:"End the open offer, without a strike." route:"offer/cancel" example:"AUCTION"`
	MarkUnsold   auctionAction       `cmd:"" help:"Give up on a lot whose winner did not pay." example:"AUCTION"`
	RemoveStrike auctionAction       `cmd:"" help:"Take back the strike that this auction gave." route:"strike/remove" example:"AUCTION"`
}

func (auctionCommand) Help() string {
	return `A lot of a sale is an auction too. Amounts are in major units, with a point: 125.50.

Example:

  outcry auction create --title "Oak clock" --seller house --starting-price 600 --ends-in 1h
  outcry auction pause AUCTION --reason "wrong photograph"
  outcry auction lower-reserve AUCTION 800`
}

// auctionRef names the auction that a subcommand is about.
type auctionRef struct {
	remoteFlags `embed:""`
	Auction     string `arg:"" help:"The auction's id."`
}

// itemFlags say what is sold, and for how much.
type itemFlags struct {
	Title         string   `help:"The title."`
	Description   *string  `help:"The description."`
	Category      *string  `help:"The category."`
	Image         []string `help:"An image's URL. Repeat the flag for more." sep:"none" placeholder:"URL"`
	StartingPrice string   `help:"The least first bid." placeholder:"AMOUNT"`
	Reserve       string   `help:"The secret least price; 0 for none." placeholder:"AMOUNT"`
	BuyNow        string   `help:"The price that ends the auction at once; 0 for none." placeholder:"AMOUNT"`
	BuyNowUntil   string   `help:"When buy-now ends: first_bid or reserve_met."`
}

func (f itemFlags) itemFields() fields {
	return fields{"title": f.Title, "description": f.Description, "category": f.Category, "images": f.Image, "buy_now_until": f.BuyNowUntil}
}

func (f itemFlags) prices() amounts {
	return amounts{"starting_price": f.StartingPrice, "reserve_price": f.Reserve, "buy_now_price": f.BuyNow}
}

// lotFlags are for the lots of a sale.
type lotFlags struct {
	LotNumber    string            `help:"The lot number, such as 12A."`
	LowEstimate  string            `help:"The low estimate." placeholder:"AMOUNT"`
	HighEstimate string            `help:"The high estimate." placeholder:"AMOUNT"`
	Consignor    *string           `help:"The consignor's id." placeholder:"ID"`
	LinkGroup    *string           `help:"Lots of one group extend together."`
	Detail       map[string]string `help:"A public extra column." mapsep:"none" placeholder:"NAME=TEXT"`
	Extra        map[string]string `help:"A private extra column." mapsep:"none" placeholder:"NAME=TEXT"`
}

func (f lotFlags) lotFields() fields {
	return fields{"lot_number": f.LotNumber, "consignor_id": f.Consignor, "link_group": f.LinkGroup, "details": f.Detail, "extra": f.Extra}
}

func (f lotFlags) estimates(into amounts) amounts {
	into["low_estimate"], into["high_estimate"] = f.LowEstimate, f.HighEstimate
	return into
}

// termFlags say how one auction is run.
type termFlags struct {
	Starts string   `help:"When bidding opens, in RFC 3339." placeholder:"TIME"`
	Preset string   `help:"The rules: standard, flash, fixed or proxy."`
	Rules  jsonFlag `help:"Rules that differ from the preset's." placeholder:"JSON"`
}

func (f termFlags) termFields() fields {
	return fields{"starts_at": f.Starts, "preset": f.Preset, "rules": f.Rules}
}

type auctionCreate struct {
	remoteFlags `embed:""`
	Seller      string        `help:"The seller's id." required:"" placeholder:"ID"`
	Ends        string        `help:"When it closes, in RFC 3339." required:"" xor:"end" placeholder:"TIME"`
	EndsIn      time.Duration `help:"How long from now it closes." required:"" xor:"end"`
	Currency    string        `help:"An ISO 4217 code." default:"USD"`
	ExternalID  string        `help:"Your own id for the auction." placeholder:"ID"`
	itemFlags   `embed:""`
	termFlags   `embed:""`
}

func (c *auctionCreate) Run(ctx context.Context) error {
	body := fields{"seller_id": c.Seller, "currency": c.Currency, "ends_at": cmp.Or(c.Ends, time.Now().Add(c.EndsIn).Format(time.RFC3339Nano))}
	body.with(fields{"external_id": c.ExternalID}).with(c.itemFields()).with(c.termFields())
	if err := body.addAmounts(c.prices(), c.Currency); err != nil {
		return err
	}
	return call(ctx, c.remoteFlags, post(body, "auctions"), auctionTable)
}

type auctionAmend struct {
	auctionRef `embed:""`
	itemFlags  `embed:""`
	lotFlags   `embed:""`
	termFlags  `embed:""`
	causeFlags `embed:""`
}

func (c *auctionAmend) Run(ctx context.Context) error {
	body := c.body(c.itemFields()).with(c.lotFields()).with(c.termFields())
	if err := c.priced(ctx, body, c.estimates(c.prices()), "auctions", c.Auction); err != nil {
		return err
	}
	return call(ctx, c.remoteFlags, write(http.MethodPatch, body, "auctions", c.Auction), auctionTable)
}

type auctionShow struct {
	auctionRef `embed:""`
}

func (c *auctionShow) Run(ctx context.Context) error {
	return call(ctx, c.remoteFlags, get(nil, "auctions", c.Auction), auctionTable)
}

type auctionList struct {
	remoteFlags `embed:""`
	Status      string `help:"Only those with this status, such as live."`
	ExternalID  string `help:"Only the one with this id of yours." placeholder:"ID"`
	Limit       int    `help:"How many to show, up to 1000." default:"100"`
}

func (c *auctionList) Run(ctx context.Context) error {
	query := client.Query{"status": c.Status, "external_id": c.ExternalID, "limit": fmt.Sprint(c.Limit)}
	return call(ctx, c.remoteFlags, get(query, "auctions"), func(p api.Page[view.Auction]) client.Table {
		table := auctionsTable(p.Items)
		if p.NextCursor != nil {
			table.Add("There are more: raise --limit, or filter.")
		}
		return table
	})
}
