// Package view is what each audience may see of an auction, as JSON. An auction's state holds secrets, and reaches a
// reply, a socket or a page only through here. A view copies what it is told to, so a new field is private until named.
package view

import (
	"encoding/json"
	"strconv"

	"github.com/google/uuid"

	"outcry/domain"
)

// Audience is what a reader may see beyond the public view, which is the zero Audience's.
type Audience struct {
	IDs     bool // the host's ids and metadata
	Reserve bool // the reserve price
	Ceiling bool // the leader's maximum

	TakenDown bool // what a take-down hides
}

// Auction is a whole auction.
type Auction struct {
	Listing
	*Private
	*ReserveTerms
	LeaderMaxAmount domain.Money `json:"leader_max_amount,omitzero" doc:"Only in a replay."`
	You             *You         `json:"you,omitzero" doc:"Only for a bidder's token."`
	Progress
}

// Listing is the public part of an auction that bidding does not change. An amendment can.
type Listing struct {
	Title         string        `json:"title"`
	Description   string        `json:"description"`
	Category      string        `json:"category"`
	Images        []string      `json:"images"`
	Currency      string        `json:"currency"`
	StartingPrice domain.Money  `json:"starting_price"`
	Format        domain.Format `json:"format" enum:"timed,sealed"`
	Preset        domain.Preset `json:"preset"`
	Rules         domain.Rules  `json:"rules"`
	SaleID        *uuid.UUID    `json:"sale_id"`
	Quantity      int64         `json:"quantity" doc:"Bids are for one unit, and the buyer takes all."`
	Premium       []domain.Tier `json:"premium" doc:"The buyer's: its own, or else its sale's."`
	Tax           *domain.Tax   `json:"tax" doc:"Likewise. Null for none."`
	RelistedFrom  uuid.UUID     `json:"relisted_from,omitzero"`

	TakenDown bool `json:"taken_down,omitzero" doc:"Only admin and audit keys then get its own text and images."`
	*Lot
}

// Lot is the public part of what only the lots of a sale have.
type Lot struct {
	LotNumber    string            `json:"lot_number" required:"false"`
	LowEstimate  *domain.Money     `json:"low_estimate" required:"false"`
	HighEstimate *domain.Money     `json:"high_estimate" required:"false"`
	RunningOrder string            `json:"running_order,omitzero" doc:"Stands for lot_number in the closing order."`
	LinkGroup    string            `json:"link_group,omitzero"`
	Details      map[string]string `json:"details,omitempty"`
}

// Private is what only a key sees.
type Private struct {
	ExternalID  *string           `json:"external_id" required:"false" doc:"Only for a key."`
	Metadata    *json.RawMessage  `json:"metadata" required:"false" doc:"Only for a key."`
	SellerID    string            `json:"seller_id" required:"false" doc:"Only for a key."`
	LeaderID    *string           `json:"leader_id" required:"false" doc:"Only for a key."`
	ConsignorID string            `json:"consignor_id,omitzero" doc:"Only for a key."`
	StruckID    string            `json:"struck_id,omitzero" doc:"Only for a key. Who has a strike for not paying."`
	Extra       map[string]string `json:"extra,omitempty" doc:"Only for a key."`
	Erased      bool              `json:"erased,omitzero" doc:"Only for a key."`
	Commission  []domain.Tier     `json:"commission,omitempty" doc:"Only for a key: its own, or else its sale's."`
	OwnRates    []string          `json:"own_rates,omitempty" doc:"Only for a key: the rates that a lot does not have from its sale."`
}

// ReserveTerms is what only the reserve's owner and an auditor see.
type ReserveTerms struct {
	ReservePrice *domain.Money `json:"reserve_price" required:"false" doc:"Only for admin, audit and host keys."`
}

// Progress is the part of an auction that changes as it runs: all that a watcher's update needs.
type Progress struct {
	ID          uuid.UUID       `json:"id"`
	Status      domain.Status   `json:"status" enum:"draft,scheduled,live,paused,closed,settled,unsold,withdrawn,cancelled"`
	Price       *domain.Money   `json:"price" doc:"Null before any bid, and while bids are sealed."`
	MinNextBid  domain.Money    `json:"min_next_bid"`
	MaxBid      domain.Money    `json:"max_bid"`
	BuyNowPrice *domain.Money   `json:"buy_now_price" doc:"Null unless it can be taken now."`
	BidCount    int64           `json:"bid_count"`
	Leader      *string         `json:"leader" example:"Bidder 3"`
	ReserveMet  *bool           `json:"reserve_met" doc:"Null with no reserve."`
	StartsAt    *domain.Instant `json:"starts_at" doc:"Null for a draft."`
	EndsAt      *domain.Instant `json:"ends_at" doc:"Null for a draft."`
	PausedAt    domain.Instant  `json:"paused_at,omitzero" doc:"While paused, when the clock stopped."`
	Extensions  int             `json:"extensions"`
	Outcome     *Outcome        `json:"outcome"`
	Purchase    *Purchase       `json:"purchase" doc:"Who buys as things stand now. The outcome never changes."`
	Offer       *Offer          `json:"offer" doc:"The open one."`
	Settlement  *Settlement     `json:"settlement"`
	Correction  *Correction     `json:"correction,omitzero" doc:"The latest."`
	RelistedAs  uuid.UUID       `json:"relisted_as,omitzero"`
	Sequence    int64           `json:"sequence" doc:"Of the last event applied."`
	ServerTime  domain.Instant  `json:"server_time"`
}

// Of returns the auction as the audience may see it. Whether they may see a draft at all is for the caller to check.
func Of(a *domain.Auction, to Audience, now domain.Instant) Auction {
	v := Auction{Listing: listingOf(a, to), Progress: ProgressOf(a, to, now)}
	if to.IDs {
		v.Private = privateOf(a)
	}
	if to.Reserve {
		v.ReserveTerms = &ReserveTerms{ReservePrice: OrNull(a.Terms.ReservePrice)}
	}
	if to.Ceiling {
		v.LeaderMaxAmount = a.Lead.Ceiling
	}
	return v
}

func listingOf(a *domain.Auction, to Audience) Listing {
	t, rates := a.Terms, a.Rates()
	if to.TakenDown {
		t = a.TermsWithHidden()
	}
	listing := Listing{
		Title: t.Title, Description: t.Description, Category: t.Category, Images: t.Images,
		Currency: t.Currency, StartingPrice: t.StartingPrice, Format: t.Format, Preset: t.Preset, Rules: t.Rules,
		SaleID: OrNull(t.Lot.SaleID), TakenDown: a.TakenDownAt != 0,
		Quantity: t.Units(), Premium: rates.Premium, Tax: rates.Tax, RelistedFrom: t.RelistedFrom,
	}
	if lot := &t.Lot; t.InSale() || lot.LowEstimate > 0 || lot.HighEstimate > 0 || len(lot.Details) > 0 {
		listing.Lot = &Lot{
			LotNumber: lot.Number, LowEstimate: OrNull(lot.LowEstimate), HighEstimate: OrNull(lot.HighEstimate),
			RunningOrder: lot.RunningOrder, LinkGroup: lot.LinkGroup, Details: lot.Details,
		}
	}
	return listing
}

func privateOf(a *domain.Auction) *Private {
	t := a.Terms
	private := &Private{
		ExternalID: OrNull(t.ExternalID), SellerID: t.SellerID, Erased: a.ErasedAt != 0,
		LeaderID: OrNull(a.Lead.BidderID), ConsignorID: t.Lot.ConsignorID, Extra: t.Lot.Extra, StruckID: a.StruckID,
		Commission: a.Rates().Commission, OwnRates: only(t.InSale(), t.Named()),
	}
	if len(t.Metadata) > 0 {
		private.Metadata = &t.Metadata
	}
	return private
}

// ProgressOf returns the changing part of the auction as the audience may see it.
func ProgressOf(a *domain.Auction, to Audience, now domain.Instant) Progress {
	lead := a.Lead
	if !to.IDs {
		lead = a.PublicLead()
	}
	p := Progress{
		ID: a.ID, Status: a.Status, Price: OrNull(lead.Price), MinNextBid: a.MinNextBid(), MaxBid: a.MaxBid(),
		BuyNowPrice: OrNull(a.BuyNowPrice()), BidCount: a.BidCount, Leader: OrNull(Alias(lead.Alias)),
		ReserveMet: ReserveMet(a.Reserve()), StartsAt: OrNull(a.StartsAt), EndsAt: OrNull(a.EndsAt),
		PausedAt: only(a.Status == domain.StatusPaused, a.PausedAt), Extensions: a.Extensions,
		RelistedAs: a.RelistedAs, Sequence: a.Sequence, ServerTime: now,
	}
	if a.Outcome != nil {
		p.addResult(a, to)
	}
	return p
}

// Alias is how the public knows the nth bidder of an auction. Nobody, 0, is "".
func Alias(n int) string {
	if n == 0 {
		return ""
	}
	return "Bidder " + strconv.Itoa(n)
}

// ReserveMet is true, false or, with no reserve, null.
func ReserveMet(r domain.Reserve) *bool {
	if r == domain.ReserveNone {
		return nil
	}
	return new(r == domain.ReserveMet)
}

// OrNull turns the domain's "zero means none" into JSON's null.
func OrNull[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return new(value)
}

func only[T any](shown bool, value T) T {
	if shown {
		return value
	}
	return *new(T)
}
