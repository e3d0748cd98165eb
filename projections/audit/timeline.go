package audit

import (
	"context"
	"maps"
	"slices"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// A Search picks entries of a timeline. Zero fields pick everything.
type Search struct {
	BidderID       string
	IdempotencyKey string
	From, Until    domain.Instant // when they were decided, both included
	Newest         bool           // the newest first
	Cursor         int64          // the sequence of the last entry of the page before
	Limit          int
}

// Timeline returns a page of the auction's events in plain words, for staff.
func (h *History) Timeline(ctx context.Context, search Search, secrets bool) ([]Entry, error) {
	page, err := h.pageOf(ctx, search)
	if err != nil {
		return nil, err
	}
	found, err := h.find(ctx, search, page)
	if err != nil {
		return nil, err
	}
	n, w := h.narrator("", secrets), walker{History: h}
	entries := make([]Entry, len(found))
	for i, r := range found {
		if isAccepted(r) || changesBill(r) {
			if err := w.seek(ctx, r.Sequence); err != nil {
				return nil, err
			}
		}
		entries[i] = n.entry(&w.at, r)
		if w.at.Sequence == r.Sequence-1 {
			w.at.Evolve(r.Event, r.Time)
		}
	}
	if search.Newest {
		slices.Reverse(entries)
	}
	return entries, nil
}

// pageOf turns a search's times and cursor into sequences.
func (h *History) pageOf(ctx context.Context, search Search) (page eventlog.Page, err error) {
	page = eventlog.Page{Before: h.Now.Sequence + 1, Limit: search.Limit, Newest: search.Newest}
	if search.From != 0 {
		if page.After, err = h.SequenceAt(ctx, search.From-1); err != nil {
			return page, err
		}
	}
	if search.Until != 0 {
		last, err := h.SequenceAt(ctx, search.Until)
		if err != nil {
			return page, err
		}
		page.Before = last + 1
	}
	if !search.Newest {
		page.After = max(page.After, search.Cursor)
	} else if search.Cursor > 0 {
		page.Before = min(page.Before, search.Cursor)
	}
	return page, nil
}

// find returns a page's records, the oldest first.
func (h *History) find(ctx context.Context, search Search, page eventlog.Page) (found []eventlog.Record, err error) {
	switch id := h.Now.ID; {
	case search.BidderID != "" && search.IdempotencyKey != "":
		var byKey map[eventlog.Key]eventlog.Record
		byKey, err = h.log.FindKeys(ctx, []eventlog.Key{eventlog.KeyOf(id, search.BidderID, search.IdempotencyKey)})
		found = slices.Collect(maps.Values(byKey))
	case search.BidderID != "":
		err = h.log.EachBidOf(ctx, id, search.BidderID, page, func(r eventlog.Record) {
			if len(found) < page.Limit {
				found = append(found, r)
			}
		})
		if page.Newest {
			slices.Reverse(found)
		}
	case search.IdempotencyKey != "":
		found, err = h.log.BidsWithKey(ctx, id, search.IdempotencyKey)
	default:
		if found, err = h.log.Read(ctx, id, page); page.Newest {
			slices.Reverse(found)
		}
	}
	found = slices.DeleteFunc(found, func(r eventlog.Record) bool {
		return r.Sequence <= page.After || r.Sequence >= page.Before
	})
	if page.Newest {
		return found[max(0, len(found)-page.Limit):], err
	}
	return found[:min(len(found), page.Limit)], err
}
