package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
)

var charged = object{
	"premium": []object{{"from": 0, "basis_points": 2500}, {"from": 100_000, "basis_points": 1250}},
	"tax":     object{"premium_basis_points": 2000},
}

// signedIn returns a visitor who is that bidder.
func signedIn(t *testing.T, s *outcrytest.Server, bidder string) visitor {
	v := newVisitor(t, s)
	v.get(303, "/?token="+s.Bidder(bidder).Credential)
	return v
}

// says checks a page's words, in which a space may stand before any punctuation.
func (v visitor) says(path string, phrases ...string) {
	v.t.Helper()
	page := strings.ReplaceAll(v.get(200, path).words(), " ", "")
	for _, phrase := range phrases {
		require.Contains(v.t, page, strings.ReplaceAll(phrase, " ", ""), path)
	}
}

func TestABidderIsToldTheirTotalBeforeAndAfter(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction(charged, object{"quantity": 4, "starting_price": 1500})
	ann, lot := signedIn(t, s, "ann"), "/auctions/"+id
	ann.says(lot, "Bid $15.00 each $78.00 in all", "Bids are for one of 4", "Tax is added: 20% on the premium.",
		"premium is added: 25%, then 12.5% on the part above $1,000.00.")
	require.Contains(t, ann.send(200, http.MethodPost, lot+"/cost", "amount=50000").words(), "$2,450.00 in all")
	require.Empty(t, ann.send(200, http.MethodPost, lot+"/cost", "amount=9000000000000000000").words())

	s.Bidder("ann").Bid(id, object{"amount": 1500}).Expect(201)
	const sum = "$78.00: $60.00 for all 4 + $15.00 premium + $3.00 tax."
	ann.says(lot, "If you win at the present price, you pay "+sum)
	s.Advance(2 * time.Hour)
	ann.says(lot, "You won Pay $78.00 by", "Your total is "+sum)
	ann.says("/my/bids", "Won, to pay $78.00 in all")
	ann.says("/my/inbox", "It is yours for $78.00")
	s.Advance(100 * time.Hour)
	ann.says(lot, "your payment is overdue You can still pay $78.00")
	s.Post("/v1"+lot+"/offer/pay", object{"bidder_id": "ann"}).Expect(200)
	ann.says(lot, "Your payment is in", sum)
	ann.says("/my/inbox", "It was held for you, and you have paid.")
}

func TestAWinnerWhoseOfferIsCancelledIsNotCalledLate(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction()
	s.Bidder("bob").Bid(id, object{"amount": 1000}).Expect(201)
	s.Bidder("ann").Bid(id, object{"amount": 2000}).Expect(201)
	s.Advance(2 * time.Hour)
	staff := operator(t, s, auth.Admin)
	review := func(control, body string) string {
		return staff.send(200, http.MethodPost, "/console/do/"+control+"?auction="+id, body).words()
	}
	require.Contains(t, review("cancel-offer", `{}`), "ann is released, with no strike")

	s.Post("/v1/auctions/"+id+"/offer/cancel", object{"reason": "a slip"}).Expect(200)
	s.CatchUp()
	staff.says("/console/auctions/"+id, "Offer cancelled")
	staff.says("/console", "ann (released)")
	signedIn(t, s, "ann").says("/auctions/"+id, "The auctioneer cancelled the offer, so you owe nothing")
	require.Regexp(t, `the runner-up, bob ?, at \$10.00 ?\. They have \d+ \w+ to pay\.$`, review("make-offer", `{}`))
	require.Contains(t, review("make-offer", `{"amount":900}`), "at $9.00")
	require.Contains(t, review("mark-unsold", `{}`), "released already")
}

func TestEachCorrectionIsWordedForEachBidder(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	ann, bob := signedIn(t, s, "ann"), signedIn(t, s, "bob")
	var lots []string
	for range 4 {
		id := s.Auction()
		s.Bidder("bob").Bid(id, object{"max_amount": 2000}).Expect(201)
		s.Bidder("ann").Bid(id, object{"max_amount": 5000}).Expect(201)
		lots = append(lots, "/auctions/"+id)
	}
	s.Advance(2 * time.Hour)
	do := func(lot, verb string, body object) outcrytest.Reply {
		body["reason"] = "put right"
		reply := s.Post("/v1"+lot+"/"+verb, body)
		require.Less(t, reply.Status, 300, string(reply.Body))
		return reply
	}

	do(lots[0], "offer/pay", object{"bidder_id": "ann"})
	do(lots[0], "correct", object{"void_bidder_id": "bob"})
	ann.says(lots[0], "Your payment is in", "The result was corrected", "You are owed $11.00 back", "Sold for $10.00")
	bob.says(lots[0], "No bid of yours stands")

	do(lots[1], "correct", object{"buyer_id": "bob", "price": 2000})
	ann.says(lots[1], "You are not the buyer")
	bob.says(lots[1], "An offer is waiting for you The result was corrected. It is yours for $20.00", "Decline")

	do(lots[2], "offer/pay", object{"bidder_id": "ann"})
	do(lots[2], "payment/reverse", object{})
	ann.says(lots[2], "You won Pay $21.00")

	do(lots[3], "offer/pay", object{"bidder_id": "ann"})
	do(lots[3], "cancel-sale", object{})
	ann.says(lots[3], "The sale of this lot was cancelled", "You are owed $21.00 back")
	again := "/auctions/" + do(lots[3], "relist", object{"ends_at": s.In(time.Hour)}).String("id")
	require.Contains(t, bob.get(200, lots[3]).text, `href="`+again+`"`)
	require.Contains(t, bob.get(200, again).text, `href="`+lots[3]+`"`)
	s.CatchUp()
	ann.says("/my/bids", "Sale cancelled", "Won, paid", "Won, to pay", "Not won")
	s.CatchUp()
	ann.says("/my/inbox", "corrected to $10.00", "your win was undone", "the lot became due again",
		"was cancelled. That left $21.00 owing to you.")
}

func TestABidderSeesTheirLimitTheTermsAndTheirInvoice(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	terms := object{"require_approval": true, "terms": "Collect in a week."}
	sale, lots := publishSale(s, "Spring sale", 2, charged, terms)
	ann, lot := signedIn(t, s, "ann"), "/auctions/"+lots[1]
	ann.says("/sales/"+sale, "Collect in a week.", "premium is added: 25%")
	ann.says("/my/sales/"+sale, "You need approval")
	s.Do(http.MethodPut, "/v1/sales/"+sale+"/approvals/ann", object{"limit": 10_000, "tax_exempt": true}).Expect(200)
	require.Contains(t, ann.send(200, http.MethodPost, lot+"/cost", "amount=4000&exempt=true").words(), "$50.00 in all")
	s.Bidder("ann").Bid(lots[1], object{"max_amount": 4000}).Expect(201)
	ann.says("/my/sales/"+sale, "limit in this sale is $100.00", "$60.00 of it is left", "exempt from tax")
	require.Contains(t, ann.get(200, "/my/sales/"+sale).text, `data-limit="10000" data-left="6000"`)
	require.Contains(t, ann.get(200, lot).text, `data-committed="4000"`)

	s.Advance(time.Hour)
	s.Post("/v1"+lot+"/take-down", object{"reason": "a phone number"}).Expect(200)
	s.CatchUp()
	ann.says(lot, "Pay $12.50", "has taken this listing down")
	for _, path := range []string{lot, "/my/bids"} {
		page := ann.get(200, path).text
		require.Contains(t, page, `href="/my/invoices/`+sale+`"`)
		require.NotContains(t, page, "Clock</")
	}
	ann.says("/my/invoices/"+sale, "$12.50")
}
