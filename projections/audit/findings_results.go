package audit

import (
	"slices"

	"outcry/domain"
)

// The verdicts on void bids, on corrections and on payment.
const (
	PriceWithoutVoids Verdict = "PRICE_WITHOUT_VOIDS"
	OwnAmountStands   Verdict = "OWN_AMOUNT_STANDS"
	NoWinWithoutVoids Verdict = "NO_WIN_WITHOUT_VOIDS"

	Corrected Verdict = "CORRECTED"
	Cancelled Verdict = "CANCELLED"

	Due      Verdict = "DUE"
	Offered  Verdict = "OFFERED"
	Paid     Verdict = "PAID"
	OwedBack Verdict = "OWED_BACK"
)

// voids answers "a shill drove my price up". It tells only of the lead that the voids left, which is public, and of
// the bidder's own amounts as far as the statement lists them.
func (d *dossier) voids(bids []StatementBid) (Verdict, string) {
	var voided []int64
	for _, r := range d.others {
		if e, ok := r.Event.(*domain.BidVoided); ok && e.BidderID != d.you {
			voided = append(voided, e.BidSequences...)
		}
	}
	lead, open := d.now.Lead, d.now.Status.Open()
	if len(voided) == 0 || d.now.Ledger[d.you].Ceiling == 0 || lead.BidderID == "" || !open && d.now.Outcome == nil {
		return "", ""
	}
	text, pay := "We voided "+count(len(voided), "bid")+" by others. Without the void bids, ", "would have paid "
	if open {
		pay = "lead, and would pay "
	}
	switch {
	case lead.BidderID != d.you:
		return NoWinWithoutVoids, text + d.name(lead.BidderID) + " is still ahead of you."
	case d.now.Reserve() == domain.ReserveUnmet:
		return NoWinWithoutVoids, text + "yours is the highest, but the price is under the reserve."
	}
	text += "you " + pay + d.yourPrice(lead.Price) + "."
	first := slices.Min(voided)
	if !d.now.BidsOpened() && slices.ContainsFunc(bids, func(bid StatementBid) bool {
		return bid.Accepted && !bid.Void && bid.Amount == lead.Price && bid.Sequence > first
	}) {
		return OwnAmountStands, text + " Bids that drove yours up were voided, but you named that price as an " +
			"amount, which stands as it was bid. Only the price under a maximum comes back down."
	}
	return PriceWithoutVoids, text
}

// correction tells of the latest change to the result that bears on the bidder, or else of the latest of all.
func (d *dossier) correction() (Verdict, string) {
	if d.now.Status == domain.StatusCancelled {
		return Cancelled, "The sale was cancelled after the close. Nobody buys the lot, and nobody has a strike for it."
	}
	var latest Entry
	for _, entry := range d.events {
		if entry.Type == "ResultCorrected" && (entry.BidderID == d.you || latest.BidderID == "") {
			latest = entry
		}
	}
	if latest.Text == "" {
		return "", ""
	}
	return Corrected, latest.Text
}

// payment says where the money stands now.
func (d *dossier) payment() (Verdict, string) {
	party, price := d.now.Party()
	var verdict Verdict
	var text string
	switch bill := d.bill(d.now.Charges()); {
	case party != d.you:
	case d.now.Settlement != nil:
		verdict, text = Paid, "Your bill of "+bill+" is paid."
	case d.now.DueFrom(d.you):
		verdict, text = Due, "You owe "+bill+"."
	default:
		verdict, text = Offered, "You may buy the lot at "+d.yourPrice(price)+". You are not bound to."
	}
	if back := d.now.OwedBack(d.you); back > 0 {
		if text != "" {
			text += " "
		}
		return OwedBack, text + "Of what you paid, " + d.money(back) + " is owed back to you in all."
	}
	return verdict, text
}
