package web

import (
	"strings"

	"outcry/domain"
	"outcry/projections/notices"
)

// A field is a member of a request's body in people's words. Every control whose route has that member asks for it.
type field struct {
	Name, Label string
	Kind        kind
	Hint        string
	Choices     []choice
}

type choice struct{ Value, Label string }

// A kind says how a field is typed, read and said back. The browser reads it by the same name.
type kind string

const (
	kindText    kind = "text"
	kindProse   kind = "prose"
	kindLines   kind = "lines"
	kindPairs   kind = "pairs" // lines of "name: value"
	kindJSON    kind = "json"
	kindMoney   kind = "money"
	kindPercent kind = "percent" // in basis points
	kindNumber  kind = "number"
	kindNumbers kind = "numbers"
	kindSpan    kind = "span"
	kindInstant kind = "instant"
	kindLocal   kind = "local" // a time in a sale's zone, which an instant becomes if its schema takes any text
	kindTiers   kind = "tiers" // lines of "20% from 1000"
	kindSteps   kind = "steps" // lines of "5 from 100"
	kindChoice  kind = "choice"
	kindYesNo   kind = "yesno"
	kindChecks  kind = "checks"
)

type section struct {
	Title  string // shown in a long form
	Folded bool
	Fields []field
}

func ask(name, label string, as kind, hint string) field { return field{name, label, as, hint, nil} }

func choose(name, label string, choices ...choice) field {
	return field{name, label, kindChoice, "", choices}
}

func yesNo(name, label string) field {
	return field{name, label, kindYesNo, "", []choice{{"true", "Yes"}, {"false", "No"}}}
}

func choicesOf[Value ~string](values []Value, label func(string) string) (choices []choice) {
	for _, value := range values {
		choices = append(choices, choice{string(value), label(string(value))})
	}
	return choices
}

const tiersHint = "Such as 25%. Further lines such as “20% from 1000” apply to the part of the price above that."

// fieldSections are all the fields, in the order in which forms have them. A test fails for a member that is missing.
var fieldSections = []section{{Title: "What it is", Fields: []field{
	ask("bidder_id", "Bidder's id", kindText, ""),
	ask("lot_number", "Lot number", kindText, ""),
	ask("title", "Title", kindText, ""),
	ask("name", "Name", kindText, ""),
	ask("url", "Address", kindText, "It starts with https://"),
	ask("description", "Description", kindProse, ""),
	ask("terms", "Conditions of sale", kindProse, "Once there are bids, they can only be added to."),
	ask("quantity", "Quantity", kindNumber, "Bids are for one, and the buyer takes all."),
	ask("void_bidder_id", "Bidder whose bids are not to count", kindText, ""),
	ask("void_sequences", "Bids that are not to count", kindNumbers, "Their events in the timeline, such as 4, 7."),
	ask("buyer_id", "New buyer", kindText, ""),
	ask("category", "Category", kindText, ""),
	ask("seller_id", "Seller's id", kindText, ""),
	ask("consignor_id", "Consignor's id", kindText, ""),
	ask("images", "Pictures", kindLines, "One address on each line."),
	ask("details", "Details", kindPairs, "Public. One on each line, such as “Maker: Tompion”."),
	choose("role", "Role",
		choice{"support", "Support: disputes, pauses and blocks"},
		choice{"host", "Host: runs sales, acts as any bidder"},
		choice{"analyst", "Analyst: results and analytics"}, choice{"audit", "Audit: reads everything, secrets too"},
		choice{"admin", "Admin: does everything"}),
	{"types", "Notices to send", kindChecks, "With none chosen, all are sent.", choicesOf(notices.Types, words)},
	yesNo("enabled", "Enabled"),
	ask("overlap_ms", "The old secret lasts for", kindSpan, "A day if empty. 0 if it has leaked."),
}}, {Title: "Prices", Fields: []field{
	choose("currency", "Currency", choicesOf(domain.Currencies(), strings.ToUpper)...),
	ask("starting_price", "Starting price", kindMoney, ""),
	ask("reserve_price", "Reserve, if any", kindMoney, "Bidders never see it."),
	ask("low_estimate", "Low estimate", kindMoney, ""),
	ask("high_estimate", "High estimate", kindMoney, ""),
	ask("buy_now_price", "Buy-now price, if any", kindMoney, ""),
	choose("buy_now_until", "Buy-now is offered until",
		choice{"first_bid", "The first bid"}, choice{"reserve_met", "The reserve is met"}),
	ask("amount", "Amount", kindMoney, ""),
	ask("max_amount", "Maximum", kindMoney, "Outcry bids for them up to here."),
	ask("limit", "Spending limit, if any", kindMoney, "The most that they may commit across the sale."),
	ask("percent", "Per cent to take off", kindNumber, ""),
	ask("price", "New price", kindMoney, "For one unit, before premium and tax."),
}}, {Title: "Charges", Fields: []field{
	ask("premium", "Buyer's premium", kindTiers, tiersHint),
	ask("tax.hammer_basis_points", "Tax on the hammer price", kindPercent, "Such as 20%."),
	ask("tax.premium_basis_points", "Tax on the premium", kindPercent, ""),
	ask("commission", "Seller's commission", kindTiers, "Written like the premium. Bidders never see it."),
	{"inherit", "Take from the sale again", kindChecks, "A rate that is set on a lot replaces its sale's.", []choice{
		{"premium", "Premium"}, {"tax", "Tax"}, {"commission", "Commission"},
	}},
	yesNo("tax_exempt", "Exempt from tax"),
}}, {Title: "Times", Fields: []field{
	ask("time_zone", "Time zone", kindText, "Such as Europe/Berlin."),
	ask("by_ms", "Time to add", kindSpan, "Such as 15 minutes. With a minus sign it is taken off."),
	ask("starts_at", "Bidding opens", kindInstant, "If empty, as soon as it is public."),
	ask("ends_at", "Close", kindInstant, ""),
	ask("first_close_at", "First close", kindInstant, ""),
	ask("stagger_ms", "Time between closes", kindSpan, "Such as 30 seconds."),
	ask("expires_at", "New deadline", kindInstant, ""),
	ask("started_at", "Start", kindInstant, ""),
	ask("ended_at", "End", kindInstant, "Now if empty."),
	ask("running_order", "Place in the running order", kindNumber, "If not that of its number."),
	ask("link_group", "Link group", kindText, "Lots of one group close together."),
}}, {Title: "Bidding", Fields: []field{
	choose("format", "Format", choice{"timed", "Timed: bids rise in the open"}, choice{"sealed", "Sealed bids"}),
	choose("preset", "Preset",
		choice{"standard", "Standard: maxima, two-minute soft close"},
		choice{"flash", "Flash: plain bids, quick payment"},
		choice{"fixed", "Fixed: plain bids, hard close"}, choice{"proxy", "Proxy: maxima, hard close"}),
	choose("rules.pays", "With sealed bids the winner pays",
		choice{"own", "Their own bid"}, choice{"second", "The second price"}),
	yesNo("require_approval", "Only approved bidders may bid"),
}}, {Title: "Rules that differ from the preset's", Folded: true, Fields: []field{
	yesNo("rules.proxy", "Bidders may set a maximum"),
	ask("rules.increments", "Increments", kindSteps, "Such as 5, and on further lines “10 from 200”."),
	ask("rules.soft_close_window_ms", "A bid extends the close in the last", kindSpan, "0 for never."),
	ask("rules.soft_close_extension_ms", "It extends the close by", kindSpan, ""),
	ask("rules.max_extensions", "Most extensions", kindNumber, ""),
	ask("rules.max_jump_steps", "Most increments in one bid", kindNumber, "0 for no limit."),
	ask("rules.max_price", "Highest price", kindMoney, ""),
	ask("rules.payment_window_ms", "Time to pay", kindSpan, "Such as 4 days. 0 for no deadline."),
	choose("rules.second_chance", "If the winner does not pay",
		choice{"manual", "An operator decides"}, choice{"automatic", "The runner-up gets an offer"},
		choice{"off", "Nobody gets an offer"}),
	ask("rules.outage_grace_ms", "Extra time after an outage", kindSpan, ""),
	choose("rules.clock", "A bid's time is when it",
		choice{"arrival", "Arrives"}, choice{"authority", "Is decided"}),
}}, {Title: "For your own records", Folded: true, Fields: []field{
	ask("external_id", "Your own id for it", kindText, "Such as a stock number. Once set, it never changes."),
	ask("extra", "Private details", kindPairs, "One on each line, such as “Shelf: B4”."),
	ask("metadata", "Data for your programs", kindJSON, "A JSON object."),
}}}
