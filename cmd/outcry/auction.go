package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/alecthomas/kong"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/view"
)

type auctionCommand struct {
	Create       auctionCreate      `cmd:"" help:"Start a standalone auction." example:"--title Clock --seller house --starting-price 600 --ends-in 1h"`
	List         auctionList        `cmd:"" help:"List auctions." example:"--status live"`
	Show         auctionShow        `cmd:"" help:"Show an auction." example:"AUCTION"`
	Amend        auctionAmend       `cmd:"" help:"Change the terms; under bids, only fairly." example:"AUCTION --category Clocks"`
	AbsenteeBid  auctionAbsenteeBid `cmd:"" help:"Enter a bid for an absent bidder." example:"AUCTION ann --max 900 --actor desk-2"`
	BuyNow       auctionBuyNow      `cmd:"" help:"Buy at the buy-now price, for a bidder." example:"AUCTION ann 1200"`
	Relist       auctionRelist      `cmd:"" help:"List again an item that ended without a buyer." example:"AUCTION --reason unsold --starting-price 400"`
	kong.Plugins                    // see addActions
}

func (auctionCommand) Help() string {
	return `A lot of a sale is an auction too. Amounts are in major units, with a point: 125.50.

Example:

  outcry auction create --title "Oak clock" --seller house --starting-price 600 --ends-in 1h
  outcry auction create --title Tender --seller house --starting-price 600 --ends-in 1h \
    --format sealed --rules '{"pays": "second"}'
  outcry auction pause AUCTION --reason "wrong photograph"
  outcry auction lower-reserve AUCTION 800`
}

// auctionRef names the auction that a subcommand is about.
type auctionRef struct {
	remoteFlags `embed:""`
	Auction     string `arg:"" help:"The auction's id."`
}

// reader reads amounts in the auction's currency.
func (c *auctionRef) reader(ctx context.Context) *flagReader {
	auction, err := client.Ask[view.Auction](ctx, c.client(), client.Get(nil, "auctions", c.Auction))
	return c.read.in(auction.Currency, err)
}

// itemFlags say what is sold, and for how much.
type itemFlags struct {
	Title         string             `help:"The title."`
	Description   *string            `help:"The description."`
	Category      *string            `help:"The category."`
	Image         []string           `help:"An image's URL. Repeat the flag for more." sep:"none" placeholder:"URL"`
	StartingPrice string             `help:"The least first bid." placeholder:"AMOUNT"`
	Reserve       string             `help:"The secret least price; 0 for none." placeholder:"AMOUNT"`
	BuyNow        string             `help:"The price that ends the auction at once; 0 for none." placeholder:"AMOUNT"`
	BuyNowUntil   domain.BuyNowUntil `help:"When buy-now ends: first_bid or reserve_met." placeholder:"STRING"`
	Quantity      *int64             `help:"How many units. Bids are for one, and the buyer takes all."`
	rateFlags     `embed:""`
}

func (f itemFlags) patch(read *flagReader) domain.Patch {
	patch := domain.Patch{
		Title: view.OrNull(f.Title), Description: f.Description, Category: f.Category,
		StartingPrice: read.amount("starting_price", f.StartingPrice),
		ReservePrice:  read.amount("reserve_price", f.Reserve),
		BuyNowPrice:   read.amount("buy_now_price", f.BuyNow),
		BuyNowUntil:   view.OrNull(f.BuyNowUntil),
		Quantity:      f.Quantity,
	}
	patch.Premium, patch.Tax, patch.Commission = f.rates(read)
	if f.Image != nil {
		patch.Images = &f.Image
	}
	return patch
}

// lotFlags are for the lots of a sale.
type lotFlags struct {
	LotNumber    string            `help:"The lot number, such as 12A."`
	RunningOrder *string           `help:"Its place in the closing order, such as 12.5." placeholder:"PLACE"`
	LowEstimate  string            `help:"The low estimate." placeholder:"AMOUNT"`
	HighEstimate string            `help:"The high estimate." placeholder:"AMOUNT"`
	Consignor    *string           `help:"The consignor's id." placeholder:"ID"`
	LinkGroup    *string           `help:"Lots of one group extend together."`
	Detail       map[string]string `help:"A public extra column." mapsep:"none" placeholder:"NAME=TEXT"`
	Extra        map[string]string `help:"A private extra column." mapsep:"none" placeholder:"NAME=TEXT"`
}

func (f lotFlags) addTo(patch domain.Patch, read *flagReader) domain.Patch {
	patch.LotNumber, patch.ConsignorID, patch.LinkGroup = view.OrNull(f.LotNumber), f.Consignor, f.LinkGroup
	patch.LowEstimate = read.amount("low_estimate", f.LowEstimate)
	patch.HighEstimate = read.amount("high_estimate", f.HighEstimate)
	patch.RunningOrder, patch.Details, patch.Extra = f.RunningOrder, f.Detail, f.Extra
	return patch
}

// termFlags say how one auction is run.
type termFlags struct {
	Starts string        `help:"When bidding opens, in RFC 3339." placeholder:"TIME"`
	Preset domain.Preset `help:"The rules: standard, flash, fixed or proxy." placeholder:"STRING"`
	Rules  string        `help:"Rules that differ from the preset's." placeholder:"JSON"`
}

func (f termFlags) runBy(patch domain.Patch, read *flagReader) domain.Patch {
	patch.StartsAt = view.OrNull(read.instant("starts_at", f.Starts))
	patch.Preset, patch.Rules = view.OrNull(f.Preset), read.rules(f.Rules)
	return patch
}

type auctionCreate struct {
	remoteFlags `embed:""`
	Seller      string        `help:"The seller's id." required:"" placeholder:"ID"`
	Ends        string        `help:"When it closes, in RFC 3339." required:"" xor:"end" placeholder:"TIME"`
	EndsIn      time.Duration `help:"How long from now it closes." required:"" xor:"end"`
	Currency    string        `help:"An ISO 4217 code." default:"USD"`
	ExternalID  string        `help:"Your own id for the auction." placeholder:"ID"`
	Format      domain.Format `help:"How it is bid on: timed or sealed." default:"timed"`
	itemFlags   `embed:""`
	termFlags   `embed:""`
}

func (c *auctionCreate) Run(ctx context.Context) error {
	read := c.read.in(c.Currency, nil)
	item := c.patch(read)
	body := wire.AuctionRequest{
		Title: c.Title, Description: client.OrZero(c.Description), Category: client.OrZero(c.Category),
		Images: c.Image, SellerID: c.Seller, ExternalID: c.ExternalID, Currency: c.Currency,
		StartingPrice: client.OrZero(item.StartingPrice), ReservePrice: client.OrZero(item.ReservePrice),
		BuyNowPrice: client.OrZero(item.BuyNowPrice), BuyNowUntil: c.BuyNowUntil, Format: c.Format,
		Preset: c.Preset, Rules: client.OrZero(read.rules(c.Rules)), StartsAt: read.instant("starts_at", c.Starts),
		EndsAt:   cmp.Or(read.instant("ends_at", c.Ends), domain.InstantOf(time.Now().Add(c.EndsIn))),
		Quantity: client.OrZero(c.Quantity),
	}
	body.Premium, body.Tax, body.Commission = client.OrZero(item.Premium), item.Tax, client.OrZero(item.Commission)
	return call(ctx, c.remoteFlags, client.Post(body, "auctions"), auctionTable)
}

type auctionAmend struct {
	auctionRef `embed:""`
	itemFlags  `embed:""`
	lotFlags   `embed:""`
	termFlags  `embed:""`
	Inherit    []string `help:"Rates to have from the sale again: premium, tax or commission." placeholder:"RATE"`
	causeFlags `embed:""`
}

func (c *auctionAmend) Run(ctx context.Context) error {
	read := c.reader(ctx)
	body := wire.Amendment{Patch: c.runBy(c.addTo(c.patch(read), read), read), Why: c.why()}
	body.Inherit = c.Inherit
	return call(ctx, c.remoteFlags, client.Write(http.MethodPatch, body, "auctions", c.Auction), auctionTable)
}

type auctionShow struct{ auctionRef }

func (c *auctionShow) Run(ctx context.Context) error {
	return call(ctx, c.remoteFlags, client.Get(nil, "auctions", c.Auction), auctionTable)
}

type auctionList struct {
	remoteFlags `embed:""`
	Status      string `help:"Only those with this status, such as live."`
	ExternalID  string `help:"Only those with this id of yours." placeholder:"ID"`
	Limit       int    `help:"How many to show, up to 1000." default:"100"`
}

func (c *auctionList) Run(ctx context.Context) error {
	query := client.Query{"status": c.Status, "external_id": c.ExternalID, "limit": fmt.Sprint(c.Limit)}
	return call(ctx, c.remoteFlags, client.Get(query, "auctions"), func(p wire.Page[view.Auction]) client.Table {
		table := auctionsTable(p.Items)
		if p.NextCursor != nil {
			table.Add("There are more: raise --limit, or filter.")
		}
		return table
	})
}
