package sales_test

import (
	"math/big"

	"outcry/domain"
)

// A book is what is owed for one lot. It is kept from the lot's events by the written rules, in big integers, and calls
// no function of the product.
type book struct {
	terms     domain.Terms
	saleRates domain.Rates
	exempt    map[string]bool

	buyer, offeredTo string
	price            domain.Money // of either
	late, cancelled  bool
	paid             *figures

	refunds, ofThisPayment map[string]int64
	everRefunded           map[string]int64 // a reversal takes back a refund, but not the notice of it
}

type figures struct{ hammer, premium, tax, total int64 }

func (f figures) plus(g figures) figures {
	return figures{f.hammer + g.hammer, f.premium + g.premium, f.tax + g.tax, f.total + g.total}
}

func times(a, b int64) *big.Int { return new(big.Int).Mul(big.NewInt(a), big.NewInt(b)) }

func halfUp(tenThousandths *big.Int) int64 {
	return tenThousandths.Add(tenThousandths, big.NewInt(5000)).Div(tenThousandths, big.NewInt(10_000)).Int64()
}

func byTiers(own, sales []domain.Tier, hammer int64) int64 {
	if len(own) == 0 {
		own = sales
	}
	sum := new(big.Int)
	for i, tier := range own {
		top := hammer
		if i+1 < len(own) {
			top = min(top, int64(own[i+1].From))
		}
		sum.Add(sum, times(max(0, top-int64(tier.From)), tier.BasisPoints))
	}
	return halfUp(sum)
}

// charges are those of the buyer or, without one, of the holder of the offer.
func (b *book) charges() figures {
	if b.paid != nil {
		return *b.paid
	}
	f := figures{hammer: times(int64(b.price), max(1, b.terms.Quantity)).Int64()}
	f.premium = byTiers(b.terms.Premium, b.saleRates.Premium, f.hammer)
	tax := b.terms.Tax
	if tax == nil {
		tax = b.saleRates.Tax
	}
	if tax != nil && !b.exempt[b.buyer+b.offeredTo] {
		onHammer := times(f.hammer, tax.HammerBasisPoints)
		f.tax = halfUp(onHammer.Add(onHammer, times(f.premium, tax.PremiumBasisPoints)))
	}
	f.total = f.hammer + f.premium + f.tax
	return f
}

func (b *book) commission() int64 {
	return byTiers(b.terms.Commission, b.saleRates.Commission, b.charges().hammer)
}

func (b *book) enter(event domain.Event) {
	exempt := func(bidder string, is bool) { b.exempt[bidder] = b.exempt[bidder] || is }
	switch e := event.(type) {
	case *domain.AuctionCreated:
		*b = book{
			terms: e.Terms, saleRates: e.SaleRates, exempt: map[string]bool{},
			refunds: map[string]int64{}, ofThisPayment: map[string]int64{}, everRefunded: map[string]int64{},
		}
	case *domain.AuctionAmended:
		b.terms = e.Terms
	case *domain.RatesInherited:
		b.saleRates = e.Rates
	case *domain.TaxExempted:
		exempt(e.BidderID, true)
	case *domain.AuctionClosed:
		b.buyer, b.price = e.WinnerID, e.Price
		exempt(e.WinnerID, e.TaxExempt)
	case *domain.OfferMade:
		if b.price, b.late = e.Amount, false; e.Kind != domain.OfferWinner {
			b.buyer, b.offeredTo = "", e.BidderID
		}
		exempt(e.BidderID, e.TaxExempt)
	case *domain.OfferExpired:
		b.offeredTo, b.late = "", true
	case *domain.OfferDeclined:
		b.offeredTo = ""
	case *domain.OfferCancelled:
		b.buyer, b.offeredTo = "", ""
	case *domain.AuctionUnsold:
		if e.Key != "" || b.terms.Rules.SecondChance == domain.SecondChanceAutomatic {
			b.buyer = ""
		}
	case *domain.OfferPaid:
		b.buyer, b.offeredTo, b.price, b.late = e.BidderID, "", e.Amount, false
		b.paid = new(b.charges())
		clear(b.ofThisPayment)
	case *domain.PaymentReversed:
		b.refunds[b.buyer] -= b.ofThisPayment[b.buyer]
		if b.paid = nil; e.Kind != domain.OfferWinner {
			b.buyer = ""
		}
	case *domain.ResultCorrected:
		if exempt(e.BuyerID, e.TaxExempt); e.BuyerID != e.FromBuyerID || e.Price != e.FromPrice {
			b.correct(e.BuyerID != "" && !e.Offered, e.Price)
			b.cancelled = false
		}
	case *domain.SaleCancelled:
		b.correct(false, 0)
		b.cancelled = true
	}
}

// correct owes back a payment, or the part of it that is over a lower price for the same buyer.
func (b *book) correct(stillBound bool, price domain.Money) {
	paid, lower := b.paid, price < b.price
	if b.paid, b.price = nil, price; paid != nil {
		refund := paid.total
		if stillBound && lower {
			b.paid = new(b.charges())
			refund -= b.paid.total
		}
		b.refunds[b.buyer] += refund
		b.ofThisPayment[b.buyer] += refund
		b.everRefunded[b.buyer] += refund
	}
	if !stillBound {
		b.buyer, b.offeredTo = "", ""
	}
}
