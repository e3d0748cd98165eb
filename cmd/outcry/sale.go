package main

import (
	"context"
	"fmt"
	"net/http"

	"github.com/alecthomas/kong"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/view"
)

type saleCommand struct {
	Create       saleCreate    `cmd:"" help:"Start a sale, as a draft." example:"--title 'Spring sale' --seller house --currency EUR --time-zone Europe/Berlin --first-close '2031-05-04 19:00'"`
	List         saleList      `cmd:"" help:"List the sales." example:"--json"`
	Show         saleShow      `cmd:"" help:"Show a sale's terms." example:"SALE"`
	Amend        saleAmend     `cmd:"" help:"Change a sale's terms." example:"SALE --stagger 20s --premium 25"`
	Import       saleImport    `cmd:"" help:"Add and amend lots from a CSV, TSV or xlsx file." example:"SALE lots.xlsx --dry-run"`
	Export       saleExport    `cmd:"" help:"Save the lots as a sheet, to edit and import again." example:"SALE --output lots.xlsx"`
	AddLot       saleAddLot    `cmd:"" help:"Add one lot." example:"SALE --lot-number 12A --title Stand --starting-price 10"`
	Lots         saleLots      `cmd:"" help:"List the lots in closing order." example:"SALE"`
	Publish      salePublish   `cmd:"" help:"Open the sale to the public." example:"SALE --dry-run"`
	Approve      saleApprove   `cmd:"" help:"Approve a bidder, with or without a spending limit." example:"SALE ann --limit 5000"`
	Revoke       saleRevoke    `cmd:"" help:"Take back a bidder's approval and limit." example:"SALE ann"`
	Approvals    saleApprovals `cmd:"" help:"List the approved bidders." example:"SALE"`
	kong.Plugins               // see addActions
	Results      saleResults   `cmd:"" help:"Show or save the results by lot, buyer or consignor." example:"SALE --output results.xlsx"`
	Invoice      saleInvoice   `cmd:"" help:"Show or save a bidder's invoice, or all of them." example:"SALE ann"`
	Payout       salePayout    `cmd:"" help:"Show or save a consignor's payout, or all of them." example:"SALE carl --output carl.xlsx"`
}

func (saleCommand) Help() string {
	return `Amounts are in major units, with a point: 125.50. Times are RFC 3339, or local to the sale's zone.

Example:

  outcry sale create --title "Spring sale" --seller house --currency EUR --time-zone Europe/Berlin ` +
		`--first-close "2031-05-04 19:00"
  outcry sale import SALE lots.xlsx --dry-run
  outcry sale publish SALE
  outcry sale results SALE --output results.xlsx`
}

// saleRef names the sale that a subcommand is about.
type saleRef struct {
	remoteFlags `embed:""`
	Sale        string `arg:"" help:"The sale's id."`
}

// reader reads amounts in the sale's currency.
func (c *saleRef) reader(ctx context.Context) *flagReader {
	sale, err := client.Ask[view.Sale](ctx, c.client(), client.Get(nil, "sales", c.Sale))
	return c.read.in(sale.Currency, err)
}

// saleOptions are the terms that have a default.
type saleOptions struct {
	Starts          string         `help:"When bidding opens. By default, on publishing." placeholder:"TIME"`
	Format          *domain.Format `help:"How its lots are bid on: timed or sealed."`
	Preset          domain.Preset  `help:"The rules: standard, flash, fixed or proxy." placeholder:"STRING"`
	Rules           string         `help:"Rules that differ from the preset's." placeholder:"JSON"`
	RequireApproval *bool          `help:"Let only approved bidders bid." negatable:""`
	Description     *string        `help:"What the sale is."`
	Terms           *string        `help:"The conditions of sale."`
	rateFlags       `embed:""`
}

func (o saleOptions) options(read *flagReader, why wire.Why) wire.SaleOptions {
	options := wire.SaleOptions{
		StartsAt: o.Starts, Format: o.Format, Preset: o.Preset, Rules: client.OrZero(read.rules(o.Rules)),
		RequireApproval: o.RequireApproval, Description: o.Description, Terms: o.Terms, Why: why,
	}
	options.Premium, options.Tax, options.Commission = o.rates(read)
	return options
}

type saleCreate struct {
	remoteFlags `embed:""`
	Title       string        `help:"The sale's title." required:""`
	Seller      string        `help:"The house's id." required:"" placeholder:"ID"`
	Currency    string        `help:"An ISO 4217 code." required:""`
	TimeZone    string        `help:"An IANA name, such as Europe/Berlin." required:""`
	FirstClose  string        `help:"When the first lot closes." required:"" placeholder:"TIME"`
	Stagger     domain.Millis `help:"The time from one lot's close to the next." default:"30s"`
	saleOptions `embed:""`
	causeFlags  `embed:""`
}

func (c *saleCreate) Run(ctx context.Context) error {
	read := c.read.in(c.Currency, nil)
	body := wire.SaleRequest{
		Title: c.Title, SellerID: c.Seller, Currency: c.Currency, TimeZone: c.TimeZone, FirstCloseAt: c.FirstClose,
		Stagger: c.Stagger, SaleOptions: c.options(read, c.why()),
	}
	return call(ctx, c.remoteFlags, client.Post(body, "sales"), saleTable)
}

type saleAmend struct {
	saleRef     `embed:""`
	Title       string         `help:"The sale's title."`
	TimeZone    string         `help:"An IANA name, such as Europe/Berlin."`
	FirstClose  string         `help:"When the first lot closes." placeholder:"TIME"`
	Stagger     *domain.Millis `help:"The time from one lot's close to the next."`
	saleOptions `embed:""`
	causeFlags  `embed:""`
}

func (c *saleAmend) Run(ctx context.Context) error {
	read := c.reader(ctx)
	body := wire.SalePatch{
		Title: view.OrNull(c.Title), TimeZone: view.OrNull(c.TimeZone), FirstCloseAt: view.OrNull(c.FirstClose),
		Stagger: c.Stagger, SaleOptions: c.options(read, c.why()),
	}
	return call(ctx, c.remoteFlags, client.Write(http.MethodPatch, body, "sales", c.Sale), saleTable)
}

type saleShow struct{ saleRef }

func (c *saleShow) Run(ctx context.Context) error {
	return call(ctx, c.remoteFlags, client.Get(nil, "sales", c.Sale), saleTable)
}

type saleList struct{ remoteFlags }

func (c *saleList) Run(ctx context.Context) error {
	return callList(ctx, c.remoteFlags, client.Get(nil, "sales"), func(sales []view.Sale) client.Table {
		table := client.Table{{"ID", "STATUS", "LOTS", "FIRST CLOSE", "TITLE"}}
		for _, s := range sales {
			table.Add(s.ID.String(), s.Status, fmt.Sprint(s.LotCount), s.FirstCloseLocal, s.Title)
		}
		return table
	})
}

func saleTable(s view.Sale) client.Table {
	table := client.Table{
		{"id", s.ID.String()},
		{"title", s.Title},
		{"status", s.Status},
		{"lots", fmt.Sprint(s.LotCount)},
		{"currency", s.Currency},
		{"first close", s.FirstCloseLocal + " (" + s.TimeZone + ")"},
		{"stagger", s.Stagger.Duration().String()},
		{"preset", string(s.Preset)},
		{"format", showFormat(s.Format, s.Rules)},
	}
	addRates(&table, domain.Rates{Premium: s.Premium, Tax: s.Tax, Commission: s.Commission}, s.Currency)
	return table
}
