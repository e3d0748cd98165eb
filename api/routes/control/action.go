package control

import (
	"net/http"
	"reflect"

	"github.com/google/uuid"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/auth"
)

// An Action is a POST that sends one command to an auction, and answers with the auction, or to a sale, and answers
// with wire.ChangedLots.
type Action struct {
	api.Route
	Subject string       // auctions or sales
	Verb    string       // the path after the subject's id, as in offer/cancel
	Body    reflect.Type // wire.Why, or a struct that embeds it
	Command reflect.Type // of what it sends

	declare func(*api.Server, api.Route)
}

func onAuction[Body wire.Asking](
	id, verb string, needs auth.Permission, summary string, command func(*Body, domain.Cause) domain.Command,
) Action {
	return newAction("auctions", verb, api.Route{ID: id, Needs: needs, Summary: summary}, command, (*api.Call).Execute)
}

func onSale[Body wire.Asking](
	id, verb string, needs auth.Permission, summary string, command func(*Body, domain.Cause) domain.SaleCommand,
) Action {
	route := api.Route{
		ID: id, Needs: needs, Summary: summary, Timeout: api.WholeSaleTimeout,
		Description: "Lots in no state to take it are passed over. If any other refuses, nothing changes.",
	}
	return newAction("sales", verb, route, command, executeOnSale)
}

func executeOnSale(c *api.Call, id uuid.UUID, command domain.SaleCommand) (wire.ChangedLots, error) {
	result, err := c.Engine.ExecuteSale(c, id, command)
	return wire.ChangedLots{LotsChanged: len(result.Changed), AuctionIDs: result.Changed}, api.NamingLots(err, "")
}

func newAction[Body wire.Asking, Command, Reply any](
	subject, verb string, route api.Route,
	command func(*Body, domain.Cause) Command, execute func(*api.Call, uuid.UUID, Command) (Reply, error),
) Action {
	route.Method, route.Path, route.Tag = http.MethodPost, "/v1/"+subject+"/{id}/"+verb, "Live control"
	handle := func(c *api.Call, in *api.OptionalBody[Body]) (reply Reply, _ error) {
		if err := check(*in.Body, c.Caller); err != nil {
			return reply, err
		}
		return execute(c, in.ID, command(in.Body, c.Cause))
	}
	return Action{
		Route: route, Subject: subject, Verb: verb,
		Body: reflect.TypeFor[Body](), Command: reflect.TypeOf(command(new(Body), domain.Cause{})),
		declare: func(s *api.Server, r api.Route) { api.Handle(s, r, handle) },
	}
}

// cumulative marks an action whose effect adds up when it runs twice.
func (a Action) cumulative() Action {
	a.Cumulative = true
	return a
}
