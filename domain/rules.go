package domain

import (
	"cmp"
	"slices"
)

// A Clock says which of a bid's two stamps is its time.
type Clock string

// The clocks.
const (
	ClockArrival   Clock = "arrival"   // when the request had arrived
	ClockAuthority Clock = "authority" // when the owner took it up
)

// SecondChance says what follows when the winner does not pay.
type SecondChance string

// The kinds of second chance.
const (
	SecondChanceOff       SecondChance = "off"
	SecondChanceManual    SecondChance = "manual"
	SecondChanceAutomatic SecondChance = "automatic"
)

const (
	minute Millis = 60_000
	hour          = 60 * minute
	day           = 24 * hour
)

// Rules are how an auction is run. A duration of 0 turns its feature off.
type Rules struct {
	Proxy              bool         `json:"proxy"`
	Clock              Clock        `json:"clock"`
	SoftCloseWindow    Millis       `json:"soft_close_window_ms"`
	SoftCloseExtension Millis       `json:"soft_close_extension_ms"`
	MaxExtensions      int          `json:"max_extensions"`
	MaxJumpSteps       int64        `json:"max_jump_steps"` // 0: no limit
	MaxPrice           Money        `json:"max_price"`
	PaymentWindow      Millis       `json:"payment_window_ms"`
	SecondChance       SecondChance `json:"second_chance"`
	OutageGrace        Millis       `json:"outage_grace_ms"`
	Increments         Increments   `json:"increments"`
	Pays               Pays         `json:"pays,omitzero" enum:"own,second" doc:"Only for sealed bids."`
}

// A Preset names a ready set of rules.
type Preset string

// The presets.
const (
	PresetStandard Preset = "standard"
	PresetFlash    Preset = "flash"
	PresetFixed    Preset = "fixed"
	PresetProxy    Preset = "proxy"
)

var presetIncrements = Increments{
	{0, 50}, {1000, 100}, {5000, 200}, {10_000, 500}, {25_000, 1000},
	{50_000, 2500}, {100_000, 5000}, {250_000, 10_000}, {500_000, 25_000},
}

var presets = map[Preset]Rules{
	PresetStandard: {
		Proxy: true, Clock: ClockArrival, Increments: presetIncrements, MaxJumpSteps: 100, MaxPrice: MaxMoney,
		SoftCloseWindow: 2 * minute, SoftCloseExtension: 2 * minute, MaxExtensions: 1000,
		PaymentWindow: 4 * day, SecondChance: SecondChanceManual, OutageGrace: 2 * minute,
	},
	PresetFlash: {
		Clock: ClockAuthority, Increments: presetIncrements, MaxJumpSteps: 100, MaxPrice: 100_000_000,
		SoftCloseWindow: 10_000, SoftCloseExtension: 30_000, MaxExtensions: 20,
		PaymentWindow: 3 * minute, SecondChance: SecondChanceAutomatic,
	},
	PresetFixed: {
		Clock: ClockAuthority, Increments: presetIncrements, MaxPrice: MaxMoney, SecondChance: SecondChanceOff,
	},
	PresetProxy: {
		Proxy: true, Clock: ClockArrival, Increments: presetIncrements, MaxPrice: MaxMoney,
		SecondChance: SecondChanceOff,
	},
}

// Overrides replace single fields of a set of rules.
type Overrides struct {
	Proxy              *bool         `json:"proxy,omitzero"`
	Clock              *Clock        `json:"clock,omitzero"`
	SoftCloseWindow    *Millis       `json:"soft_close_window_ms,omitzero"`
	SoftCloseExtension *Millis       `json:"soft_close_extension_ms,omitzero"`
	MaxExtensions      *int          `json:"max_extensions,omitzero"`
	MaxJumpSteps       *int64        `json:"max_jump_steps,omitzero"`
	MaxPrice           *Money        `json:"max_price,omitzero"`
	PaymentWindow      *Millis       `json:"payment_window_ms,omitzero"`
	SecondChance       *SecondChance `json:"second_chance,omitzero"`
	OutageGrace        *Millis       `json:"outage_grace_ms,omitzero"`
	Increments         *Increments   `json:"increments,omitzero"`
	Pays               *Pays         `json:"pays,omitzero" enum:"own,second" doc:"Only for sealed bids."`
}

// Rules returns the preset's rules for a timed auction, with overrides.
func (p Preset) Rules(o Overrides) (Rules, error) { return Timed.Rules(Rules{}, &p, o) }

// Rules returns r with overrides or, if a preset is named, that preset's rules for the format with them.
// The empty preset is the standard one. It fails if the result contradicts itself or the format.
func (f Format) Rules(r Rules, preset *Preset, o Overrides) (Rules, error) {
	if preset != nil {
		base, known := presets[cmp.Or(*preset, PresetStandard)]
		if !known {
			return Rules{}, invalid("preset", "must be standard, flash, fixed or proxy")
		}
		r = formats[f].adapt(base, r)
	}
	set(&r.Proxy, o.Proxy)
	set(&r.Clock, o.Clock)
	set(&r.SoftCloseWindow, o.SoftCloseWindow)
	set(&r.SoftCloseExtension, o.SoftCloseExtension)
	set(&r.MaxExtensions, o.MaxExtensions)
	set(&r.MaxJumpSteps, o.MaxJumpSteps)
	set(&r.MaxPrice, o.MaxPrice)
	set(&r.PaymentWindow, o.PaymentWindow)
	set(&r.SecondChance, o.SecondChance)
	set(&r.OutageGrace, o.OutageGrace)
	set(&r.Increments, o.Increments)
	set(&r.Pays, o.Pays)
	if err := cmp.Or(formats[f].validate(&r, 0), r.validate()); err != nil {
		return Rules{}, err
	}

	// Asking for a feature that an inherited zero would silently disable is a slip.
	if o.SoftCloseWindow != nil && r.SoftCloseWindow > 0 && o.MaxExtensions == nil && r.MaxExtensions == 0 {
		return Rules{},
			invalid("rules.max_extensions", "is 0 in this preset, so the soft close would never extend; set it")
	}
	if o.SecondChance != nil && r.SecondChance != SecondChanceOff && o.PaymentWindow == nil && r.PaymentWindow == 0 {
		return Rules{}, invalid("rules.second_chance", "needs a payment_window_ms above 0")
	}
	return r, nil
}

func set[T any](field, override *T) {
	if override != nil {
		*field = *override
	}
}

func (r *Rules) validate() error {
	switch {
	case r.Clock != ClockArrival && r.Clock != ClockAuthority:
		return invalid("rules.clock", "must be arrival or authority")
	case !slices.Contains([]SecondChance{SecondChanceOff, SecondChanceManual, SecondChanceAutomatic}, r.SecondChance):
		return invalid("rules.second_chance", "must be off, manual or automatic")
	case r.SoftCloseWindow > 0 && r.SoftCloseExtension == 0:
		return invalid("rules.soft_close_extension_ms", "must be above 0 while soft_close_window_ms is")
	}
	return cmp.Or(
		within("rules.soft_close_window_ms", r.SoftCloseWindow, 0, 30*day),
		within("rules.soft_close_extension_ms", r.SoftCloseExtension, 0, 30*day),
		within("rules.max_extensions", r.MaxExtensions, 0, 1e9),
		within("rules.max_jump_steps", r.MaxJumpSteps, 0, int64(MaxMoney)),
		within("rules.max_price", r.MaxPrice, 1, MaxMoney),
		within("rules.payment_window_ms", r.PaymentWindow, 0, 366*day),
		within("rules.outage_grace_ms", r.OutageGrace, 0, day),
		r.Increments.validate(),
	)
}

// TimeOf returns the time of a bid with these stamps.
func (r *Rules) TimeOf(receivedAt, decidedAt Instant) Instant {
	if r.Clock == ClockArrival {
		return receivedAt
	}
	return decidedAt
}
