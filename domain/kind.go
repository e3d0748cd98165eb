package domain

import (
	"reflect"
	"slices"
	"strings"
)

// A Kind is an entry of Events: all that the rest of the program needs to know of one type of event.
type Kind struct {
	Number  int16
	Type    EventType
	Stream  StreamKind
	Meaning string
	New     func() Event

	shown shown

	// The one of these that suits its stream is set.
	command     func(Event) Command
	saleCommand func(Event) SaleCommand
	block       func(Event) SetBlock
}

// A StreamKind says whose history a stream is.
type StreamKind string

// The kinds of stream.
const (
	AuctionStream StreamKind = "auction"
	SaleStream    StreamKind = "sale"
	BidderStream  StreamKind = "bidder"
)

type auctionEvent interface {
	Event
	evolve(a *Auction, at Instant)
}

type saleEvent interface {
	Event
	evolve(s *Sale, at Instant)
}

func ofAuction[E auctionEvent](number int16, meaning string, fields shown, command func(E) Command) *Kind {
	kind := newKind[E](number, AuctionStream, meaning, fields)
	kind.command = func(e Event) Command { return command(e.(E)) }
	return kind
}

func ofSale[E saleEvent](number int16, meaning string, fields shown, command func(E) SaleCommand) *Kind {
	kind := newKind[E](number, SaleStream, meaning, fields)
	kind.saleCommand = func(e Event) SaleCommand { return command(e.(E)) }
	return kind
}

func ofBidder[E Event](number int16, meaning string, fields shown, command func(E) SetBlock) *Kind {
	kind := newKind[E](number, BidderStream, meaning, fields)
	kind.block = func(e Event) SetBlock { return command(e.(E)) }
	return kind
}

func newKind[E Event](number int16, stream StreamKind, meaning string, fields shown) *Kind {
	of := reflect.TypeFor[E]().Elem()
	create := func() Event { return reflect.New(of).Interface().(E) }
	return &Kind{Number: number, Type: create().Type(), Stream: stream, Meaning: meaning, New: create, shown: fields}
}

var kindsByType = func() map[EventType]*Kind {
	byType := map[EventType]*Kind{}
	for _, kind := range Events {
		byType[kind.Type] = kind
	}
	return byType
}()

// Kind returns the entry of Events with this name, or nil.
func (t EventType) Kind() *Kind { return kindsByType[t] }

// CommandOf returns the command whose first event this is, for an event of an auction that was decided at a given
// time. It is nil for any other event.
func CommandOf(event Event, at Instant) Command {
	kind := event.Type().Kind()
	if kind == nil || kind.command == nil {
		return nil
	}
	command := kind.command(event)
	if _, byTheClock := command.(Advance); byTheClock {
		return Advance{To: at}
	}
	return command
}

// SaleCommandOf is CommandOf for the event that follows a sale's state. A command that needs the sale's lots lacks
// what it asked of them, which their own streams record.
func SaleCommandOf(event Event, s *Sale) SaleCommand {
	kind := event.Type().Kind()
	if kind == nil || kind.saleCommand == nil {
		return nil
	}
	command := kind.saleCommand(event)
	if amend, ok := command.(AmendSale); ok {
		amend.Sequence = s.Sequence
		return amend
	}
	return command
}

// BlockOf is CommandOf for an event of a bidder.
func BlockOf(event Event) (_ SetBlock, ok bool) {
	if kind := event.Type().Kind(); kind != nil && kind.block != nil {
		return kind.block(event), true
	}
	return SetBlock{}, false
}

// A Visibility says which keys may see a field of an event. Each includes the keys of those before it.
type Visibility int

// The visibilities.
const (
	ToAuditors Visibility = iota // admin and audit keys
	ToHosts                      // which also know the reserve
	ToKeys
)

// shown names fields of a struct, between spaces, by who may see them.
type shown struct{ keys, hosts string }

// VisibilityOf says who may see a field of an event's struct, or of a struct within one. A field that nobody has
// listed is a secret.
func VisibilityOf(of reflect.Type, field string) Visibility {
	fields := shownParts[of]
	if kind := EventType(of.Name()).Kind(); kind != nil {
		fields = kind.shown
	}
	switch {
	case field == "Cause", of == reflect.TypeFor[Rules](), slices.Contains(strings.Fields(fields.keys), field):
		return ToKeys
	case slices.Contains(strings.Fields(fields.hosts), field):
		return ToHosts
	}
	return ToAuditors
}
