package audit

import (
	"fmt"
	"slices"
	"strings"

	"outcry/domain"
)

// A Finding answers one of the usual disputes.
type Finding struct {
	Topic string  `json:"topic" enum:"outcome,correction,payment,voids,timing,price,margin,outage"`
	Code  Verdict `json:"code"`
	Text  string  `json:"text"`
}

// A Verdict is a finding's stable name.
type Verdict string

// The verdicts, by topic.
const (
	Won        Verdict = "WON"
	Lost       Verdict = "LOST"
	Leading    Verdict = "LEADING"
	NotLeading Verdict = "NOT_LEADING"
	Unsold     Verdict = "UNSOLD"
	Withdrawn  Verdict = "WITHDRAWN"

	InTime     Verdict = "IN_TIME"
	Late       Verdict = "LATE"
	HeldUp     Verdict = "HELD_UP"
	EndedEarly Verdict = "ENDED_EARLY"
	NoRecord   Verdict = "NO_RECORD"

	NotAgainstSelf Verdict = "NOT_AGAINST_SELF"

	Tie           Verdict = "TIE"
	LessThanAStep Verdict = "LESS_THAN_A_STEP"
	AStepOrMore   Verdict = "A_STEP_OR_MORE"

	OutageMadeUp    Verdict = "OUTAGE_MADE_UP"
	OutageNotMadeUp Verdict = "OUTAGE_NOT_MADE_UP"
	NoOutage        Verdict = "NO_OUTAGE"
)

func (d *dossier) findings(bids []StatementBid) []Finding {
	var findings []Finding
	add := func(topic string, find func(*dossier) (Verdict, string)) {
		if code, text := find(d); code != "" {
			findings = append(findings, Finding{topic, code, text})
		}
	}
	add("outcome", (*dossier).outcome)
	add("correction", (*dossier).correction)
	add("payment", (*dossier).payment)
	add("voids", func(d *dossier) (Verdict, string) { return d.voids(bids) })
	add("timing", func(d *dossier) (Verdict, string) { return d.timing(bids) })
	add("price", d.teller().price)
	add("margin", d.teller().margin)
	add("outage", (*dossier).outage)
	return findings
}

func (d *dossier) outcome() (Verdict, string) {
	a := d.now
	switch {
	case a.Status == domain.StatusWithdrawn:
		return Withdrawn, "The auction was withdrawn, and nobody won."
	case a.Outcome == nil:
		return d.teller().standing(d)
	case a.Outcome.Result == domain.ResultNoBids:
		return Unsold, "The auction closed with no bid standing." + d.purchase()
	case a.Outcome.Result == domain.ResultUnderReserve && (a.Lead.Price == 0 || a.Correction != nil):
		return Unsold, "The auction closed unsold, as no bid reached the reserve." + d.purchase()
	case a.Outcome.Result == domain.ResultUnderReserve:
		return Unsold, "The auction closed unsold at " + d.money(a.Lead.Price) + ", as the reserve was not met." +
			d.purchase()
	case a.Outcome.WinnerID == d.you:
		return Won, "You won at " + d.money(a.Outcome.Price) + "." + d.purchase()
	}
	return Lost, fmt.Sprintf("%s won at %s.%s", d.name(a.Outcome.WinnerID), d.money(a.Outcome.Price), d.purchase())
}

func (d *dossier) purchase() string {
	switch paid := d.now.Settlement; {
	case paid != nil && paid.BuyerID == d.you:
		return " You bought it for " + d.money(paid.Price) + "."
	case slices.Contains(d.now.Lapsed, d.you):
		return " Your offer to buy it expired unpaid."
	}
	return ""
}

// timing answers "I bid in time", for the first bid that the close refused, or else the last.
func (d *dossier) timing(bids []StatementBid) (Verdict, string) {
	if len(bids) == 0 {
		return NoRecord,
			"We have no record of a bid from you on this auction. That does not prove that you never tried: " +
				"a request that did not reach us, or that we could not read or authenticate, or turned away as too " +
				"busy, leaves no record."
	}
	bid := bids[len(bids)-1]
	if i := slices.IndexFunc(bids, func(bid StatementBid) bool { return bid.Timing != InTime }); i >= 0 {
		bid = bids[i]
	}
	arrival := fmt.Sprintf("Your bid #%d reached us at %s", bid.Sequence, d.when(bid.ReceivedAt))
	switch {
	case bid.Timing == Late:
		return Late, fmt.Sprintf("%s, %s late. The deadline then in force was %s.", arrival,
			span(bid.ReceivedAt.Sub(bid.EndsAt)), d.when(bid.EndsAt))
	case bid.Timing == EndedEarly && d.now.Status == domain.StatusWithdrawn:
		return EndedEarly, arrival + ", but the auction had been withdrawn."
	case bid.Timing == EndedEarly:
		return EndedEarly, arrival + ", but a purchase at the buy-now price had ended the auction first."
	case bid.Timing == HeldUp:
		return HeldUp, fmt.Sprintf("%s, %s before the deadline. It was received in time and held up by us for %s, "+
			"and bidding had ended when we took it up.%s",
			arrival, span(bid.EndsAt.Sub(bid.ReceivedAt)), span(bid.DecidedAt.Sub(bid.ReceivedAt)), d.clockRule())
	case bid.Void:
		return InTime, arrival + ", in time. It was voided later, and does not count."
	case bid.Accepted:
		return InTime, arrival + ", in time, and was accepted."
	}
	return InTime, fmt.Sprintf("%s. It was not late, and was refused for another reason: %s.", arrival,
		d.reason(bid.Code))
}

func (d *dossier) clockRule() string {
	if d.now.Terms.Rules.Clock == domain.ClockAuthority {
		return " Under this auction's rules, a bid counts from when we take it up."
	}
	return " Under this auction's rules, it should have counted."
}

// outage answers "the site was down".
func (d *dossier) outage() (Verdict, string) {
	var texts []string
	for _, r := range d.others {
		if e, ok := r.Event.(*domain.AuctionExtended); ok && e.Reason == domain.ReasonOutage {
			texts = append(texts, d.entry(nil, r).Text)
		}
	}
	if len(texts) > 0 {
		return OutageMadeUp, strings.Join(texts, " ")
	}
	for _, o := range slices.Backward(d.outages) {
		if o.End < d.now.StartsAt || o.Start > d.now.EndsAt {
			continue
		}
		why := "It did not move the deadline, which fell outside it and its grace period, or had been acted on " +
			"before the outage was reported."
		if d.now.Terms.Rules.OutageGrace == 0 {
			why = "This auction's rules give no time back for an outage."
		}
		return OutageNotMadeUp, fmt.Sprintf("We recorded an %s, the last while the auction ran. %s",
			d.narrator.outage(o), why)
	}
	return NoOutage, "We recorded no outage while the auction ran. A fault between you and us, or one under two " +
		"seconds, would not show here."
}
