package audit

import (
	"fmt"
	"slices"
	"strings"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// changesBill reports whether telling a record takes the charges before and after it.
func changesBill(r eventlog.Record) bool {
	switch r.Event.(type) {
	case *domain.OfferPaid, *domain.PaymentReversed, *domain.ResultCorrected, *domain.SaleCancelled:
		return true
	}
	return false
}

func (n narrator) tellBill(entry *Entry, before *domain.Auction, r eventlog.Record) string {
	after := *before
	after.Evolve(r.Event, r.Time)
	switch e := r.Event.(type) {
	case *domain.OfferPaid:
		text := n.concerns(entry, e.BidderID) + " paid " + n.bill(after.Charges())
		if before.Overdue() {
			text += ", after the time to pay had run out"
		}
		return text + "."
	case *domain.PaymentReversed:
		n.concerns(entry, e.BuyerID)
		text := fmt.Sprintf("%s payment of %s had been reported in error, and was taken back.", n.whose(e.BuyerID),
			n.money(before.Charges().Total+refundedOf(before)))
		if refundedOf(before) > 0 {
			text += " So no part of it is to be returned."
		}
		return text
	case *domain.ResultCorrected:
		return n.corrected(entry, e, &after) + n.refund(&after)
	}
	return "An operator cancelled the sale, so nobody buys the lot and nothing is due." + n.refund(&after)
}

// refundedOf returns how much of the standing payment corrections have left owing.
func refundedOf(a *domain.Auction) (sum domain.Money) {
	for _, refund := range a.Refunds {
		if refund.Payment == a.Settlement.Sequence {
			sum += refund.Amount
		}
	}
	return sum
}

// corrected tells a bidder nothing of another's offer, whose price may be that bidder's maximum.
func (n narrator) corrected(entry *Entry, e *domain.ResultCorrected, after *domain.Auction) string {
	text := "An operator corrected the result."
	if e.Asked.BuyerID == "" && e.Asked.Price == 0 {
		text = "An operator had the bids counted again, without some that were voided."
	}
	had := e.FromBuyerID != "" && n.seesAffairsOf(e.FromBuyerID)
	if had && e.BuyerID != e.FromBuyerID {
		text += fmt.Sprintf(" The lot no longer goes to %s at %s.", n.concerns(entry, e.FromBuyerID),
			n.money(e.FromPrice))
	}
	if e.BuyerID == "" || !n.seesAffairsOf(e.BuyerID) {
		return text
	}
	buyer, price := n.concerns(entry, e.BuyerID), n.priced(e.Price, after.ChargesFor(e.BuyerID, e.Price))
	switch {
	case !e.Changes():
		return fmt.Sprintf("%s The price for %s stays at %s.", text, buyer, price)
	case e.Offered:
		return fmt.Sprintf("%s The lot is offered to %s at %s. The offer can be declined without a strike.",
			text, buyer, price)
	}
	return fmt.Sprintf("%s The price for %s went from %s to %s.", text, buyer, n.money(e.FromPrice), price)
}

func (n narrator) refund(after *domain.Auction) string {
	refund := after.Correction.Refund
	if refund == nil || !n.seesAffairsOf(refund.BidderID) {
		return ""
	}
	return fmt.Sprintf(" That left %s of the payment to be returned to %s.",
		n.money(refund.Amount), n.name(refund.BidderID))
}

// bill gives a total, with its parts if it has more than one.
func (n narrator) bill(c domain.Charges) string {
	if c.Total == c.Hammer {
		return n.money(c.Total)
	}
	parts := []string{n.money(c.Hammer) + " for the lot"}
	if c.Premium > 0 {
		parts = append(parts, n.money(c.Premium)+" buyer's premium")
	}
	if c.Tax > 0 {
		parts = append(parts, n.money(c.Tax)+" tax")
	}
	return n.money(c.Total) + " (" + strings.Join(parts, ", ") + ")"
}

// priced gives a price, and what it comes to if that is more.
func (n narrator) priced(price domain.Money, c domain.Charges) string {
	text := n.money(price)
	if units := n.now.Terms.Units(); units > 1 {
		text += fmt.Sprintf(" for each of %d", units)
	}
	if c.Total != price {
		text += ", which comes to " + n.bill(c)
	}
	return text
}

// yourPrice is priced for the bidder of a statement, who need not be the lot's party.
func (d *dossier) yourPrice(price domain.Money) string {
	exempt := d.now.Ledger[d.you].TaxExempt || slices.Contains(d.now.TaxExempt, d.you)
	return d.priced(price, domain.ChargesOn(d.now.Terms.Hammer(price), d.now.Rates(), exempt))
}
