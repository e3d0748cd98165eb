package control

import (
	"cmp"
	"slices"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/auth"
)

// Actions are the operator's commands that are a POST on one auction or sale. An entry here is all that the API needs
// for one: its route, its place in the OpenAPI document and its subcommand follow.
var Actions = slices.Concat(steering, corrections)

var steering = []Action{
	onAuction("pause-auction", "pause", auth.Pause, "Stop an auction's clock",
		func(_ *wire.Why, cause domain.Cause) domain.Command { return domain.Pause{Cause: cause} }),
	onAuction("resume-auction", "resume", auth.Pause, "Start the clock again, with the time that was left",
		func(_ *wire.Why, cause domain.Cause) domain.Command { return domain.Resume{Cause: cause} }),
	onAuction("withdraw-auction", "withdraw", auth.ManageAuctions, "End an open auction without an outcome",
		func(_ *wire.Why, cause domain.Cause) domain.Command { return domain.Withdraw{Cause: cause} }),
	onAuction("lower-reserve", "lower-reserve", auth.ManageAuctions, "Lower or remove the reserve",
		func(r *wire.ReserveRequest, cause domain.Cause) domain.Command {
			return domain.LowerReserve{ReservePrice: *cmp.Or(r.ReservePrice, new(domain.Money)), Cause: cause}
		}),
	offering,
	onAuction("extend-offer", "offer/extend", auth.Pause, "Give the open offer more time",
		func(r *wire.OfferExtension, cause domain.Cause) domain.Command {
			return domain.ExtendOffer{ExpiresAt: r.ExpiresAt, Cause: cause}
		}),
	onAuction("cancel-offer", "offer/cancel", auth.ManageAuctions, "End the open offer, without a strike",
		func(_ *wire.Why, cause domain.Cause) domain.Command { return domain.CancelOffer{Cause: cause} }),
	onAuction("mark-unsold", "mark-unsold", auth.ManageAuctions, "Give up on a lot whose winner did not pay",
		func(_ *wire.Why, cause domain.Cause) domain.Command { return domain.MarkUnsold{Cause: cause} }),
	onAuction("remove-strike", "strike/remove", auth.Correct, "Take back the strike that this auction gave",
		func(_ *wire.Why, cause domain.Cause) domain.Command { return domain.RemoveStrike{Cause: cause} }),

	onSale("pause-sale", "pause", auth.Pause, "Stop the clock of every live lot",
		func(_ *wire.Why, cause domain.Cause) domain.SaleCommand { return each(domain.Pause{Cause: cause}) }),
	onSale("resume-sale", "resume", auth.Pause, "Start the clock of every paused lot",
		func(r *wire.SaleResumption, cause domain.Cause) domain.SaleCommand {
			return each(domain.Resume{PausedAt: r.PausedAt, Cause: cause})
		}),
	onSale("withdraw-sale", "withdraw", auth.ManageAuctions, "Withdraw every open lot",
		func(_ *wire.Why, cause domain.Cause) domain.SaleCommand { return each(domain.Withdraw{Cause: cause}) }),
	onSale("reschedule-sale", "reschedule", auth.Reschedule, "Move the close of every open lot equally",
		func(r *wire.SaleShift, cause domain.Cause) domain.SaleCommand {
			return each(domain.Reschedule{By: r.By, Cause: cause})
		}).cumulative(),
	onSale("lower-reserves", "lower-reserves", auth.ManageAuctions, "Take a percentage off every open lot's reserve",
		func(r *wire.ReserveCut, cause domain.Cause) domain.SaleCommand {
			return domain.LowerReserves{Percent: r.Percent, Cause: cause}
		}).cumulative(),
	onSale("pay-sale", "pay", auth.ReportPayment, "Report a buyer's payment of all that is due",
		func(r *wire.SalePayment, cause domain.Cause) domain.SaleCommand {
			return domain.PayLots{BidderID: r.BidderID, Lots: r.AuctionIDs, Total: r.Total, Cause: cause}
		}),
}

func each(command domain.Command) domain.SaleCommand { return domain.EachLot{Command: command} }

// check refuses what neither a body's schema nor its command can.
func check(body wire.Asking, caller auth.Caller) error {
	switch r := body.(type) {
	case wire.ReserveRequest:
		if r.ReservePrice == nil {
			return api.Invalid("reserve_price", "is required; 0 removes the reserve")
		}
	case wire.SaleShift:
		if r.By == 0 {
			return api.Invalid("by_ms", "is required, and must not be 0")
		}
		if r.By < 0 {
			return caller.Require(closeEarlier)
		}
	}
	return nil
}
