// Package demo runs a sale with simulated bidders, through the API as a host would.
package demo

import (
	"context"
	"embed"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/platform/clock"
	"outcry/internal/view"
)

const (
	// Guest is the bidder's id of whoever tries the demo.
	Guest = "guest"
	// GuestStay is the life of their token.
	GuestStay = 24 * time.Hour

	firstCloseIn = time.Minute
)

var (
	// Pictures are the lots' images.
	//go:embed pictures
	Pictures embed.FS

	//go:embed lots.csv
	sheet string
)

// Room holds one sale after another.
type Room struct {
	api    client.Client
	sheet  []byte
	clock  *clock.Clock
	random *rand.Rand

	sales  []uuid.UUID // those that still have a lot to bid on or pay for
	opened int
	rivals map[uuid.UUID]*rivalry
}

// NewRoom returns a room on the server that api reaches, which serves Pictures at picturesURL.
func NewRoom(api client.Client, picturesURL string, clock *clock.Clock) *Room {
	return &Room{
		api: api, clock: clock, random: rand.New(rand.NewPCG(1, 1)), rivals: map[uuid.UUID]*rivalry{},
		sheet: []byte(strings.ReplaceAll(sheet, "pictures/", picturesURL+"pictures/")),
	}
}

// OpenSale publishes a sale, gives its lots their first bids and returns the one that closes first.
func (r *Room) OpenSale(ctx context.Context) (firstLot uuid.UUID, _ error) {
	r.opened++
	sale, err := client.Ask[view.Sale](ctx, r.api, client.Post(r.terms(), "sales"))
	if err != nil {
		return firstLot, err
	}
	id := sale.ID.String()
	upload := client.Request{Method: http.MethodPost, Path: client.Path("sales", id, "import"), File: r.sheet}
	for _, step := range []client.Request{upload, client.Post(wire.Why{}, "sales", id, "publish")} {
		if _, err := r.api.Do(ctx, step); err != nil {
			return firstLot, err
		}
	}
	r.sales = append(r.sales, sale.ID)
	lots, err := r.list(ctx, "sales", id, "lots")
	if err != nil {
		return firstLot, err
	}
	return lots[0].ID, r.warmUp(ctx, lots)
}

// terms are short enough for a guest to see an extension, a close and a missed payment within minutes.
func (r *Room) terms() wire.SaleRequest {
	terms := wire.SaleRequest{
		Title: fmt.Sprint("Collectors' sale no. ", r.opened), SellerID: "house", Currency: "USD", TimeZone: "UTC",
		FirstCloseAt: r.clock.Now().Time().Add(firstCloseIn).Format(time.RFC3339), Stagger: 30_000,
	}
	terms.Premium = &[]domain.Tier{{BasisPoints: 2000}}
	terms.Rules = domain.Overrides{
		SoftCloseWindow: new(domain.Millis(15_000)), SoftCloseExtension: new(domain.Millis(15_000)),
		PaymentWindow: new(domain.Millis(60_000)), SecondChance: new(domain.SecondChanceAutomatic),
	}
	return terms
}

func (r *Room) list(ctx context.Context, path ...string) ([]view.Auction, error) {
	page, err := client.Ask[wire.Page[view.Auction]](ctx, r.api, client.Get(nil, path...))
	return page.Items, err
}

func leaderOf(lot *view.Auction) string { return client.OrZero(lot.LeaderID) }

func finished(lot view.Auction) bool {
	return lot.Status != domain.StatusLive && lot.Status != domain.StatusPaused && lot.Offer == nil
}
