package audit

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/view"
)

// A Statement is what happened to one bidder's bids on one auction, fit to send to them.
type Statement struct {
	AuctionID   uuid.UUID      `json:"auction_id"`
	Title       string         `json:"title"`
	Currency    string         `json:"currency"`
	Sequence    int64          `json:"sequence" doc:"Of the last event that it takes into account."`
	BidderID    string         `json:"bidder_id"`
	Alias       *string        `json:"alias"`
	Findings    []Finding      `json:"findings"`
	Bids        []StatementBid `json:"bids" doc:"Theirs: the latest 10,000 that were accepted and 2,000 that were refused."`
	OmittedBids int            `json:"omitted_bids,omitzero" doc:"The earlier ones, which the timeline has."`
	Events      []Entry        `json:"events" doc:"What else bore on them: bids that challenged their lead, changes of deadline, the close and their offers."`
	Text        string         `json:"text"`
}

// A StatementBid is one of the bidder's own bids.
type StatementBid struct {
	Entry
	Accepted  bool           `json:"accepted"`
	DecidedAt domain.Instant `json:"decided_at"`
	Timing    Verdict        `json:"timing" enum:"IN_TIME,LATE,HELD_UP,ENDED_EARLY"`
	LateBy    float64        `json:"late_by_ms,omitzero"`
	Hash      string         `json:"hash" doc:"With the sequence, the bid's receipt."`
}

// These bound the work on a very long history.
const (
	tracedEvents  = 10_000 // followed on each side of their last accepted bid
	mostListed    = 1000   // events of each kind that a statement lists, the latest
	mostAfterward = 20_000 // events read from the instant of the close on, refusals aside
)

// A dossier is the part of a history that bears on one bidder.
type dossier struct {
	narrator
	bids       []eventlog.Record
	omitted    int             // of their bids
	traced     map[int64]Entry // their accepted bids and the challenges to their lead, by sequence
	tracedFrom int64           // 0 if every spell in the lead was followed
	others     []eventlog.Record
	events     []Entry // the others, told
	outages    []domain.Outage
}

// Explain returns a bidder's statement. Outages are those that touched the auction. With
// secrets, it has the bidder's own maxima and refused amounts; it never has anyone else's.
func (h *History) Explain(
	ctx context.Context, bidderID string, outages []domain.Outage, secrets bool,
) (*Statement, error) {
	bids, omitted, err := h.bidsOf(ctx, bidderID)
	if err != nil {
		return nil, err
	}
	d := &dossier{narrator: h.narrator(bidderID, secrets), bids: bids, omitted: omitted, outages: outages}
	d.traced = map[int64]Entry{}
	if err := h.trace(ctx, d); err != nil {
		return nil, err
	}
	if err := h.addOthers(ctx, d); err != nil {
		return nil, err
	}
	return d.statement(), nil
}

// within drops what was committed after the history was opened.
func (h *History) within(records []eventlog.Record) []eventlog.Record {
	return slices.DeleteFunc(records, func(r eventlog.Record) bool { return r.Sequence > h.Now.Sequence })
}

// trace follows the bidding around the bidder's accepted bids.
func (h *History) trace(ctx context.Context, d *dossier) error {
	accepted := slices.DeleteFunc(slices.Clone(d.bids), func(r eventlog.Record) bool { return !isAccepted(r) })
	if len(accepted) == 0 {
		return nil
	}
	last := accepted[len(accepted)-1].Sequence
	recent := func(r eventlog.Record) bool { return r.Sequence > last-tracedEvents }
	first := accepted[slices.IndexFunc(accepted, recent)].Sequence
	through := min(h.Now.Sequence, last+tracedEvents)
	w := walker{History: h}
	if err := w.seek(ctx, first); err != nil {
		return err
	}
	for r, err := range h.log.Scan(ctx, h.Now.ID, first-1, through) {
		if err != nil {
			return err
		}
		if bid, ok := r.Event.(*domain.BidPlaced); ok && (bid.BidderID == d.you || w.at.Lead.BidderID == d.you) {
			d.traced[r.Sequence] = d.entry(&w.at, r)
		}
		w.at.Evolve(r.Event, r.Time)
	}
	if first != accepted[0].Sequence || through < h.Now.Sequence && w.at.Lead.BidderID == d.you {
		d.tracedFrom = first
	}
	return nil
}

func isAccepted(r eventlog.Record) bool {
	_, accepted := r.Event.(*domain.BidPlaced)
	return accepted
}

// addOthers adds the interventions, the close and what followed it.
func (h *History) addOthers(ctx context.Context, d *dossier) error {
	others, err := h.log.Interventions(ctx, h.Now.ID, mostListed)
	if err != nil {
		return err
	}
	if outcome := h.Now.Outcome; outcome != nil {
		before, err := h.SequenceAt(ctx, outcome.ClosedAt-1)
		if err != nil {
			return err
		}
		refusals := []domain.EventType{"BidRejected"}
		page := eventlog.Page{After: before, Limit: mostAfterward, Newest: true, Except: refusals}
		afterward, err := h.log.Read(ctx, h.Now.ID, page)
		if err != nil {
			return err
		}
		others = append(others, afterward...)
	}
	slices.SortFunc(others, func(a, b eventlog.Record) int { return cmp.Compare(a.Sequence, b.Sequence) })
	others = slices.CompactFunc(h.within(others), func(a, b eventlog.Record) bool { return a.Sequence == b.Sequence })
	var holder string // of the open offer
	w := walker{History: h}
	for _, r := range others {
		if !d.notes(r, &holder) {
			continue
		}
		if changesBill(r) {
			if err := w.seek(ctx, r.Sequence); err != nil {
				return err
			}
		}
		d.others, d.events = append(d.others, r), append(d.events, d.entry(&w.at, r))
	}
	return nil
}

// notes reports whether a record belongs in the statement. Another bidder's offers,
// payments, exemptions and strikes do not.
func (d *dossier) notes(r eventlog.Record, holder *string) bool {
	switch e := r.Event.(type) {
	case *domain.BidPlaced:
		if e.BuyNow {
			d.endedEarly = r.Sequence
		}
		return false
	case *domain.AuctionWithdrawn:
		d.endedEarly = r.Sequence
	case *domain.OfferMade:
		*holder = e.BidderID
		return *holder == d.you
	case *domain.OfferExtended, *domain.OfferExpired, *domain.OfferDeclined, *domain.OfferCancelled:
		return *holder == d.you
	case *domain.OfferPaid:
		return e.BidderID == d.you
	case *domain.PaymentReversed:
		return e.BuyerID == d.you
	case *domain.TaxExempted:
		return e.BidderID == d.you
	case *domain.StrikeGiven, *domain.StrikeRemoved:
		return d.now.Outcome.WinnerID == d.you
	case *domain.AuctionCreated, *domain.AuctionAmended:
		return false
	}
	return true
}

func (d *dossier) statement() *Statement {
	s := &Statement{
		AuctionID: d.now.ID, Title: d.now.Terms.Title, Currency: d.now.Terms.Currency, Sequence: d.now.Sequence,
		BidderID: d.you, Alias: view.OrNull(view.Alias(d.now.Ledger[d.you].Alias)),
		Bids:        make([]StatementBid, len(d.bids)),
		OmittedBids: d.omitted,
	}
	for i, r := range d.bids {
		s.Bids[i] = d.statementBid(r)
	}
	s.Events = slices.Clone(d.events)
	for _, entry := range d.traced {
		if entry.BidderID != d.you {
			s.Events = append(s.Events, entry)
		}
	}
	slices.SortFunc(s.Events, func(a, b Entry) int { return cmp.Compare(a.Sequence, b.Sequence) })
	s.Events = s.Events[max(0, len(s.Events)-mostListed):]
	s.Findings = d.findings(s.Bids)
	s.Text = d.text(s)
	return s
}

func (d *dossier) statementBid(r eventlog.Record) StatementBid {
	entry, traced := d.traced[r.Sequence]
	if !traced {
		entry = d.entry(nil, r)
	}
	bid := StatementBid{Entry: entry, Accepted: isAccepted(r), DecidedAt: r.Time, Timing: InTime, Hash: r.Hash.String()}
	switch {
	case bid.Code != domain.CodeAuctionClosed:
	case d.endedEarly != 0 && d.endedEarly < r.Sequence:
		bid.Timing = EndedEarly
	case bid.ReceivedAt >= bid.EndsAt:
		bid.Timing, bid.LateBy = Late, milliseconds(bid.ReceivedAt.Sub(bid.EndsAt))
	default:
		bid.Timing = HeldUp
	}
	return bid
}
