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
	saleTerms    = `{"title": "Collectors' sale no. %d", "seller_id": "house", "currency": "USD", "time_zone": "UTC",
		"first_close_at": %q, "stagger_ms": 30000, "premium": [{"from": 0, "basis_points": 2000}],
		"rules": {"soft_close_window_ms": 15000, "soft_close_extension_ms": 15000, "payment_window_ms": 60000, "second_chance": "automatic"}}`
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
	api      client.Client
	pictures string
	clock    *clock.Clock
	random   *rand.Rand

	sales  []uuid.UUID // those that still have a lot to bid on or pay for
	opened int
	rivals map[uuid.UUID]*rivalry
}

// NewRoom returns a room on the server that api reaches, which serves Pictures at picturesURL.
func NewRoom(api client.Client, picturesURL string, clock *clock.Clock) *Room {
	return &Room{api: api, pictures: picturesURL, clock: clock, random: rand.New(rand.NewPCG(1, 1)), rivals: map[uuid.UUID]*rivalry{}}
}

// OpenSale publishes a sale, gives its lots their first bids and returns the one that closes first.
func (r *Room) OpenSale(ctx context.Context) (firstLot uuid.UUID, _ error) {
	r.opened++
	terms := fmt.Appendf(nil, saleTerms, r.opened, r.clock.Now().Time().Add(firstCloseIn).Format(time.RFC3339))
	sale, err := client.Ask[view.Sale](ctx, r.api, client.Request{Method: http.MethodPost, Path: client.Path("sales"), Body: terms})
	if err != nil {
		return firstLot, err
	}
	for _, step := range []client.Request{
		{Path: client.Path("sales", sale.ID.String(), "import"), Body: []byte(strings.ReplaceAll(sheet, "pictures/", r.pictures+"pictures/"))},
		{Path: client.Path("sales", sale.ID.String(), "publish")},
	} {
		step.Method = http.MethodPost
		if _, err := r.api.Do(ctx, step); err != nil {
			return firstLot, err
		}
	}
	r.sales = append(r.sales, sale.ID)
	lots, err := r.list(ctx, client.Path("sales", sale.ID.String(), "lots"))
	if err != nil {
		return firstLot, err
	}
	return lots[0].ID, r.warmUp(ctx, lots)
}

func (r *Room) list(ctx context.Context, path string) ([]view.Auction, error) {
	page, err := client.Ask[struct {
		Items []view.Auction `json:"items"`
	}](ctx, r.api, client.Request{Path: path})
	return page.Items, err
}

func leaderOf(lot *view.Auction) string {
	if lot.LeaderID == nil {
		return ""
	}
	return *lot.LeaderID
}

func finished(lot view.Auction) bool {
	return lot.Status != domain.StatusLive && lot.Status != domain.StatusPaused && lot.Offer == nil
}
