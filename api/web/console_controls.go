package web

import (
	"slices"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/view"
)

// A control is one write route of the API as the console offers it. The route gives its permission, its address and
// its fields, which have their words in fieldSections. If what it will do depends on how things stand, a template
// named "effect-" and the route's id says that, and may hold hidden fields.
type control struct {
	Route string // the id
	Label string // of its button
	About string // what it does, in any case
	Done  string // said afterwards; {name} is that member of the reply

	When   func(subject) bool     // whether it applies to the subject as that stands; always, if nil
	Omit   func(subject) []string // the fields that are not asked for
	Labels map[string]string      // for fields whose usual label does not fit

	Edits   bool   // its fields start with the subject's present values
	Copies  bool   // it makes another from its subject, so it too sends only what was changed
	Routine bool   // it needs no reason
	Danger  bool   // it cannot be undone
	Long    bool   // it has a page, and not a dialog
	Apart   bool   // it is for a part of its subject, so it is not among the subject's own buttons
	Then    string // the page that follows, in which {id} is the reply's
	Reveals string // the member of the reply that is shown only once
}

// withoutControl says why a write route has none. A test fails for a route that has neither.
var withoutControl = map[string]string{
	"create-token":  "a token would show its bidder's maxima to the staff",
	"place-bid":     "staff enter an absentee bid, which is the same but records who entered it",
	"place-bids":    "it is for programs, and does what many absentee bids do",
	"import-lots":   "a sale's page has a screen for it",
	"advance-clock": "it exists only on a test server",
}

// controls are in the order of their buttons.
var controls = slices.Concat(lotControls, corrections, saleControls, bidderControls, serviceControls)

func omit(names ...string) func(subject) []string { return func(subject) []string { return names } }

func status(is ...domain.Status) func(subject) bool {
	return func(s subject) bool { return slices.Contains(is, s.Lot.Status) }
}

func saleState(is ...view.SaleState) func(subject) bool {
	return func(s subject) bool { return slices.Contains(is, s.Sale.State) }
}

var (
	running     = status(domain.StatusScheduled, domain.StatusLive, domain.StatusPaused)
	saleRunning = saleState("upcoming", "open", "paused")
)

func unended(s subject) bool  { return s.Lot.Status.Open() }
func onOffer(s subject) bool  { return s.Lot.Offer != nil }
func relisted(s subject) bool { return s.Lot.RelistedAs != uuid.Nil }
func unpaid(s subject) bool   { return s.Lot.AwaitsOperator() }

var lotControls = []control{{
	Route: "create-auction", Label: "New auction", Routine: true, Long: true, Then: "/console/auctions/{id}",
	About: "An auction that is part of no sale. It is public as soon as it is made.",
}, {
	Route: "pause-auction", Label: "Pause", When: status(domain.StatusLive), Done: "Paused.",
	About: "Bids are refused and the clock stops until you resume. Linked lots stop too.",
}, {
	Route: "resume-auction", Label: "Resume", When: status(domain.StatusPaused), Done: "Resumed.",
	About: "Bidding opens again, with the time that was left. Linked lots start too.",
}, {
	Route: "reschedule-auction", Label: "Move the close", When: running, Done: "The close is moved.",
	About: "Give the time to add, or the new close. It can come earlier only while there are no bids.",
}, {
	Route: "place-absentee-bid", Label: "Absentee bid", When: status(domain.StatusLive), Done: "The bid is in.",
	About:  "It binds the bidder as their own bid would, and records who entered it. Give a bid, a maximum or both.",
	Labels: map[string]string{"amount": "Bid"},
	Omit: func(s subject) []string {
		if s.Lot.Rules.Proxy {
			return nil
		}
		return []string{"max_amount"}
	},
}, {
	Route: "buy-now", Label: "Buy now for a bidder", Omit: omit("amount"), Danger: true, Done: "Bought.",
	When:  func(s subject) bool { return s.Lot.Status == domain.StatusLive && s.Lot.BuyNowPrice != nil },
	About: "It ends the auction, and binds the bidder as if they had pressed the button.",
}, {
	Route: "amend-auction", Label: "Edit", When: unended, Edits: true, Routine: true, Long: true,
	About: "Once there are bids, only what is fair to the bidders can change. Only what you change is saved.",
	Then:  "/console/auctions/{id}",
	Omit: func(s subject) []string {
		switch {
		case s.Lot.SaleID == nil:
			return []string{"lot_number", "link_group", "running_order", "inherit"}
		case s.Lot.Status == domain.StatusDraft:
			return []string{"seller_id", "currency", "starts_at", "ends_at"}
		}
		return []string{"seller_id", "currency"}
	},
}, {
	Route: "lower-reserve", Label: "Lower the reserve", Edits: true, Done: "The reserve is lowered.",
	When:  func(s subject) bool { return running(s) && s.Lot.ReserveMet != nil },
	About: "The price does not move. 0 removes the reserve.", Labels: map[string]string{"reserve_price": "Reserve"},
}, {
	Route: "pay-offer", Label: "Record a payment", Omit: omit("bidder_id"), Routine: true,
	When:  func(s subject) bool { return onOffer(s) || s.Lot.Purchase != nil && s.Lot.Settlement == nil },
	About: "No money moves here. Record it once you have it.", Done: "The payment is recorded.",
}, {
	Route: "make-offer", Label: "Make an offer", Routine: true, Done: "The offer is made.",
	When: func(s subject) bool {
		return unpaid(s) || s.Lot.Status == domain.StatusUnsold && !onOffer(s) && s.Lot.BidCount > 0 && !relisted(s)
	},
	About:  "An unpaid lot can be offered to the runner-up, and an unsold one to any of its bidders. They may decline.",
	Labels: map[string]string{"amount": "Price, if not the usual one", "expires_at": "Deadline, if not the usual"},
	Omit: func(s subject) []string {
		if unpaid(s) {
			return []string{"bidder_id"}
		}
		return nil
	},
}, {
	Route: "extend-offer", Label: "Give more time", When: onOffer, Done: "They have more time.",
	About: "The deadline to pay moves, and the bidder is told.",
}, {
	Route: "decline-offer", Label: "Decline for the bidder", Omit: omit("bidder_id"), Done: "The offer is declined.",
	When:  func(s subject) bool { return onOffer(s) && s.Lot.Offer.Kind != domain.OfferWinner },
	About: "Use this when the bidder has told you that they do not want the lot. They get no strike.",
}, {
	Route: "cancel-offer", Label: "Cancel the offer", When: onOffer, Danger: true, Done: "The offer is cancelled.",
	About: "The offer ends now. The bidder owes nothing for the lot, gets no strike, and is told.",
}, {
	Route: "mark-unsold", Label: "Mark unsold", When: unpaid, Danger: true, Done: "The lot is marked unsold.",
	About: "The winner can no longer pay for the lot. It can still be offered to one of its bidders.",
}, {
	Route: "remove-strike", Label: "Remove the strike", Done: "The strike is removed.",
	When:  func(s subject) bool { return s.Lot.StruckID != "" },
	About: "The bidder's record no longer shows that they failed to pay for this lot.",
}, {
	Route: "void-bid", Label: "Void", When: running, Apart: true, Danger: true, Done: "The bid is void.",
	About: "The bid stays in the history, marked void, and the lot is priced without it.",
}, {
	Route: "withdraw-auction", Label: "Withdraw", When: unended, Danger: true, Done: "Withdrawn.",
	About: "Bidding ends without a winner, and every bidder is told. This cannot be undone.",
}}

var corrections = []control{{
	Route: "correct-auction", Label: "Correct the result", Done: "The result is corrected.",
	When: func(s subject) bool { return s.Lot.Outcome != nil },
	About: "Count again without some bids, or else set the price, the buyer or both. " +
		"A new buyer, or one asked for more than they bid, gets an offer that they may decline.",
}, {
	Route: "reverse-payment", Label: "Take back the payment", Done: "The payment is taken back.",
	When:  status(domain.StatusSettled),
	About: "For a payment that was recorded in error. The lot is due again. No money moves here.",
}, {
	Route: "cancel-sale", Label: "Cancel its sale", Danger: true, Done: "The sale of the lot is cancelled.",
	When: func(s subject) bool {
		sold := s.Lot.hammered() || s.Lot.Purchase != nil || onOffer(s)
		return sold && s.Lot.Status != domain.StatusCancelled && !relisted(s)
	},
	About: "Nobody buys the lot. Nobody gets a strike, and it is not offered to the runner-up.",
}, {
	Route: "relist-auction", Label: "List again", Edits: true, Copies: true, Long: true, Then: "/console/auctions/{id}",
	When: func(s subject) bool {
		free := !onOffer(s) && (s.Lot.Purchase == nil || s.Lot.Purchase.Overdue)
		return free && !unended(s) && !relisted(s) && !s.Lot.TakenDown
	},
	About: "This makes a new auction of the item, with what you change here. Each of the two names the other.",
	Omit:  omit("inherit", "external_id"),
}, {
	Route: "take-down-auction", Label: "Take down", Danger: true, Done: "The listing is taken down.",
	When:  func(s subject) bool { return !s.Lot.TakenDown },
	About: "Only admin and audit keys will see its title, description, pictures and details. This cannot be undone.",
}, {
	Route: "erase-auction", Label: "Erase", Danger: true, Done: "The listing is erased.",
	When: func(s subject) bool { return s.Lot.TakenDown && !s.Lot.Erased },
	About: "Its text, and your own data about it, leave the database for good. Its bids stay. " +
		"Backups, and what was sent to other systems, are out of reach.",
}}

var saleControls = []control{{
	Route: "create-sale", Label: "New sale", Routine: true, Long: true, Then: "/console/sales/{id}",
	About: "It stays a draft until you have added its lots and published it.",
}, {
	Route: "publish-sale", Label: "Publish", When: saleState("draft"), Routine: true, Done: "The sale is published.",
	About: "The catalogue becomes public. A sale cannot go back to being a draft.",
}, {
	Route: "pause-sale", Label: "Pause", When: saleState("open"), Done: "Lots paused: {lots_changed}.",
	About: "Every live lot of the sale refuses bids, and its clock stops until you resume.",
}, {
	Route: "resume-sale", Label: "Resume", When: saleState("open", "paused"), Omit: omit("paused_at"),
	About: "Bidding opens again, with the time that each lot had left.", Done: "Lots resumed: {lots_changed}.",
}, {
	Route: "reschedule-sale", Label: "Move the closes", When: saleRunning, Done: "Lots moved: {lots_changed}.",
	About: "Every open lot's close moves equally. They can come earlier only while none has a bid.",
}, {
	Route: "amend-sale", Label: "Edit", Edits: true, Routine: true, Long: true, Then: "/console/sales/{id}",
	About: "The fields here are those that can still change. Only those that you change are saved.",
	Omit: func(s subject) (fixed []string) {
		if s.Sale.LotCount > 0 {
			fixed = []string{"seller_id", "currency", "format", "preset", "rules"}
		}
		if s.Sale.PublishedAt != nil {
			fixed = append(fixed, "starts_at", "first_close_at", "stagger_ms", "require_approval")
		}
		return fixed
	},
}, {
	Route: "add-lots", Label: "Add a lot", Routine: true, Long: true, Then: "/console/auctions/{id}",
	About: "It needs a number, a title and a starting price. In a published sale it is public at once.",
	Omit: func(s subject) []string {
		if s.Sale.PublishedAt == nil {
			return []string{"seller_id", "currency", "inherit", "starts_at", "ends_at"}
		}
		return []string{"seller_id", "currency", "inherit"}
	},
}, {
	Route: "lower-reserves", Label: "Lower the reserves", When: saleRunning, Done: "Lots changed: {lots_changed}.",
	About: "Every open lot's reserve falls, no further than its starting price. 100 removes them all.",
}, {
	Route: "pay-sale", Label: "Record a buyer's payment", When: saleState("open", "paused", "ended"), Routine: true,
	About: "It covers all that the buyer owes in this sale. A single lot is paid on its own page.",
	Omit:  omit("auction_ids"), Done: "Lots paid: {lots_changed}.",
}, {
	Route: "approve-bidder", Label: "Approve a bidder", Edits: true, Routine: true, Done: "Approved.",
	About: "The bidder may bid in this sale. This replaces any approval that they have.",
}, {
	Route: "revoke-approval", Label: "Take back", Apart: true, Routine: true, Done: "The approval is taken back.",
	About: "The bidder loses their approval and its limit. Their bids stand.",
}, {
	Route: "withdraw-sale", Label: "Withdraw", When: saleRunning, Danger: true, Done: "Lots withdrawn: {lots_changed}.",
	About: "Bidding on every open lot ends without a winner, and every bidder is told. This cannot be undone.",
}}

var bidderControls = []control{{
	Route: "block-bidder", Label: "Block a bidder", Done: "Blocked.",
	About: "Their new bids are refused on every lot. The bids that they have made stand.",
}, {
	Route: "unblock-bidder", Label: "Lift the block", Done: "The block is lifted.",
	About: "They may bid again. Bids that were voided stay void.",
}, {
	Route: "block-and-void", Label: "Block and void open bids", Danger: true,
	Done:  "Blocked. Bids voided: {bid_count}.",
	About: "Their new bids are refused, and every lot that is still open is priced without their bids.",
}}

var serviceControls = []control{{
	Route: "declare-outage", Label: "Declare an outage", Danger: true, Done: "The outage is on record.",
	About: "For a time in which bidders could not bid, and Outcry could not tell. Every close that it threatened " +
		"moves later, in every sale. It cannot be taken back, so declare a short one, and another if need be.",
}, {
	Route: "create-key", Label: "New key", Reveals: "key",
	About: "Its name is recorded with everything that it changes.",
}, {
	Route: "revoke-key", Label: "Revoke", Danger: true, Done: "The key is revoked.",
	When:  func(s subject) bool { return s.Key.RevokedAt == nil },
	About: "Every program and console session that uses the key stops working. This cannot be undone.",
}, {
	Route: "create-webhook", Label: "New webhook", Reveals: "secret",
	About: "Notices are sent to this address from now on.",
}, {
	Route: "resend-webhooks", Label: "Send again now", Omit: omit("delivery_id"),
	When:  func(s subject) bool { return s.Webhook.Enabled && s.Webhook.Pending+s.Webhook.Dead > 0 },
	About: "What has not been delivered is tried now, with a fresh run of retries.", Done: "Due now: {deliveries}.",
}, {
	Route: "change-webhook", Label: "Edit", Edits: true, Done: "The webhook is changed.",
	About: "While it is not enabled, its notices wait.",
}, {
	Route: "rotate-webhook-secret", Label: "New secret", Reveals: "secret",
	About: "Calls are signed with the new secret at once, and for a time with the old one too.",
}, {
	Route: "delete-webhook", Label: "Delete", Danger: true, Then: "/console/webhooks",
	About: "Nothing more is sent to it, and what waits for it is dropped. This cannot be undone.",
}}
