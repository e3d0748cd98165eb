package control

import (
	"net/http"
	"reflect"

	"github.com/google/uuid"

	"outcry/api"
	"outcry/api/wire"
	"outcry/commands/edits"
	"outcry/domain"
	"outcry/internal/auth"
)

// corrections are the actions that put an auction right. Each needs a reason, and has a dry run with a preview.
var corrections = []Action{
	correction("correct-auction", "correct", auth.Correct,
		"Count a closed lot again without some bids, or set its price or buyer",
		func(r *wire.CorrectionRequest, promise domain.Promise, cause domain.Cause) domain.Command {
			return domain.Correct{Amends: r.Amends, Promise: promise, Cause: cause}
		}),
	correction("cancel-sale", "cancel-sale", auth.Moderate, "Cancel a lot's sale, so that nobody buys it",
		func(_ *wire.Correcting, promise domain.Promise, cause domain.Cause) domain.Command {
			return domain.CancelSale{Promise: promise, Cause: cause}
		}),
	correction("reverse-payment", "payment/reverse", auth.Moderate, "Take back a payment that was reported in error",
		func(_ *wire.Correcting, promise domain.Promise, cause domain.Cause) domain.Command {
			return domain.ReversePayment{Promise: promise, Cause: cause}
		}),
	takeDown.action("take-down-auction", "take-down", auth.Moderate,
		"Hide a listing's title, description, images and details, and withdraw it if it is open"),
	erase.action("erase-auction", "erase", auth.Administer,
		"Remove a taken-down listing's text, metadata and extra columns for good"),
}

const correctionsTag = "After the close"

func correction[Body wire.Previewable](
	id, verb string, needs auth.Permission, summary string,
	command func(*Body, domain.Promise, domain.Cause) domain.Command,
) Action {
	return steps[Body]{command: command}.action(id, verb, needs, summary)
}

// steps are a correction's command and, if it has any, the work that comes before and after that.
type steps[Body wire.Previewable] struct {
	command  func(*Body, domain.Promise, domain.Cause) domain.Command
	complete func(*api.Call, uuid.UUID, domain.Command) (domain.Command, error) // from what is stored
	followUp func(c *api.Call, id uuid.UUID, commit int64) error
}

func (s steps[Body]) handle(c *api.Call, in *api.CorrectionOf[Body]) (_ wire.Corrected, err error) {
	dryRun, promise := in.Previewing()
	command := s.command(&in.Body, promise, c.Cause)
	if s.complete != nil {
		if command, err = s.complete(c, in.ID, command); err != nil {
			return wire.Corrected{}, err
		}
	}
	if dryRun {
		return preview(c, in.ID, command)
	}
	result, err := c.Engine.Execute(c, in.ID, command)
	if err == nil && s.followUp != nil {
		err = s.followUp(c, in.ID, result.Commit)
	}
	auction, err := c.Show(&result.Auction, err)
	return wire.Corrected{Auction: auction}, err
}

func preview(c *api.Call, id uuid.UUID, command domain.Command) (wire.Corrected, error) {
	made, err := c.Corrector.Preview(c, id, command)
	auction, err := c.Show(&made.Auction, err)
	return wire.Corrected{Auction: auction, DryRun: true, Preview: made.Preview}, err
}

func (s steps[Body]) action(id, verb string, needs auth.Permission, summary string) Action {
	return Action{
		Route: api.Route{
			ID: id, Method: http.MethodPost, Path: "/v1/auctions/{id}/" + verb, Tag: correctionsTag,
			Needs: needs, Summary: summary,
		},
		Subject: "auctions", Verb: verb,
		Body: reflect.TypeFor[Body](), Command: reflect.TypeOf(s.command(new(Body), domain.Promise{}, domain.Cause{})),
		declare: func(server *api.Server, r api.Route) { api.Handle(server, r, s.handle) },
	}
}

func relist(c *api.Call, in *api.CorrectionOf[wire.RelistRequest]) error {
	dryRun, promise := in.Previewing()
	created, preview, err := c.Editor.Relist(c, in.ID, edits.Relisting{
		ID: c.NewID(), SaleID: in.Body.SaleID, Changes: in.Body.Patch, DryRun: dryRun, Promise: promise, Cause: c.Cause,
	})
	auction, err := c.Show(created, err)
	switch {
	case err != nil:
		return err
	case dryRun:
		c.Shows(in.ID) // whose text it is
		return api.WriteJSON(c.Gin, http.StatusOK, wire.Corrected{Auction: auction, DryRun: true, Preview: preview})
	}
	return api.WriteJSON(c.Gin, http.StatusCreated, wire.Corrected{Auction: auction})
}
