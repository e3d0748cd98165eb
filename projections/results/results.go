// Package results says who bought each lot of a sale and for how much, and adds
// that up by buyer and by consignor. It is a pure function of the lots' states.
package results

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/sheets/spreadsheet"
)

// A Status is how a lot has fared.
type Status string

// The statuses. Only the first three have a buyer and a price.
const (
	Paid            Status = "paid"
	AwaitingPayment Status = "awaiting_payment"
	Sold            Status = "sold" // under rules that track no payment
	Offered         Status = "offered"
	Unpaid          Status = "unpaid"
	NoBids          Status = "no_bids"
	UnderReserve    Status = "under_reserve"
	Withdrawn       Status = "withdrawn"
	Open            Status = "open"
)

// A Lot is one lot's result. Its amounts are 0 without a buyer.
type Lot struct {
	AuctionID    uuid.UUID    `json:"auction_id"`
	LotNumber    string       `json:"lot_number"`
	Title        string       `json:"title"`
	ExternalID   string       `json:"external_id,omitzero"`
	ConsignorID  string       `json:"consignor_id" doc:"The sale's seller, for a lot without a consignor."`
	Status       Status       `json:"status" enum:"paid,awaiting_payment,sold,offered,unpaid,no_bids,under_reserve,withdrawn,open"`
	LowEstimate  domain.Money `json:"low_estimate,omitzero"`
	HighEstimate domain.Money `json:"high_estimate,omitzero"`
	BidCount     int64        `json:"bid_count"`
	BuyerID      string       `json:"buyer_id,omitzero"`
	Price        domain.Money `json:"price,omitzero"`
	Premium      domain.Money `json:"premium,omitzero"`
	Total        domain.Money `json:"total,omitzero"`
}

// Of returns one lot's result.
func Of(sale *domain.SaleTerms, lot *domain.State) Lot {
	terms := lot.Terms
	status, buyerID, price := Fate(&lot.Auction)
	if buyerID == "" && lot.Offer != nil {
		status = Offered
	}
	premium := lot.ChargesFor(buyerID, price).Premium
	return Lot{
		AuctionID: lot.ID, LotNumber: terms.Lot.Number, Title: terms.Title, ExternalID: terms.ExternalID,
		ConsignorID: cmp.Or(terms.Lot.ConsignorID, terms.SellerID), Status: status,
		LowEstimate: terms.Lot.LowEstimate, HighEstimate: terms.Lot.HighEstimate, BidCount: lot.BidCount,
		BuyerID: buyerID, Price: price, Premium: premium, Total: price + premium,
	}
}

// SortLots puts results in the order of their lots' numbers.
func SortLots(lots []Lot) {
	slices.SortFunc(lots, func(a, b Lot) int { return domain.CompareLotNumbers(a.LotNumber, b.LotNumber) })
}

// Fate says how an auction has fared. It names a buyer only where they are bound, and a second chance
// binds nobody until it is paid. So it never returns Offered.
func Fate(a *domain.Auction) (status Status, buyerID string, price domain.Money) {
	switch {
	case a.Status.Open():
		return Open, "", 0
	case a.Status == domain.StatusWithdrawn:
		return Withdrawn, "", 0
	case a.Settlement != nil:
		return Paid, a.Settlement.BuyerID, a.Settlement.Price
	case a.Offer != nil && a.Offer.Kind == domain.OfferWinner:
		return AwaitingPayment, a.Offer.BidderID, a.Offer.Amount
	case a.Outcome.Result == domain.ResultNoBids:
		return NoBids, "", 0
	case a.Outcome.Result == domain.ResultUnderReserve:
		return UnderReserve, "", 0
	case a.Terms.Rules.PaymentWindow == 0:
		return Sold, a.Outcome.WinnerID, a.Outcome.Price
	}
	return Unpaid, "", 0
}

// A Party is the sum of one buyer's or one consignor's lots.
type Party struct {
	ID         string       `json:"id"`
	Lots       int          `json:"lots"`
	Sold       int          `json:"sold" doc:"The lots that have a buyer."`
	Price      domain.Money `json:"price"`
	Premium    domain.Money `json:"premium"`
	Total      domain.Money `json:"total"`
	Due        domain.Money `json:"due" doc:"The part of the total that awaits payment."`
	LotNumbers []string     `json:"lot_numbers"`
}

// ByBuyer adds up what each buyer bought.
func ByBuyer(lots []Lot) ([]Party, error) {
	return sumBy(lots, func(l *Lot) string { return l.BuyerID })
}

// ByConsignor adds up what each consignor put in.
func ByConsignor(lots []Lot) ([]Party, error) {
	return sumBy(lots, func(l *Lot) string { return l.ConsignorID })
}

func sumBy(lots []Lot, partyOf func(*Lot) string) ([]Party, error) {
	parties := map[string]Party{}
	for i := range lots {
		id := partyOf(&lots[i])
		party := parties[id]
		if party.ID = id; party.Total > math.MaxInt64-lots[i].Total { // no other sum is larger
			return nil, &domain.Refusal{Code: domain.CodeTotalTooLarge, Message: fmt.Sprintf(
				"the total of %q does not fit a 64-bit integer; ask for the results by lot, as JSON or CSV", id)}
		}
		if party.add(&lots[i]); id != "" {
			parties[id] = party
		}
	}
	return slices.SortedFunc(maps.Values(parties), func(a, b Party) int { return cmp.Compare(a.ID, b.ID) }), nil
}

func (p *Party) add(lot *Lot) {
	p.Lots++
	p.LotNumbers = append(p.LotNumbers, lot.LotNumber)
	p.Price += lot.Price
	p.Premium += lot.Premium
	p.Total += lot.Total
	if lot.BuyerID != "" {
		p.Sold++
	}
	if lot.Status == AwaitingPayment {
		p.Due += lot.Total
	}
}

// LotTable lays out the lots for a spreadsheet, with money in major units.
func LotTable(lots []Lot, currency string) spreadsheet.Table {
	table := spreadsheet.Table{Name: "Lots", Header: strings.Fields(`
		lot_number title status buyer_id price premium total currency
		low_estimate high_estimate bid_count consignor_id external_id auction_id`)}
	text := spreadsheet.Text
	money := func(amount domain.Money) spreadsheet.Cell {
		if amount == 0 {
			return spreadsheet.Cell{}
		}
		return spreadsheet.Money(amount, currency)
	}
	for _, l := range lots {
		table.Add(text(l.LotNumber), text(l.Title), text(string(l.Status)), text(l.BuyerID),
			money(l.Price), money(l.Premium), money(l.Total), text(currency),
			money(l.LowEstimate), money(l.HighEstimate), spreadsheet.Int(l.BidCount),
			text(l.ConsignorID), text(l.ExternalID), text(l.AuctionID.String()))
	}
	return table
}

// PartyTable lays out buyers or consignors, under the given name and heading for their ids.
func PartyTable(name, idHeading string, parties []Party, currency string) spreadsheet.Table {
	header := strings.Fields(idHeading + " lots sold price premium total due currency lot_numbers")
	table := spreadsheet.Table{Name: name, Header: header}
	money := func(amount domain.Money) spreadsheet.Cell { return spreadsheet.Money(amount, currency) }
	for _, p := range parties {
		table.Add(spreadsheet.Text(p.ID), spreadsheet.Int(p.Lots), spreadsheet.Int(p.Sold),
			money(p.Price), money(p.Premium), money(p.Total), money(p.Due),
			spreadsheet.Text(currency), spreadsheet.Text(strings.Join(p.LotNumbers, ", ")))
	}
	return table
}
