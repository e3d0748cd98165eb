package web

import (
	"net/http"
	"strconv"

	"outcry/api/client"
	"outcry/domain"
	"outcry/internal/view"
)

// Charged reports whether a buyer pays anything other than the price that is bid.
func (l lot) Charged() bool { return l.Quantity > 1 || len(l.Premium) > 0 || l.Tax != nil }

// A cost is a buyer's charges, for the template of the same name.
type cost struct {
	domain.Charges
	Quantity int64
	Currency string
}

// CostAt returns what the visitor would pay if they won at a price.
func (l lot) CostAt(price domain.Money) cost {
	rates := domain.Rates{Premium: l.Premium, Tax: l.Tax}
	hammer := price * domain.Money(l.Quantity)
	return cost{domain.ChargesOn(hammer, rates, client.OrZero(l.You).TaxExempt), l.Quantity, l.Currency}
}

// Cost returns what the visitor owes or has paid or, while they lead, would owe.
func (l lot) Cost() cost {
	return cost{client.OrZero(client.OrZero(l.You).Charges), l.Quantity, l.Currency}
}

// Committed is how much of the visitor's spending limit this open lot takes up, which a new bid on it would replace.
func (l lot) Committed() domain.Money {
	you := client.OrZero(l.You)
	if you.Standing != view.Leading && you.Standing != view.Placed {
		return 0
	}
	return client.OrZero(you.MaxAmount) * domain.Money(l.Quantity)
}

// Invoiced reports whether the lot is on the visitor's invoice for its sale.
func (l lot) Invoiced() bool {
	you := client.OrZero(l.You)
	return l.SaleID != nil && (you.Standing == view.Won || you.OwedBack > 0)
}

// quote words the cost of an amount that the visitor is about to confirm. It is a POST because a maximum is secret.
func quote(v *visit) error {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxTypedAmount)
	amount, err := strconv.ParseUint(v.r.PostFormValue("amount"), 10, 63)
	if err != nil {
		return refusal(http.StatusBadRequest, "the amount must be a whole number of minor units")
	}
	l := get[lot](v, v.subject("auctions"), nil)
	if l.You != nil && v.r.PostFormValue("exempt") == "true" {
		l.You.TaxExempt = true // The lot itself learns that only from their first bid, and a quote binds nobody.
	}
	var quoted *cost // none for an amount that no lot takes, and whose charges could overflow
	if domain.Money(amount) <= domain.MaxMoney/domain.Money(max(l.Quantity, 1)) {
		quoted = new(l.CostAt(domain.Money(amount)))
	}
	return showPart(v, "auction", "quote", quoted)
}
