package audit

import (
	"fmt"
	"strings"
)

// text lays the statement out as a letter: the findings, then the record in order.
func (d *dossier) text(s *Statement) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Your bids on %q\nAuction %s, bidder %s", s.Title, s.AuctionID, s.BidderID)
	if s.Alias != nil {
		fmt.Fprintf(&b, " (shown to others as %s)", *s.Alias)
	}
	b.WriteString("\n")
	for _, finding := range s.Findings {
		b.WriteString("\n" + finding.Text + "\n")
	}
	if s.OmittedBids > 0 {
		fmt.Fprintf(&b, "\nYou made %d bids. The record below leaves out %d of the earlier ones.\n",
			len(s.Bids)+s.OmittedBids, s.OmittedBids)
	}
	if len(s.Bids)+len(s.Events) > 0 {
		b.WriteString("\nThe record, by our clock:\n")
	}
	events := s.Events
	writeBefore := func(sequence int64) {
		for ; len(events) > 0 && events[0].Sequence < sequence; events = events[1:] {
			d.writeLine(&b, &events[0])
		}
	}
	for _, bid := range s.Bids {
		writeBefore(bid.Sequence)
		d.writeLine(&b, &bid.Entry)
	}
	writeBefore(s.Sequence + 1)
	return b.String()
}

// writeLine dates a bid by its arrival, which is the time that a bidder can compare with theirs.
func (d *dossier) writeLine(b *strings.Builder, e *Entry) {
	at := e.Time
	if e.ReceivedAt != 0 {
		at = e.ReceivedAt
	}
	fmt.Fprintf(b, "#%d  %s  %s", e.Sequence, d.stamp(at), e.Text)
	if e.Void {
		b.WriteString(" This bid was later voided.")
	}
	b.WriteString("\n")
}
