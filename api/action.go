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

// action declares a POST that runs one command.
func action(id, path, summary string, needs auth.Permission) Route {
	return Route{ID: id, Method: http.MethodPost, Path: path, Tag: controlTag, Needs: needs, Summary: summary}
}

// cumulative marks a route whose effect adds up when it runs twice.
func (r Route) cumulative() Route {
	r.Cumulative = true
	return r
}

// An actionBody embeds Why, and may have a check of its own.
type actionBody[Body any] interface {
	*Body
	cause(auth.Caller) (domain.Cause, error)
	check(auth.Caller) error
}

func (*Why) check(auth.Caller) error { return nil }

// openBody returns an action's checked body and its cause.
func openBody[Body any, B actionBody[Body]](in *optionalBody[Body], caller auth.Caller) (*Body, domain.Cause, error) {
	body := in.body()
	cause, err := B(body).cause(caller)
	return body, cause, cmp.Or(err, B(body).check(caller))
}

// auctionAction declares an action on one auction, which answers with the auction.
func auctionAction[Body any, B actionBody[Body]](s *Server, r Route, command func(*Body, domain.Cause) domain.Command) {
	route(s, r, func(ctx context.Context, caller auth.Caller, in *optionalBody[Body]) (view.Auction, error) {
		body, cause, err := openBody[Body, B](in, caller)
		if err != nil {
			return view.Auction{}, err
		}
		return s.execute(ctx, caller, in.ID, command(body, cause))
	})
}
