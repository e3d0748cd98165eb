package auditor

import (
	"github.com/google/uuid"

	"outcry/domain"
)

// payment is what follows the close.
type payment struct {
	status     domain.Status   // empty before the close
	winner     string          // at the close
	bound      domain.Purchase // who has to pay or has paid, or zero
	offer      domain.Offer    // the open one, or zero
	relistedAs uuid.UUID
	struck     string

	mayPassOn bool   // the winner's offer has ended, and nobody else has had one
	mayStrike string // the winner, right after their offer expired

	owedOffer  domain.Purchase // what the same decision must go on to offer
	owedPardon bool            // it must go on to remove the strike
}

func (a *Auditor) checkPayment(event domain.Event) {
	a.checkStrike(event)
	switch event.(type) {
	case *domain.OfferMade, *domain.BidVoided, *domain.StrikeRemoved:
	default:
		a.require(a.owedOffer.BuyerID == "", "a buyer was given no time to pay")
	}
	switch e := event.(type) {
	case *domain.AuctionClosed:
		a.checkOutcome(e)
	case *domain.OfferMade:
		a.checkOffer(e)
	case *domain.OfferExtended:
		a.require(a.offer.BidderID != "" && e.ExpiresAt > a.offer.ExpiresAt, "no open offer was given more time")
		a.offer.ExpiresAt = e.ExpiresAt
	case *domain.OfferExpired:
		a.require(e.ExpiresAt <= a.now, "an offer expired early")
		if a.endOffer(e.Offer); e.Kind == domain.OfferWinner {
			a.mayStrike = e.BidderID
		}
	case *domain.OfferDeclined:
		a.require(e.Kind != domain.OfferWinner, "the winner was let off")
		a.endOffer(e.Offer)
	case *domain.OfferCancelled:
		a.endOffer(e.Offer)
		a.bound = domain.Purchase{}
	case *domain.OfferPaid:
		a.checkPaid(e)
	case *domain.AuctionUnsold:
		a.checkUnsold(e)
	case *domain.ResultCorrected:
		a.checkCorrection(e)
	case *domain.SaleCancelled:
		a.checkCancellation(e)
	case *domain.PaymentReversed:
		a.checkReversal(e)
	case *domain.AuctionRelisted:
		a.checkRelisting(e)
	}
}

func (a *Auditor) checkStrike(event domain.Event) {
	switch e := event.(type) {
	case *domain.StrikeGiven:
		a.require(e.BidderID == a.mayStrike && a.struck == "", "only a winner who lapsed gets a strike, and only one")
		a.struck = e.BidderID
	case *domain.StrikeRemoved:
		a.require(a.struck != "" && e.BidderID == a.struck, "a strike was removed that nobody had")
		a.struck, a.owedPardon = "", false
	case *domain.BidVoided: // a correction's voids come first
	default:
		a.require(!a.owedPardon, "a strike outlasted the debt that it was for")
	}
	a.mayStrike = ""
}

// party returns the holder of the open offer, or else whoever is bound.
func (p *payment) party() (string, domain.Money) {
	switch {
	case p.offer.BidderID != "":
		return p.offer.BidderID, p.offer.Amount
	case p.relistedAs != uuid.Nil:
		return "", 0
	}
	return p.bound.BuyerID, p.bound.Price
}

// overdue reports whether a winner is still bound after their time to pay.
func (a *Auditor) overdue() bool {
	party, _ := a.party()
	return party != "" && a.offer.BidderID == "" && a.status != domain.StatusSettled && a.terms.Rules.PaymentWindow > 0
}

func (a *Auditor) checkOutcome(e *domain.AuctionClosed) {
	a.format.conclude(e)
	a.require(a.sells() == (e.Result == domain.ResultSold), "the result does not follow from the bids and the reserve")
	if a.status, a.winner = domain.StatusUnsold, e.WinnerID; !a.sells() {
		a.require(e.WinnerID == "" && e.Price == 0, "an unsold auction has a winner or a price")
		return
	}
	a.require(a.bidders[e.WinnerID] == a.top.bidder, "the winner is not the leader")
	a.requirePrice(e.Price, a.price)
	a.bindWinner(e.Price)
}

func (a *Auditor) sells() bool { return len(a.standing) > 0 && a.price >= a.terms.ReservePrice }

// bindWinner makes a price due from the winner, who keeps the time that they have or else is owed their window.
func (a *Auditor) bindWinner(price domain.Money) {
	a.status, a.mayPassOn = domain.StatusClosed, false
	a.bound = domain.Purchase{Kind: domain.OfferWinner, BuyerID: a.winner, Price: price}
	if a.offer.BidderID != "" {
		a.offer.Amount = price
	} else if a.terms.Rules.PaymentWindow > 0 {
		a.owedOffer = a.bound
	}
}

// release leaves the lot without a party.
func (p *payment) release(status domain.Status) {
	p.status, p.bound, p.offer, p.mayPassOn = status, domain.Purchase{}, domain.Offer{}, false
}

func (a *Auditor) checkPaid(e *domain.OfferPaid) {
	paid := domain.Purchase{Kind: e.Kind, BuyerID: e.BidderID, Price: e.Amount}
	inTime := paid == purchaseOf(a.offer) && e.ReceivedAt < a.offer.ExpiresAt
	stillDue := paid == a.bound && a.offer.BidderID == "" && a.relistedAs == uuid.Nil
	a.require(a.status != domain.StatusSettled, "it was paid for twice")
	a.require(e.BidderID != "" && (inTime || stillDue), "the payment matches no offer that was open, and nothing due")
	a.release(domain.StatusSettled)
	a.bound, a.owedPardon = paid, stillDue && a.struck == e.BidderID
}

func (a *Auditor) checkUnsold(e *domain.AuctionUnsold) {
	byOperator := e.Cause != domain.Cause{}
	waiting := a.status == domain.StatusClosed && a.offer.BidderID == "" && a.bound.BuyerID == ""
	a.require(waiting || a.overdue() && (byOperator || a.status == domain.StatusClosed),
		"it was marked unsold out of turn")
	bound := a.bound
	if a.release(domain.StatusUnsold); !byOperator && a.terms.Rules.SecondChance != domain.SecondChanceAutomatic {
		a.bound = bound // a late payment is still taken
	}
}
