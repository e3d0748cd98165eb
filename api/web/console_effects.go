package web

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/view"
	"outcry/projections/audit"
	"outcry/projections/results"
)

// The methods here give the templates of effects what they say. A read that fails ends the review.

// dryRun asks the control's route what the request under review would do.
func dryRun[Reply any](u *use) (reply Reply) {
	members, query := map[string]jsontext.Value{}, params{}
	maps.Copy(members, decoded[map[string]jsontext.Value](u.body))
	delete(members, "preview")
	members["reason"] = jsontext.Value(`"a preview"`) // The real one may not have been typed yet.
	if u.Takes("dry_run") {
		members["dry_run"] = jsontext.Value("true")
	} else {
		query["dry_run"] = "true"
	}
	body, err := json.Marshal(members)
	if u.failure = cmp.Or(u.failure, err); u.failure == nil {
		reply, u.failure = call[Reply](u.visit, u.route.Method, u.path(), query, bytes.NewReader(body))
	}
	return reply
}

func (u *use) Publication() wire.Publication   { return dryRun[wire.Publication](u) }
func (u *use) VoidedBid() wire.VoidedAuction   { return dryRun[wire.VoidedAuction](u) }
func (u *use) VoidedBidder() wire.VoidedBidder { return dryRun[wire.VoidedBidder](u) }
func (u *use) Corrected() wire.Corrected       { return dryRun[wire.Corrected](u) }

// SalesTakingLots are those in the lot's currency that have yet to end.
func (u *use) SalesTakingLots() []view.Sale {
	return slices.DeleteFunc(getAll[view.Sale](u.visit, "/v1/sales", nil), func(s view.Sale) bool {
		return s.Currency != u.Lot.Currency || s.State == "ended" || s.State == "withdrawn"
	})
}

// VoidedEntries are the bids that a void takes back, as the timeline words them.
func (u *use) VoidedEntries(void wire.VoidSummary) []audit.Entry {
	path := client.Path("auctions", u.Lot.ID.String(), "timeline")
	entries := getAll[audit.Entry](u.visit, path, params{"bidder_id": void.BidderID})
	return slices.DeleteFunc(entries, func(e audit.Entry) bool {
		return !slices.Contains(void.BidSequences, e.Sequence)
	})
}

// Record is the bidder's.
func (u *use) Record() wire.BidderRecord {
	return get[wire.BidderRecord](u.visit, client.Path("bidders", u.Bidder()), nil)
}

// HasBid reports whether the bidder has ever tried to bid. If not, their id may be mistyped.
func (u *use) HasBid() bool {
	return len(get[lots](u.visit, client.Path("bidders", u.Bidder(), "auctions"), params{"limit": "1"}).Items) > 0
}

// Approval is the bidder's in the sale, or nil.
func (u *use) Approval() *wire.Approval {
	if u.Bidder() == "" {
		return nil
	}
	path := client.Path("sales", u.Sale.ID.String(), "approvals")
	for _, approval := range get[wire.Page[wire.Approval]](u.visit, path, params{"bidder_id": u.Bidder()}).Items {
		return &approval
	}
	return nil
}

// NewClose is where the request puts the lot's close, or 0.
func (u *use) NewClose() domain.Instant {
	asked := decoded[wire.RescheduleRequest](u.body)
	if asked.By == 0 {
		return asked.EndsAt
	}
	return u.Lot.EndsAt.Add(asked.By.Duration())
}

// AskedOffer is the offer that the request makes.
func (u *use) AskedOffer() wire.OfferRequest { return decoded[wire.OfferRequest](u.body) }

// Invoice is the bidder's in the sale.
func (u *use) Invoice() results.Invoice {
	return get[results.Invoice](u.visit, client.Path("sales", u.Sale.ID.String(), "invoices", u.Bidder()), nil)
}

// A briefLot is as much of a lot as a control on a whole sale needs, which may have 50,000.
type briefLot struct {
	ID       string         `json:"id"`
	Number   string         `json:"lot_number"`
	Status   domain.Status  `json:"status"`
	BidCount int64          `json:"bid_count"`
	PausedAt domain.Instant `json:"paused_at"`
}

func (u *use) saleLots() []briefLot {
	return getAll[briefLot](u.visit, client.Path("sales", u.Sale.ID.String(), "lots"), nil)
}

// OpenLots counts the sale's open lots, and those of them that have bids.
func (u *use) OpenLots() (count struct{ All, WithBids int }) {
	for _, l := range u.saleLots() {
		if l.Status.Open() {
			count.All++
			count.WithBids += int(min(l.BidCount, 1))
		}
	}
	return count
}

// A pause is the lots that one command stopped.
type pause struct {
	At      domain.Instant
	Numbers []string
	Cause   domain.Cause

	firstLot string
}

// mostExplained bounds the timelines that are read for the reasons of a sale's pauses.
const mostExplained = 30

// Pauses are those of the sale's lots, the largest first.
func (u *use) Pauses() []*pause {
	byTime := map[domain.Instant]*pause{}
	for _, l := range u.saleLots() {
		if l.Status == domain.StatusPaused {
			p := cmp.Or(byTime[l.PausedAt], &pause{At: l.PausedAt, firstLot: l.ID})
			p.Numbers, byTime[l.PausedAt] = append(p.Numbers, l.Number), p
		}
	}
	pauses := slices.SortedFunc(maps.Values(byTime), func(a, b *pause) int {
		return cmp.Or(cmp.Compare(len(b.Numbers), len(a.Numbers)), cmp.Compare(a.At, b.At))
	})
	for _, p := range pauses[:min(len(pauses), mostExplained)] {
		p.Cause = u.PausedBy(p.firstLot, p.At)
	}
	return pauses
}

// Lots names the pause's lots, or counts them if they are many.
func (p *pause) Lots() string {
	const mostNamed = 8
	switch n := len(p.Numbers); {
	case n == 1:
		return "Lot " + p.Numbers[0]
	case n <= mostNamed:
		return "Lots " + strings.Join(p.Numbers, ", ")
	default:
		return fmt.Sprintf("%d lots, from lot %s", n, p.Numbers[0])
	}
}

// PausedBy says who paused an auction at a time, and why.
func (v *visit) PausedBy(auction string, at domain.Instant) domain.Cause {
	path := client.Path("auctions", auction, "timeline")
	for _, entry := range get[wire.Page[audit.Entry]](v, path, params{"from": at.String()}).Items {
		if entry.Type == "AuctionPaused" {
			return entry.Cause
		}
	}
	return domain.Cause{}
}
