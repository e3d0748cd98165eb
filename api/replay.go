package api

import (
	"cmp"
	"context"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/view"
)

type replayInput struct {
	ByID
	Sequence int64  `query:"sequence" minimum:"1" doc:"Show it right after this event."`
	At       string `query:"at" doc:"Show it after the last event decided by this RFC 3339 time."`
}

// ReplayedAuction is an auction as it stood after one event.
type ReplayedAuction struct {
	view.Auction
	AsOf domain.Instant `json:"as_of" doc:"When the last event applied was decided."`
}

func (s *Server) replay(ctx context.Context, caller auth.Caller, in *replayInput) (out ReplayedAuction, _ error) {
	at, err := queryTime("at", in.At)
	if err != nil {
		return out, err
	}
	if at != 0 && in.Sequence != 0 {
		return out, invalid("at", "cannot be sent with sequence")
	}
	history, err := s.openHistory(ctx, caller, in.ID, "replay")
	if err != nil {
		return out, err
	}
	sequence := cmp.Or(in.Sequence, history.Now.Sequence)
	if at != 0 {
		if sequence, err = history.SequenceAt(ctx, at); err != nil {
			return out, err
		}
	}
	state, asOf, err := history.Replay(ctx, sequence)
	if err != nil {
		return out, err
	}
	return ReplayedAuction{view.Of(&state.Auction, seesAll, s.Clock.Now()), asOf}, nil
}
