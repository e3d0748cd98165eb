package audit

import (
	"fmt"

	"outcry/domain"
)

// A Move says what set the price at an event.
type Move string

// The moves.
const (
	MoveOpened          Move = "opened"
	MoveRaised          Move = "raised" // the leader's own maximum, which moves nothing
	MoveTookLead        Move = "took_lead"
	MoveMaximumAnswered Move = "maximum_answered"
	MoveTie             Move = "tie"
	MoveReserveReached  Move = "reserve_reached"
	MoveBoughtNow       Move = "bought_now"
	MoveVoided          Move = "voided"
)

func moveOf(before *domain.Auction, e *domain.BidPlaced) Move {
	switch {
	case e.BuyNow:
		return MoveBoughtNow
	case !e.Leading && e.Price == e.Ceiling():
		return MoveTie
	case before != nil && before.Reserve() == domain.ReserveUnmet && e.Price == before.Terms.ReservePrice:
		return MoveReserveReached
	case !e.Leading:
		return MoveMaximumAnswered
	case before == nil:
		return ""
	case before.Lead.BidderID == "":
		return MoveOpened
	case before.Lead.BidderID == e.BidderID:
		return MoveRaised
	}
	return MoveTookLead
}

type timedTeller struct{}

func (timedTeller) placed(n narrator, entry *Entry, before *domain.Auction, e *domain.BidPlaced) string {
	if n.prices.TakenBack(entry.Sequence, e.Price) { // whether it led says as much as its price
		return n.bid(entry, &e.Attempt) + "; a later void set the price afresh."
	}
	entry.Move = moveOf(before, e)
	bid, price, leaders := n.bid(entry, &e.Attempt), n.money(e.Price), "another bidder's"
	if before != nil {
		leaders = n.whose(before.Lead.BidderID)
	}
	switch entry.Move {
	case MoveOpened:
		return fmt.Sprintf("%s and opened the bidding at %s.", bid, price)
	case MoveRaised:
		return fmt.Sprintf("%s while already leading, so the price stayed at %s.", bid, price)
	case MoveTookLead:
		return fmt.Sprintf("%s and took the lead from %s at %s.", bid, n.name(before.Lead.BidderID), price)
	case MoveMaximumAnswered:
		return fmt.Sprintf("%s; %s earlier maximum answered at %s.", bid, leaders, price)
	case MoveTie:
		return fmt.Sprintf("%s, the same as %s maximum; tie: the earlier bid stands at %s.", bid, leaders, price)
	case MoveReserveReached:
		if !e.Leading {
			return fmt.Sprintf("%s; %s earlier maximum answered; reserve reached at %s.", bid, leaders, price)
		}
		return fmt.Sprintf("%s and led; reserve reached at %s.", bid, price)
	case MoveBoughtNow:
		return fmt.Sprintf("%s and took the buy-now price of %s.", bid, price)
	default:
		return fmt.Sprintf("%s and led at %s.", bid, price)
	}
}

func (timedTeller) afterVoid(n narrator, entry *Entry, e *domain.BidVoided) string {
	if n.prices.TakenBack(entry.Sequence, e.Lead.Price) {
		return ""
	}
	if entry.Price = e.Lead.Price; e.Lead.BidderID == "" {
		return ", which left no bid standing"
	}
	return fmt.Sprintf("; on the remaining bids, %s led at %s", n.name(e.Lead.BidderID), n.money(e.Lead.Price))
}

func (timedTeller) standing(d *dossier) (Verdict, string) {
	lead := d.now.Lead
	switch lead.BidderID {
	case "":
		return NotLeading, "The auction is still open, and no bid stands."
	case d.you:
		return Leading, "The auction is still open, and you lead at " + d.money(lead.Price) + "."
	}
	return NotLeading,
		fmt.Sprintf("The auction is still open, and %s leads at %s.", d.name(lead.BidderID), d.money(lead.Price))
}

// price answers "I was bidding against myself".
func (timedTeller) price(d *dossier) (Verdict, string) {
	if len(d.traced) == 0 {
		return "", ""
	}
	var answers, raises, reserves int
	for _, entry := range d.traced {
		switch own := entry.BidderID == d.you; {
		case entry.Move == MoveRaised:
			raises++
		case own && entry.Move == MoveReserveReached && entry.Price <= d.now.Ledger[d.you].Ceiling:
			reserves++
		case !own && (entry.Move == MoveMaximumAnswered || entry.Move == MoveTie):
			answers++
		}
	}
	text := "You never bid against yourself: while you lead, only another bidder's bid or the reserve lifts the price."
	if answers > 0 {
		text += " Your maximum answered " + count(answers, "bid") + " from others."
	}
	if raises > 0 {
		text += " You raised your own maximum " + count(raises, "time") + ", which left the price as it was."
	}
	if reserves > 0 {
		text += " Your bid reached the reserve, which lifts the price to it at once."
	}
	if d.tracedFrom != 0 {
		text += fmt.Sprintf(" The history is long, so this counts only the bidding from #%d on, for up to %d events "+
			"past your last accepted bid.", d.tracedFrom, tracedEvents)
	}
	return NotAgainstSelf, text
}

// margin answers "I lost by less than a step". A ceiling that the price has met is no secret.
func (timedTeller) margin(d *dossier) (Verdict, string) {
	lead, ceiling := d.now.Lead, d.now.Ledger[d.you].Ceiling
	if ceiling == 0 || lead.BidderID == d.you || ceiling > lead.Price || d.endedEarly != 0 {
		return "", ""
	}
	step := d.now.Terms.Rules.Increments.Step(ceiling)
	gap := fmt.Sprintf("The price, %s, is %s above your highest bid of %s", d.money(lead.Price),
		d.money(lead.Price-ceiling), d.money(ceiling))
	switch {
	case lead.Price == ceiling:
		return Tie, fmt.Sprintf("You and %s both went to %s. In a tie the earlier bid stands, and theirs came first.",
			d.name(lead.BidderID), d.money(ceiling))
	case lead.Price < ceiling+step:
		return LessThanAStep, gap + ", which is less than the step of " + d.money(step) + ". " +
			"The step is counted from the price on show when a bid is placed, not from a hidden maximum. " +
			"The higher of two maximums leads, by however little, and the price never passes it."
	}
	return AStepOrMore, gap + "."
}
