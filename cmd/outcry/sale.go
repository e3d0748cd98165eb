package main

import (
	"context"
	"fmt"
	"math/big"
	"net/http"
	"strings"
	"time"

	"outcry/api/client"
	"outcry/internal/view"
)

type saleCommand struct {
	Create        saleCreate        `cmd:"" help:"Start a sale, as a draft." example:"--title 'Spring sale' --seller house --currency EUR --time-zone Europe/Berlin --first-close '2031-05-04 19:00'"`
	List          saleList          `cmd:"" help:"List the sales." example:"--json"`
	Show          saleShow          `cmd:"" help:"Show a sale's terms." example:"SALE"`
	Amend         saleAmend         `cmd:"" help:"Change a sale's terms." example:"SALE --stagger 20s --premium 25"`
	Import        saleImport        `cmd:"" help:"Add and amend lots from a CSV, TSV or xlsx file." example:"SALE lots.xlsx --dry-run"`
	AddLot        saleAddLot        `cmd:"" help:"Add one lot." example:"SALE --lot-number 12A --title Stand --starting-price 10"`
	Lots          saleLots          `cmd:"" help:"List the lots in closing order." example:"SALE"`
	Publish       salePublish       `cmd:"" help:"Open the sale to the public." example:"SALE --dry-run"`
	Approve       saleApprove       `cmd:"" help:"Approve a bidder, with or without a spending limit." example:"SALE ann --limit 5000"`
	Revoke        saleRevoke        `cmd:"" help:"Take back a bidder's approval and limit." example:"SALE ann"`
	Approvals     saleApprovals     `cmd:"" help:"List the approved bidders." example:"SALE"`
	Pause         saleAction        `cmd:"" help:"Stop the clock of every live lot." example:"SALE --reason storm"`
	Resume        saleAction        `cmd:"" help:"Start the clock of every paused lot." example:"SALE"`
	Withdraw      saleAction        `cmd:"" help:"Withdraw every open lot, for good." example:"SALE --reason cancelled"`
	Reschedule    saleReschedule    `cmd:"" help:"Move the close of every open lot." example:"SALE --by 15m"`
	LowerReserves saleLowerReserves `cmd:"" help:"Lower every open lot's reserve by a percentage." example:"SALE --percent 10"`
	Pay           salePay           `cmd:"" help:"Report that a buyer has paid for all their lots." example:"SALE ann"`
	Results       saleResults       `cmd:"" help:"Show or save the results by lot, buyer or consignor." example:"SALE --output results.xlsx"`
}

func (saleCommand) Help() string {
	return `Amounts are in major units, with a point: 125.50. Times are RFC 3339, or local to the sale's zone.

Example:

  outcry sale create --title "Spring sale" --seller house --currency EUR --time-zone Europe/Berlin --first-close "2031-05-04 19:00"
  outcry sale import SALE lots.xlsx --dry-run
  outcry sale publish SALE
  outcry sale results SALE --output results.xlsx`
}

// saleRef names the sale that a subcommand is about.
type saleRef struct {
	remoteFlags `embed:""`
	Sale        string `arg:"" help:"The sale's id."`
}

// saleOptions are the terms that have a default.
type saleOptions struct {
	Starts          string   `help:"When bidding opens. By default, on publishing." placeholder:"TIME"`
	Preset          string   `help:"The rules: standard, flash, fixed or proxy."`
	Rules           jsonFlag `help:"Rules that differ from the preset's." placeholder:"JSON"`
	RequireApproval *bool    `help:"Let only approved bidders bid." negatable:""`
	Premium         []string `help:"The buyer's premium: 25 is a flat 25%, and 25,1000:20 takes 20% of the part above 1000." placeholder:"[FROM:]PERCENT"`
}

func (o saleOptions) addTo(body fields, currency string) error {
	var tiers []fields
	for _, text := range o.Premium {
		from, percent, tiered := strings.Cut(text, ":")
		if !tiered {
			from, percent = "0", text
		}
		rate, ok := new(big.Rat).SetString(strings.TrimSuffix(percent, "%"))
		if !ok || !rate.Mul(rate, big.NewRat(100, 1)).IsInt() {
			return fmt.Errorf("--premium: %q is not a percentage with at most two decimal places", percent)
		}
		tier := fields{"basis_points": rate.Num()}
		if err := tier.addAmounts(amounts{"from": from}, currency); err != nil {
			return fmt.Errorf("--premium: %w", err)
		}
		tiers = append(tiers, tier)
	}
	body.with(fields{"starts_at": o.Starts, "preset": o.Preset, "rules": o.Rules, "require_approval": o.RequireApproval, "premium": tiers})
	return nil
}

type saleCreate struct {
	remoteFlags `embed:""`
	Title       string        `help:"The sale's title." required:""`
	Seller      string        `help:"The house's id." required:"" placeholder:"ID"`
	Currency    string        `help:"An ISO 4217 code." required:""`
	TimeZone    string        `help:"An IANA name, such as Europe/Berlin." required:""`
	FirstClose  string        `help:"When the first lot closes." required:"" placeholder:"TIME"`
	Stagger     time.Duration `help:"The time from one lot's close to the next." default:"30s"`
	saleOptions `embed:""`
	causeFlags  `embed:""`
}

func (c *saleCreate) Run(ctx context.Context) error {
	body := c.body(fields{
		"title": c.Title, "seller_id": c.Seller, "currency": c.Currency, "time_zone": c.TimeZone,
		"first_close_at": c.FirstClose, "stagger_ms": millis(&c.Stagger),
	})
	if err := c.addTo(body, c.Currency); err != nil {
		return err
	}
	return call(ctx, c.remoteFlags, post(body, "sales"), saleTable)
}

type saleAmend struct {
	saleRef     `embed:""`
	Title       string         `help:"The sale's title."`
	TimeZone    string         `help:"An IANA name, such as Europe/Berlin."`
	FirstClose  string         `help:"When the first lot closes." placeholder:"TIME"`
	Stagger     *time.Duration `help:"The time from one lot's close to the next."`
	saleOptions `embed:""`
	causeFlags  `embed:""`
}

func (c *saleAmend) Run(ctx context.Context) error {
	currency, err := c.currencyOf(ctx, "sales", c.Sale)
	if err != nil {
		return err
	}
	body := c.body(fields{"title": c.Title, "time_zone": c.TimeZone, "first_close_at": c.FirstClose, "stagger_ms": millis(c.Stagger)})
	if err := c.addTo(body, currency); err != nil {
		return err
	}
	return call(ctx, c.remoteFlags, write(http.MethodPatch, body, "sales", c.Sale), saleTable)
}

type saleShow struct {
	saleRef `embed:""`
}

func (c *saleShow) Run(ctx context.Context) error {
	return call(ctx, c.remoteFlags, get(nil, "sales", c.Sale), saleTable)
}

type saleList struct {
	remoteFlags `embed:""`
}

func (c *saleList) Run(ctx context.Context) error {
	return callList(ctx, c.remoteFlags, get(nil, "sales"), func(sales []view.Sale) client.Table {
		table := client.Table{{"ID", "STATUS", "LOTS", "FIRST CLOSE", "TITLE"}}
		for _, s := range sales {
			table.Add(s.ID.String(), s.Status, fmt.Sprint(s.LotCount), s.FirstCloseLocal, s.Title)
		}
		return table
	})
}

func saleTable(s view.Sale) client.Table {
	return client.Table{
		{"id", s.ID.String()},
		{"title", s.Title},
		{"status", s.Status},
		{"lots", fmt.Sprint(s.LotCount)},
		{"currency", s.Currency},
		{"first close", s.FirstCloseLocal + " (" + s.TimeZone + ")"},
		{"stagger", s.Stagger.Duration().String()},
		{"preset", string(s.Preset)},
	}
}
