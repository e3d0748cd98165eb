package audit

import (
	"fmt"

	"outcry/domain"
)

// The verdicts that only sealed bids have.
const (
	Sealed      Verdict = "SEALED"
	OwnBid      Verdict = "OWN_BID"
	SecondPrice Verdict = "SECOND_PRICE"
	Beaten      Verdict = "BEATEN"
)

type sealedTeller struct{}

func (sealedTeller) placed(n narrator, entry *Entry, before *domain.Auction, e *domain.BidPlaced) string {
	text := n.bid(entry, &e.Attempt) + " under seal"
	if before != nil && e.Alias <= before.Bidders {
		text += ", in place of any earlier bid"
	}
	return text + "."
}

func (sealedTeller) afterVoid(n narrator, _ *Entry, e *domain.BidVoided) string {
	if e.Remaining.Sequence == 0 {
		return ""
	}
	return fmt.Sprintf(", which left %s bid #%d standing", n.whose(e.BidderID), e.Remaining.Sequence)
}

func (t sealedTeller) standing(d *dossier) (Verdict, string) {
	if d.now.Ledger[d.you].Ceiling == 0 {
		return NotLeading, "The auction is still open, and you have no standing bid."
	}
	return Sealed, "The auction is still open, and " + t.yours(d) + " stands. Bids are sealed until the close."
}

// yours names the bidder's standing bid.
func (sealedTeller) yours(d *dossier) string {
	own := d.now.Ledger[d.you]
	if !d.secrets && !d.now.BidsOpened() {
		return fmt.Sprintf("your bid #%d", own.Sequence)
	}
	return fmt.Sprintf("your bid #%d of %s", own.Sequence, d.money(own.Ceiling))
}

// price answers "why do I pay that much?".
func (t sealedTeller) price(d *dossier) (Verdict, string) {
	switch {
	case d.now.Lead.BidderID != d.you, d.now.Outcome.WinnerID != d.you: // a recount can give the lead to a loser
		return "", ""
	case d.now.Terms.Rules.Pays == domain.PaysOwn:
		return OwnBid, "You won with " + t.yours(d) + ". The winner pays their own bid."
	}
	return SecondPrice, fmt.Sprintf("You won with %s. The winner pays the highest of the next bid, "+
		"the reserve and the starting price, which was %s.", t.yours(d), d.money(d.now.Lead.Price))
}

// margin answers "I bid enough". A second price does not show the winner's own bid, so it tells of no gap or tie.
func (t sealedTeller) margin(d *dossier) (Verdict, string) {
	lead, own := d.now.Lead, d.now.Ledger[d.you].Ceiling
	text := "Of a bidder's bids only the last that stands counts, and that was " + t.yours(d) + ". "
	switch winner := d.name(lead.BidderID); {
	case own == 0 || lead.BidderID == "" || lead.BidderID == d.you:
		return "", ""
	case d.now.Terms.Rules.Pays == domain.PaysSecond:
		return Beaten, text + winner + " bid more, or the same before you did. They pay the second price, " +
			"which can be well under their own bid, so it does not show what it would have taken to win."
	case own == lead.Price:
		return Tie, text + winner + " bid the same. In a tie the earlier bid wins, and theirs came first."
	default:
		return Beaten, text + winner + " bid " + d.money(lead.Price-own) + " more."
	}
}
