package api

import (
	"cmp"
	"context"
	"net/http"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/view"
)

const controlTag = "Live control"

type withBody[Body any] struct {
	ByID
	Body Body
}

// attributed is a request's body that may say who is acting, and why.
type attributed[Body any] interface {
	*Body
	cause(auth.Caller) (domain.Cause, error)
}

// action is a POST that runs one command.
type action struct {
	id, path, summary string
	needs             auth.Permission
}

func (a action) route(under string) Route {
	return Route{ID: a.id, Method: http.MethodPost, Path: under + a.path, Tag: controlTag, Needs: a.needs, Summary: a.summary}
}

// optionalBody lets an action that needs no fields be sent without a body.
type optionalBody[Body any] struct {
	ByID
	Body *Body
}

// openBody returns the body, which is empty if none was sent, and its cause.
func openBody[Body any, B attributed[Body]](in *optionalBody[Body], caller auth.Caller) (*Body, domain.Cause, error) {
	body := cmp.Or(in.Body, new(Body))
	cause, err := B(body).cause(caller)
	if checked, ok := any(body).(interface{ check() error }); ok {
		err = cmp.Or(err, checked.check())
	}
	return body, cause, err
}

// auctionAction declares an action on one auction, which answers with the auction.
func auctionAction[Body any, B attributed[Body]](s *Server, a action, command func(*Body, domain.Cause) domain.Command) {
	route(s, a.route("/v1/auctions/{id}/"), func(ctx context.Context, caller auth.Caller, in *optionalBody[Body]) (view.Auction, error) {
		body, cause, err := openBody[Body, B](in, caller)
		if err != nil {
			return view.Auction{}, err
		}
		return s.execute(ctx, caller, in.ID, command(body, cause))
	})
}

func (s *Server) controlRoutes() {
	auctionAction(s, action{"pause-auction", "pause", "Stop an auction's clock", auth.Pause},
		func(_ *Why, cause domain.Cause) domain.Command { return domain.Pause{Cause: cause} })
	auctionAction(s, action{"resume-auction", "resume", "Start the clock again, with the time that was left", auth.Pause},
		func(_ *Why, cause domain.Cause) domain.Command { return domain.Resume{Cause: cause} })
	auctionAction(s, action{"withdraw-auction", "withdraw", "End an open auction without an outcome", auth.ManageAuctions},
		func(_ *Why, cause domain.Cause) domain.Command { return domain.Withdraw{Cause: cause} })
	reschedule := action{"reschedule-auction", "reschedule", "Move the close later or, without bids, earlier", auth.Pause}
	route(s, reschedule.route("/v1/auctions/{id}/"), s.reschedule)
	auctionAction(s, action{"lower-reserve", "lower-reserve", "Lower or remove the reserve", auth.ManageAuctions},
		func(r *reserveRequest, cause domain.Cause) domain.Command {
			return domain.LowerReserve{ReservePrice: *r.ReservePrice, Cause: cause}
		})
}

// closeEarlier is what it takes to bring a close forward, which can end an auction unsold.
const closeEarlier = auth.ManageAuctions

type rescheduleRequest struct {
	EndsAt domain.Instant `json:"ends_at,omitzero"`
	By     domain.Millis  `json:"by_ms,omitzero" doc:"Instead of ends_at. Below 0 is earlier."`
	Why
}

func (r *rescheduleRequest) check() error {
	if (r.EndsAt == 0) == (r.By == 0) {
		return invalid("ends_at", "or by_ms is required, but not both")
	}
	return nil
}

func (s *Server) reschedule(ctx context.Context, caller auth.Caller, in *optionalBody[rescheduleRequest]) (view.Auction, error) {
	body, cause, err := openBody(in, caller)
	if err != nil {
		return view.Auction{}, err
	}
	lot, err := s.Log.Auction(ctx, in.ID)
	if err != nil {
		return view.Auction{}, err
	}
	if body.By < 0 || body.EndsAt != 0 && body.EndsAt < lot.EndsAt {
		if err := caller.Require(closeEarlier); err != nil {
			return view.Auction{}, err
		}
	}
	command := domain.Reschedule{EndsAt: body.EndsAt, By: body.By, Cause: cause}
	if !lot.Terms.InSale() || lot.Terms.Lot.LinkGroup == "" {
		return s.execute(ctx, caller, in.ID, command)
	}
	endsAt, err := command.Target(&lot.Auction)
	if err != nil {
		return view.Auction{}, err
	}
	return s.amendLot(ctx, caller, lot, domain.Patch{EndsAt: &endsAt}, cause)
}

type reserveRequest struct {
	ReservePrice *domain.Money `json:"reserve_price" minimum:"0" doc:"0 removes the reserve."`
	Why
}

func (r *reserveRequest) check() error {
	if r.ReservePrice == nil {
		return invalid("reserve_price", "is required; 0 removes the reserve")
	}
	return nil
}
