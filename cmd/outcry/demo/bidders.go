package demo

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/platform/clock"
	"outcry/internal/view"
)

const (
	// Tick is how often the bidders look at the lots.
	Tick = time.Second

	sniper       = "sly-fox" // who never pays
	snipeAt      = 7 * time.Second
	thinkingTime = 3 * time.Second
	lotsToAnswer = 0.12 // the chance in each tick that a lot gets a bid
)

var regulars = []string{"night-owl", "magpie", "old-badger", "heron", "red-kite"}

// A rivalry is what the room remembers of the guest's bidding on one lot. They are outbid once and sniped once, and
// are then left to win.
type rivalry struct {
	leadingSince domain.Instant
	outbid       bool
}

// Run lets the bidders act until the context ends.
func (r *Room) Run(ctx context.Context) error {
	for clock.Sleep(ctx, Tick) {
		if err := r.Step(ctx); err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}

// Step lets the bidders act once, and opens the next sale when no lot is left to bid on.
func (r *Room) Step(ctx context.Context) error {
	theirs, err := r.list(ctx, "bidders", Guest, "auctions")
	if err != nil {
		return err
	}
	var unfinished []uuid.UUID
	open := false
	for _, sale := range r.sales {
		lots, err := r.list(ctx, "sales", sale.String(), "lots")
		if err != nil {
			return err
		}
		for _, lot := range slices.DeleteFunc(lots, finished) {
			unfinished, open = append(unfinished, sale), open || lot.Status.Open()
			guestBid := slices.ContainsFunc(theirs, func(a view.Auction) bool { return a.ID == lot.ID })
			if err := r.act(ctx, &lot, guestBid); err != nil {
				return err
			}
		}
	}
	if r.sales = slices.Compact(unfinished); !open {
		_, err = r.OpenSale(ctx)
	}
	return err
}

func (r *Room) act(ctx context.Context, lot *view.Auction, guestBid bool) error {
	switch {
	case lot.Offer != nil:
		return r.maybePay(ctx, lot)
	case lot.Status != domain.StatusLive || lot.Extensions > 0:
		return nil
	case lot.EndsAt.Sub(lot.ServerTime) <= snipeAt:
		late := sniper
		if lot.LotNumber != "1" && r.random.IntN(4) > 0 {
			late = r.challenger(lot)
		}
		return r.bid(ctx, lot, wire.BidRequest{BidderID: late, Amount: lot.MinNextBid})
	case leaderOf(lot) == Guest:
		return r.answerGuest(ctx, lot)
	case guestBid || r.random.Float64() > lotsToAnswer || lot.EndsAt.Sub(lot.ServerTime) <= 3*snipeAt:
		return nil
	}
	return r.bidAsRegular(ctx, lot)
}

func (r *Room) answerGuest(ctx context.Context, lot *view.Auction) error {
	rival := r.rivals[lot.ID]
	if rival == nil {
		rival = &rivalry{leadingSince: lot.ServerTime}
		r.rivals[lot.ID] = rival
	}
	if rival.outbid || lot.ServerTime.Sub(rival.leadingSince) < thinkingTime || !affordable(lot) {
		return nil
	}
	challenger := r.challenger(lot)
	err := r.bid(ctx, lot, wire.BidRequest{BidderID: challenger, Amount: lot.MinNextBid})
	rival.outbid = leaderOf(lot) == challenger // The guest's maximum may have held.
	return err
}

func (r *Room) bidAsRegular(ctx context.Context, lot *view.Auction) error {
	switch {
	case !affordable(lot):
		return nil
	case lot.Price != nil && r.random.IntN(3) == 0:
		twoStepsUp := 2*lot.MinNextBid - *lot.Price
		return r.bid(ctx, lot, wire.BidRequest{BidderID: r.challenger(lot), MaxAmount: &twoStepsUp})
	}
	return r.bid(ctx, lot, wire.BidRequest{BidderID: r.challenger(lot), Amount: lot.MinNextBid})
}

func (r *Room) warmUp(ctx context.Context, lots []view.Auction) error {
	for _, lot := range lots {
		for range 3 + r.random.IntN(5) {
			if err := r.bidAsRegular(ctx, &lot); err != nil {
				return err
			}
		}
	}
	return nil
}

func affordable(lot *view.Auction) bool {
	return lot.HighEstimate != nil && lot.MinNextBid <= *lot.HighEstimate*3/2
}

func (r *Room) challenger(lot *view.Auction) string {
	others := slices.DeleteFunc(slices.Clone(regulars), func(id string) bool { return id == leaderOf(lot) })
	return others[r.random.IntN(len(others))]
}

// bid brings the lot up to date with its decision.
func (r *Room) bid(ctx context.Context, lot *view.Auction, b wire.BidRequest) error {
	request := client.Post(b, "auctions", lot.ID.String(), "bids")
	request.IdempotencyKey = uuid.NewString()
	decision, err := client.Ask[view.Decision](ctx, r.api, request)
	if err != nil {
		return unlessRefused(err)
	}
	if lot.Price, lot.MinNextBid = decision.Price, decision.MinNextBid; decision.Leading {
		lot.LeaderID = &b.BidderID
	}
	return nil
}

func (r *Room) maybePay(ctx context.Context, lot *view.Auction) error {
	if !slices.Contains(regulars, lot.Offer.BidderID) || r.random.IntN(5) > 0 {
		return nil
	}
	payment := wire.PaymentRequest{BidderID: lot.Offer.BidderID}
	_, err := r.api.Do(ctx, client.Post(payment, "auctions", lot.ID.String(), "offer", "pay"))
	return unlessRefused(err)
}

// unlessRefused drops what a bidder lives with: the guest was quicker, an operator stepped in, or the server is busy.
func unlessRefused(err error) error {
	problem, ok := errors.AsType[*client.Problem](err)
	if ok && (problem.Status == http.StatusConflict || problem.Status == http.StatusServiceUnavailable) {
		return nil
	}
	return err
}
