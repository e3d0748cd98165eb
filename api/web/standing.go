package web

import (
	"cmp"

	"outcry/api/client"
	"outcry/domain"
	"outcry/internal/view"
)

// A standing is where one bidder stands on a lot, in the words of every page. It tells apart what the API's standing
// leaves to other fields. The template "standing" has the sentences for the bidder, by Case.
type standing struct {
	Case  string
	Badge string // true whether the bidder or the staff read it
	Tone  string // good, warn, bad or none
}

// standingOf takes the bidder's alias, which is empty if no bid of theirs was ever accepted.
func standingOf(l lot, is view.Standing, alias string) standing {
	switch {
	case is == view.NoBid && alias == "":
		return standing{"refused", "Refused", ""}
	case is == view.NoBid:
		return standing{"void", "Void", ""}
	case l.Status == domain.StatusWithdrawn:
		return standing{"withdrawn", "Withdrawn", ""}
	case l.Status == domain.StatusCancelled:
		return standing{"cancelled", "Sale cancelled", ""}
	case is == view.Placed:
		return standing{"placed", "Bid placed", "good"}
	case is == view.Outbid:
		return standing{"outbid", "Outbid", "bad"}
	case is == view.Leading && l.UnderReserve():
		return standing{"under-reserve", "Leading, under reserve", "warn"}
	case is == view.Leading:
		return standing{"leading", "Leading", "good"}
	case is == view.Offered:
		return standing{"offered", "Offer waiting", "warn"}
	case is == view.Won && l.Settlement != nil:
		return standing{"paid", "Won, paid", "good"}
	case is == view.Won && client.OrZero(l.Purchase).Overdue:
		return standing{"overdue", "Won, payment overdue", "bad"}
	case is == view.Won:
		return standing{"due", "Won, to pay", "warn"}
	case l.Correction != nil:
		return standing{"corrected", "Not won", ""}
	case l.hammered() && client.OrZero(l.Leader) == alias:
		// The view does not say whether their time ran out or they were released, so the words must fit both.
		return standing{"forfeited", "Won, no longer held", ""}
	}
	return standing{"lost", "Not won", ""}
}

// Mine is where the visitor stands. It is zero if they have no part, or all their bids were refused.
func (l lot) Mine() standing {
	if l.You == nil || l.You.Standing == view.NoBid && l.Alias() == "" {
		return standing{}
	}
	return standingOf(l, l.You.Standing, l.Alias())
}

// Leads reports whether the visitor leads.
func (l lot) Leads() bool { return client.OrZero(l.You).Standing == view.Leading }

// Alias is the visitor's name in the lot's history, or "".
func (l lot) Alias() string { return client.OrZero(client.OrZero(l.You).Alias) }

func (l lot) hammered() bool { return l.Outcome != nil && l.Outcome.Result == domain.ResultSold }

// A holder is the bidder whom the staff should see beside a lot's price.
type holder struct {
	Label  string
	ID     string       // empty for nobody
	Amount domain.Money // what they bid, owe or paid
}

// Holder follows the lot past its close, where the one who led is not always the one who buys.
func (l lot) Holder() holder {
	leader := client.OrZero(client.OrZero(l.Private).LeaderID)
	switch {
	case l.Settlement != nil:
		return holder{"Buyer", l.Settlement.BuyerID, l.Settlement.Price}
	case l.Purchase != nil && l.Purchase.Overdue:
		return holder{"Winner, overdue", l.Purchase.BuyerID, l.Purchase.Price}
	case l.Purchase != nil:
		return holder{"Winner, to pay", l.Purchase.BuyerID, l.Purchase.Price}
	case l.Offer != nil:
		return holder{"Offered to", l.Offer.BidderID, l.Offer.Amount}
	case l.Released():
		winner := cmp.Or(client.OrZero(l.Correction).BuyerID, client.OrZero(l.Outcome).WinnerID)
		return holder{"Winner", winner, l.Shown()}
	case l.Status.Open():
		return holder{"Leader", leader, client.OrZero(l.Price)}
	}
	return holder{Label: "Buyer"}
}
