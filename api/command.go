package api

import (
	"context"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/view"
)

// Why is embedded in the body of a write that records who asked for it.
type Why struct {
	Actor  string `json:"actor,omitzero" doc:"Your id for the person behind the key."`
	Reason string `json:"reason,omitzero"`
}

// cause returns the checked cause of the caller's command. A nil Why, from a request without a body, names the key alone.
func (w *Why) cause(caller auth.Caller) (domain.Cause, error) {
	if w == nil {
		return caller.Cause("", ""), nil
	}
	cause := caller.Cause(w.Actor, w.Reason)
	return cause, cause.Validate()
}

// execute runs a command on an auction, and returns the auction that it left, as the caller may see it.
func (s *Server) execute(ctx context.Context, caller auth.Caller, id uuid.UUID, command domain.Command) (view.Auction, error) {
	result, err := s.Engine.Execute(ctx, id, command)
	if err != nil {
		return view.Auction{}, err
	}
	return view.Of(&result.Auction, caller.Audience(), s.Clock.Now()), nil
}

// storedAuction reads an auction from its events, so it shows every answered write.
func (s *Server) storedAuction(ctx context.Context, caller auth.Caller, id uuid.UUID) (view.Auction, error) {
	state, err := s.Log.Auction(ctx, id)
	if err != nil {
		return view.Auction{}, err
	}
	return view.Of(&state.Auction, caller.Audience(), s.Clock.Now()), nil
}
