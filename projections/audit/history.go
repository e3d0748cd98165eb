// Package audit answers "what happened to my bid?" from the event log alone: replay,
// timeline, a bidder's statement, export and verification.
//
// No answer comes from a projection. Projections are read only to be checked.
package audit

import (
	"context"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/projections"
)

// A History is one auction's events, as far as they went when it was opened.
type History struct {
	Now    *domain.State  // after the last of them
	Zone   *time.Location // in which its texts give times; nil is UTC
	log    *eventlog.Log
	prices domain.PastPrices
}

// Open returns an auction's history with every answered write, or domain.ErrNoAuction.
func Open(ctx context.Context, log *eventlog.Log, id uuid.UUID) (*History, error) {
	now, err := log.Auction(ctx, id)
	if err != nil {
		return nil, err
	}
	prices, err := projections.PastPricesOf(ctx, log, &now.Auction)
	if err != nil {
		return nil, err
	}
	return &History{Now: now, log: log, prices: prices}, nil
}

// narrator returns one for a bidder's statement or, with no bidder, for a timeline. A statement is meant to be passed
// on, so only a timeline with secrets has the prices that a void took back.
func (h *History) narrator(you string, secrets bool) narrator {
	if secrets && you == "" {
		return narrator{now: h.Now, secrets: true, zone: h.Zone}
	}
	return narrator{now: h.Now, you: you, secrets: secrets, prices: h.prices, zone: h.Zone}
}

// Replay returns the auction after the event with this sequence, and that event's time.
func (h *History) Replay(ctx context.Context, sequence int64) (*domain.State, domain.Instant, error) {
	if sequence < 1 || sequence > h.Now.Sequence {
		return nil, 0,
			&domain.Refusal{Code: domain.CodeNotFound, Message: "the auction's history does not reach that point"}
	}
	stream, err := h.log.LoadAt(ctx, h.Now.ID, sequence)
	if err != nil {
		return nil, 0, err
	}
	return stream.Auction, stream.Time, nil
}

// SequenceAt returns the sequence of the last event decided by an instant, or 0.
func (h *History) SequenceAt(ctx context.Context, at domain.Instant) (int64, error) {
	sequence, err := h.log.SequenceAt(ctx, h.Now.ID, at)
	return min(sequence, h.Now.Sequence), err
}

// A walker moves forward through a history, and knows the auction where it stands.
type walker struct {
	*History
	at domain.Auction
}

// longestWalk is about where starting again from a snapshot becomes cheaper.
const longestWalk = 30_000

// seek moves to just before the event with this sequence.
func (w *walker) seek(ctx context.Context, sequence int64) error {
	switch gap := sequence - 1 - w.at.Sequence; {
	case gap == 0:
		return nil
	case gap > longestWalk:
		state, _, err := w.Replay(ctx, sequence-1)
		if err == nil {
			w.at = state.Auction
		}
		return err
	}
	for r, err := range w.log.Scan(ctx, w.Now.ID, w.at.Sequence, sequence-1) {
		if err != nil {
			return err
		}
		w.at.Evolve(r.Event, r.Time)
	}
	return nil
}
