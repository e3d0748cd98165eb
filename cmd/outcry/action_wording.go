package main

import (
	"reflect"

	"outcry/api"
	"outcry/api/routes/control"
	"outcry/api/wire"
)

// likeActions are routes with a handler of their own that a client calls just as it calls an action.
var likeActions = []control.Action{
	{
		Route:   api.Route{ID: "reschedule-auction", Summary: "Move the close"},
		Subject: "auctions", Verb: "reschedule", Body: reflect.TypeFor[wire.RescheduleRequest](),
	},
	{
		Route:   api.Route{ID: "pay-offer", Summary: "Report a payment"},
		Subject: "auctions", Verb: "offer/pay", Body: reflect.TypeFor[wire.PaymentRequest](),
	},
}

// A wording is where a subcommand differs from what its action's declaration gives. Each part is optional.
type wording struct {
	name, help string
	example    string // what follows the id
	flags      tags
}

// tags are kong's, by the JSON name of their field.
type tags = map[string]string

const (
	buyerArgument = `arg:"" help:"The buyer's id."`
	shiftHelp     = `help:"How much later, as in 15m, or earlier, as in --by=-15m."`
)

// wordings are by route id. A new action needs no entry.
var wordings = map[string]wording{
	"pause-auction":    {help: "Stop the clock.", example: "--reason storm"},
	"resume-auction":   {help: "Start the clock again."},
	"withdraw-auction": {help: "End the auction without an outcome, for good.", example: "--reason damaged"},
	"reschedule-auction": {example: "--by 15m", flags: tags{
		"ends_at": `name:"to" help:"The new close, in RFC 3339." required:"" xor:"when"`,
		"by_ms":   shiftHelp + ` required:"" xor:"when"`,
	}},
	"lower-reserve": {example: "800", flags: tags{
		"reserve_price": `arg:"" name:"reserve" help:"The new reserve; 0 for none."`,
	}},
	"pay-offer": {name: "pay", example: "ann", flags: tags{"bidder_id": buyerArgument}},
	"make-offer": {name: "offer", example: "--amount 750", flags: tags{
		"bidder_id": `help:"To whom. By default, the runner-up." placeholder:"ID"`,
		"amount": `help:"The price. By default, the runner-up's highest bid; ` +
			`on an unsold lot, the last price or their bid if that is lower."`,
		"expires_at": `help:"Until when, in RFC 3339. By default, one payment window."`,
	}},
	"extend-offer": {example: "2031-05-11T12:00:00Z", flags: tags{
		"expires_at": `arg:"" help:"The new expiry, in RFC 3339."`,
	}},

	"correct-auction": {example: "--void-bidder mallory --reason shill --dry-run", flags: tags{
		"void_sequences": `name:"void-bids" placeholder:"SEQUENCE"`,
	}},
	"cancel-sale": {example: "--reason broken"},

	"pause-sale":    {example: "--reason storm"},
	"withdraw-sale": {help: "Withdraw every open lot, for good.", example: "--reason cancelled"},
	"reschedule-sale": {help: "Move the close of every open lot.", example: "--by 15m", flags: tags{
		"by_ms": shiftHelp,
	}},
	"lower-reserves": {help: "Lower every open lot's reserve by a percentage.", example: "--percent 10", flags: tags{
		"percent": `help:"From 1 to 100, which removes them."`,
	}},
	"pay-sale": {help: "Report that a buyer has paid all that is due.", example: "ann", flags: tags{
		"bidder_id":   buyerArgument,
		"auction_ids": `name:"auctions" help:"Exactly these lots. By default, all that is due." placeholder:"ID"`,
	}},
}
