package audit

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/view"
)

// tell words an event other than a bid.
func (n narrator) tell(entry *Entry, event domain.Event) string {
	switch e := event.(type) {
	case *domain.AuctionCreated:
		if entry.EndsAt = e.EndsAt; e.EndsAt == 0 {
			return "The lot was created as a draft."
		}
		return fmt.Sprintf("The auction was created, to run from %s to %s.", n.when(e.StartsAt), n.when(e.EndsAt))
	case *domain.AuctionAmended:
		return "The auction was amended: " + strings.ReplaceAll(strings.Join(e.Changed, ", "), "_", " ") + "."
	case *domain.ReserveLowered:
		if n.secrets && n.you == "" {
			return "The reserve was lowered to " + n.money(e.ReservePrice) + "."
		}
	case *domain.RatesInherited:
		if n.you != "" { // a bidder has no business with the commission
			return "The sale's charges were changed. Nothing that a buyer pays went up."
		}
	case *domain.TaxExempted:
		return "No tax is charged to " + n.concerns(entry, e.BidderID) + " from here on."
	case *domain.AuctionRelisted:
		return n.relisted(e)
	case *domain.BidVoided:
		return n.voided(entry, e)
	case *domain.AuctionExtended:
		entry.EndsAt = e.EndsAt
		return fmt.Sprintf("%s moved the deadline by %s, to %s.", n.extender(e), span(e.EndsAt.Sub(e.From)),
			n.when(e.EndsAt))
	case *domain.AuctionClosed:
		return n.closed(entry, e)
	case *domain.OfferMade:
		return fmt.Sprintf("The lot was offered to %s %s, for %s until %s.",
			n.concerns(entry, e.BidderID), offerKinds[e.Kind], n.money(e.Amount), n.when(e.ExpiresAt))
	case *domain.OfferExtended:
		if e.Outage.ID != 0 {
			return fmt.Sprintf("An %s moved the open offer's expiry to %s.", n.outage(e.Outage), n.when(e.ExpiresAt))
		}
		return "An operator moved the open offer's expiry to " + n.when(e.ExpiresAt) + "."
	}
	return n.meaning(entry, event)
}

// meaning fills an event's values into the sentence that the registry has for it.
func (n narrator) meaning(entry *Entry, event domain.Event) string {
	text, of := event.Type().Kind().Meaning, reflect.ValueOf(event).Elem()
	var words []string
	for _, field := range view.FieldsOf(of.Type()) {
		slot := "{" + field.Member + "}"
		if field.Visibility != domain.ToKeys || !strings.Contains(text, slot) {
			continue
		}
		value := of.FieldByIndex(field.Index)
		word := fmt.Sprint(value)
		switch {
		case field.Member == "bidder_id":
			word = n.concerns(entry, word)
		case field.Type == reflect.TypeFor[domain.Money]():
			word = n.money(domain.Money(value.Int()))
		case field.Type == reflect.TypeFor[domain.Instant]():
			if word = n.when(domain.Instant(value.Int())); field.Member == "ends_at" {
				entry.EndsAt = domain.Instant(value.Int())
			}
		}
		words = append(words, slot, word)
	}
	return strings.NewReplacer(words...).Replace(text)
}

// relisted names the new auction to staff alone, as it may be a lot of a sale that is not yet published.
func (n narrator) relisted(e *domain.AuctionRelisted) string {
	switch {
	case e.As == uuid.Nil:
		return "The item was not listed again after all."
	case n.you != "":
		return "The item was listed again."
	}
	return "The item was listed again, as auction " + e.As.String() + "."
}

func (n narrator) extender(e *domain.AuctionExtended) string {
	switch e.Reason {
	case domain.ReasonOutage:
		return "An " + n.outage(e.Outage)
	case domain.ReasonLinkedLot:
		return "A late bid on a linked lot"
	default:
		return "A late change in the bidding"
	}
}

func (n narrator) outage(o domain.Outage) string {
	return fmt.Sprintf("outage from %s to %s", n.when(o.Start), n.when(o.End))
}

func (n narrator) voided(entry *Entry, e *domain.BidVoided) string {
	n.concerns(entry, e.BidderID)
	entry.Move = MoveVoided
	bids := n.whose(e.BidderID) + " " + count(len(e.BidSequences), "bid")
	if len(e.BidSequences) == 1 {
		bids = fmt.Sprintf("%s bid #%d", n.whose(e.BidderID), e.BidSequences[0])
	}
	text := "An operator voided " + bids
	switch {
	case e.OverLimit && n.seesAffairsOf(e.BidderID):
		text = "That voided " + bids + " too, as standing again would have gone over " +
			n.whose(e.BidderID) + " spending limit"
	case e.OverLimit:
		text = "That voided " + bids + " too"
	}
	text += n.teller().afterVoid(n, entry, e)
	for _, lowering := range e.Lowered {
		text += n.lowered(lowering)
	}
	return text + "."
}

// seesAffairsOf reports whether the reader may hear of a bidder's limit, offer or bill. A rival may not.
func (n narrator) seesAffairsOf(bidderID string) bool { return n.you == "" || n.you == bidderID }

func (n narrator) lowered(l domain.Lowering) string {
	if !n.seesAffairsOf(l.BidderID) {
		return ""
	}
	whose := n.whose(l.BidderID)
	text := fmt.Sprintf(". To stay within %s spending limit, %s maximum was lowered", whose, whose)
	if n.secrets {
		text += " to " + n.money(l.Remaining.Ceiling)
	}
	return text
}

func (n narrator) closed(entry *Entry, e *domain.AuctionClosed) string {
	entry.Price, entry.EndsAt = e.Price, e.EndsAt
	switch e.Result {
	case domain.ResultNoBids:
		return "The auction closed with no bids."
	case domain.ResultUnderReserve:
		return "The auction closed unsold: the reserve was not met."
	default:
		return fmt.Sprintf("The auction closed, and %s won at %s.", n.concerns(entry, e.WinnerID), n.money(e.Price))
	}
}

var offerKinds = map[domain.OfferKind]string{
	domain.OfferWinner:     "as the winner",
	domain.OfferRunnerUp:   "as the runner-up",
	domain.OfferAfterSale:  "after it went unsold",
	domain.OfferCorrection: "after a correction",
}
