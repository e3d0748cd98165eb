package control

import (
	"net/http"
	"reflect"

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
}

const correctionsTag = "After the close"

func correction[Body wire.Previewable](
	id, verb string, needs auth.Permission, summary string,
	command func(*Body, domain.Promise, domain.Cause) domain.Command,
) Action {
	handle := func(c *api.Call, in *api.CorrectionOf[Body]) (wire.Corrected, error) {
		dryRun, promise := in.Previewing()
		if !dryRun {
			auction, err := c.Execute(in.ID, command(&in.Body, promise, c.Cause))
			return wire.Corrected{Auction: auction}, err
		}
		made, err := c.Corrector.Preview(c, in.ID, command(&in.Body, promise, c.Cause))
		auction, err := c.Show(&made.Auction, err)
		return wire.Corrected{Auction: auction, DryRun: true, Preview: made.Preview}, err
	}
	return Action{
		Route: api.Route{
			ID: id, Method: http.MethodPost, Path: "/v1/auctions/{id}/" + verb, Tag: correctionsTag,
			Needs: needs, Summary: summary,
		},
		Subject: "auctions", Verb: verb,
		Body: reflect.TypeFor[Body](), Command: reflect.TypeOf(command(new(Body), domain.Promise{}, domain.Cause{})),
		declare: func(s *api.Server, r api.Route) { api.Handle(s, r, handle) },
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
		return api.WriteJSON(c.Gin, http.StatusOK, wire.Corrected{Auction: auction, DryRun: true, Preview: preview})
	}
	return api.WriteJSON(c.Gin, http.StatusCreated, wire.Corrected{Auction: auction})
}
