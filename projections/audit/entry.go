package audit

import (
	"math/big"
	"strconv"
	"strings"
	"time"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/view"
)

// An Entry is one event in plain words, with the facts that its reader may see.
type Entry struct {
	Sequence int64            `json:"sequence"`
	Time     domain.Instant   `json:"time" doc:"When it was decided."`
	Type     domain.EventType `json:"type"`
	Text     string           `json:"text"`
	Move     Move             `json:"move,omitzero" enum:"opened,raised,took_lead,maximum_answered,tie,reserve_reached,bought_now,voided" doc:"What set the price."`

	Bidder         string         `json:"bidder,omitzero" example:"Bidder 3" doc:"Left out for a bidder with no accepted bid."`
	BidderID       string         `json:"bidder_id,omitzero"`
	IdempotencyKey string         `json:"idempotency_key,omitzero"`
	Amount         domain.Money   `json:"amount,omitzero" doc:"Left out while it is secret from the reader."`
	MaxAmount      domain.Money   `json:"max_amount,omitzero" doc:"Left out while it is secret from the reader."`
	Code           domain.Code    `json:"code,omitzero" doc:"Of a refused bid."`
	Void           bool           `json:"void,omitzero" doc:"The bid was voided later."`
	ReceivedAt     domain.Instant `json:"received_at,omitzero"`

	Price  domain.Money   `json:"price,omitzero" doc:"Right after the event. Left out once a later void has taken it back."`
	EndsAt domain.Instant `json:"ends_at,omitzero" doc:"The deadline right after the event."`
	Cause  domain.Cause   `json:"cause,omitzero" doc:"Who asked for it and why. Not in a statement."`
}

// A narrator tells an auction's events to staff, or to one bidder.
type narrator struct {
	now     *domain.State
	you     string // the bidder whom a statement addresses; empty for a timeline
	secrets bool   // the reader may see secrets: in a statement, only that bidder's
	prices  domain.PastPrices
	zone    *time.Location

	endedEarly int64 // in a statement, the sequence of a withdrawal or a buy-now
}

// entry tells a record, given the auction before it. Only an accepted bid and a change to a bill need that,
// and a bid is told with less detail without it.
func (n narrator) entry(before *domain.Auction, r eventlog.Record) Entry {
	entry := Entry{Sequence: r.Sequence, Time: r.Time, Type: r.Event.Type()}
	if n.you == "" {
		entry.Cause = domain.CauseOf(r.Event)
	}
	switch e := r.Event.(type) {
	case *domain.BidPlaced:
		n.addBid(&entry, e, &e.Attempt)
		entry.Void = n.now.IsVoid(r.Sequence)
		entry.Text = n.teller().placed(n, &entry, before, e)
	case *domain.BidRejected:
		n.addBid(&entry, e, &e.Attempt)
		entry.Code = e.Code
		entry.Text = n.bid(&entry, &e.Attempt) + ", which was refused: " + n.refusal(r.Sequence, e) + "."
	default:
		if changesBill(r) {
			entry.Text = n.tellBill(&entry, before, r)
		} else {
			entry.Text = n.tell(&entry, r.Event)
		}
	}
	entry.Text = strings.ToUpper(entry.Text[:1]) + entry.Text[1:]
	return entry
}

func (n narrator) addBid(entry *Entry, event domain.Event, bid *domain.Attempt) {
	n.concerns(entry, bid.BidderID)
	takenBack := n.prices.TakenBack(entry.Sequence, bid.Price)
	if entry.ReceivedAt, entry.EndsAt = bid.ReceivedAt, bid.EndsAt; !takenBack {
		entry.Price = bid.Price
	}
	if n.you != "" && n.you != bid.BidderID {
		return
	}
	shown := bid.Bid
	if !n.secrets {
		shown = n.now.Disclosed(event, takenBack)
	}
	entry.IdempotencyKey, entry.Amount, entry.MaxAmount = shown.IdempotencyKey, shown.Amount, shown.MaxAmount
}

// concerns marks an entry as being about a bidder, and returns what to call them.
func (n narrator) concerns(entry *Entry, bidderID string) string {
	entry.Bidder = view.Alias(n.now.Ledger[bidderID].Alias)
	if n.you == "" || n.you == bidderID {
		entry.BidderID = bidderID
	}
	return n.name(bidderID)
}

func (n narrator) name(bidderID string) string {
	switch alias := n.now.Ledger[bidderID].Alias; {
	case bidderID == n.you:
		return "you"
	case alias == 0:
		return "a bidder"
	default:
		return view.Alias(alias)
	}
}

func (n narrator) whose(bidderID string) string {
	if bidderID == n.you {
		return "your"
	}
	return n.name(bidderID) + "'s"
}

func (n narrator) money(minor domain.Money) string {
	code := n.now.Terms.Currency
	return domain.MajorUnits(big.NewInt(int64(minor)), code) + " " + code
}

func count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return strconv.Itoa(n) + " " + thing
}
