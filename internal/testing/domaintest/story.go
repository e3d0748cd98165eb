// Package domaintest runs one auction in memory, as its owner would, for the tests of the
// rules and of whatever reads a history. It can also draw a whole history at random.
package domaintest

import (
	"maps"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/domain"
)

// Start is when every story begins.
var Start = domain.InstantOf(time.Date(2030, 1, 31, 17, 0, 0, 0, time.UTC))

// A Step is an event and when it was decided.
type Step struct {
	Event domain.Event
	Time  domain.Instant
}

// An Ask is a command, with the world around the auction when it came.
type Ask struct {
	Command domain.Command
	Now     domain.Instant
	Delay   time.Duration
	Blocked map[string]bool
	Account domain.Account
}

// A Story is an auction, the events that led to it, and the world around it.
type Story struct {
	*domain.State
	Steps []Step
	Asked []Ask // every command, refused or not

	Now     domain.Instant // when the next command is received
	Delay   time.Duration  // how long it then waits for the owner
	Blocked map[string]bool
	Account domain.Account

	t require.TestingT
}

// Terms returns an auction's terms under a preset, from "seller" at a starting price of 1000.
func Terms(preset domain.Preset) domain.Terms {
	rules, err := preset.Rules(domain.Overrides{})
	if err != nil {
		panic(err)
	}
	return domain.Terms{
		Title: "Oak clock", SellerID: "seller", Currency: "USD", StartingPrice: 1000, Preset: preset, Rules: rules,
	}
}

// Sealed returns the same terms for sealed bids.
func Sealed(t domain.Terms, pays domain.Pays) domain.Terms {
	rules, err := domain.Sealed.Rules(t.Rules, &t.Preset, domain.Overrides{Pays: &pays, Clock: &t.Rules.Clock})
	if err != nil {
		panic(err)
	}
	t.Format, t.Rules, t.BuyNowPrice = domain.Sealed, rules, 0
	return t
}

// Blank returns a story in which nothing has happened.
func Blank(t require.TestingT) *Story {
	id := uuid.MustParse("01b9a3c0-0000-7000-8000-000000000001")
	return &Story{State: &domain.State{Auction: domain.Auction{ID: id}}, Now: Start, Blocked: map[string]bool{}, t: t}
}

// New returns the story of an auction that has just been created, and ends in an hour.
func New(t require.TestingT, terms domain.Terms) *Story {
	s := Blank(t)
	s.Do(domain.Create{Terms: terms, EndsAt: Start.Add(time.Hour)})
	return s
}

// Try decides a command, after whatever is due by its time, and applies its events.
func (s *Story) Try(command domain.Command) ([]domain.Event, error) {
	s.note(command)
	facts := s.facts()
	due := facts.ReceivedAt
	if _, bidding := command.(domain.PlaceBid); bidding && s.Sequence > 0 {
		due = s.Terms.Rules.TimeOf(facts.ReceivedAt, facts.DecidedAt)
	}
	if _, outage := command.(domain.ApplyOutage); !outage {
		s.advance(due)
	}
	events, err := s.decide(command, facts)
	s.apply(events, facts.DecidedAt)
	return events, err
}

// Foresee is a dry run of a command on the auction as it stands.
func (s *Story) Foresee(command domain.Command) ([]domain.Event, error) {
	return s.decide(command, s.facts())
}

func (s *Story) decide(command domain.Command, facts domain.Facts) ([]domain.Event, error) {
	if _, bidding := command.(domain.PlaceBid); bidding {
		facts.Account = s.Account
	}
	facts.Accounts = func(string) domain.Account { return s.Account }
	if s.NeedsRecount(command) {
		facts.Recount = new(domain.Recount)
		for _, step := range s.Steps {
			facts.Recount.Add(step.Event)
		}
	}
	return domain.Decide(s.State, command, facts)
}

// Repeat is Try for what another story was asked.
func (s *Story) Repeat(ask Ask) ([]domain.Event, error) {
	s.Now, s.Delay, s.Blocked, s.Account = ask.Now, ask.Delay, maps.Clone(ask.Blocked), ask.Account
	return s.Try(ask.Command)
}

func (s *Story) note(command domain.Command) {
	s.Asked = append(s.Asked, Ask{command, s.Now, s.Delay, maps.Clone(s.Blocked), s.Account})
}

// Do is Try for a command that must go through.
func (s *Story) Do(command domain.Command) []domain.Event {
	events, err := s.Try(command)
	require.NoError(s.t, err)
	return events
}

// Bid places a bid under a fresh key. An amount of 0 is left out.
func (s *Story) Bid(bidderID string, amount, maxAmount domain.Money) []domain.Event {
	return s.Place(domain.Bid{BidderID: bidderID, Amount: amount, MaxAmount: maxAmount})
}

// Place places any bid under a fresh key.
func (s *Story) Place(bid domain.Bid) []domain.Event {
	bid.IdempotencyKey = "key-" + strconv.Itoa(len(s.Steps)+1)
	return s.Do(domain.PlaceBid{Bid: bid})
}

// RunTo moves the time to an instant, and returns the events of whatever fell due.
func (s *Story) RunTo(instant domain.Instant) []domain.Event {
	s.Now = instant
	s.note(domain.Advance{To: instant})
	return s.advance(instant)
}

func (s *Story) advance(to domain.Instant) (all []domain.Event) {
	for s.Due() != 0 && s.Due() <= to {
		facts := s.facts()
		events, err := domain.Decide(s.State, domain.Advance{To: to}, facts)
		require.NoError(s.t, err)
		require.NotEmpty(s.t, events)
		s.apply(events, facts.DecidedAt)
		all = append(all, events...)
	}
	return all
}

func (s *Story) facts() domain.Facts {
	facts := domain.Facts{
		ReceivedAt: s.Now, DecidedAt: s.Now.Add(s.Delay),
		Blocked: func(bidderID string) bool { return s.Blocked[bidderID] },
		Secret:  func() domain.Digest { return domain.Digest{1, 2, 3} },
	}
	if len(s.Steps) > 0 {
		facts.DecidedAt = max(facts.DecidedAt, s.Steps[len(s.Steps)-1].Time)
	}
	return facts
}

func (s *Story) apply(events []domain.Event, at domain.Instant) {
	for _, event := range events {
		s.Evolve(event, at)
		s.Steps = append(s.Steps, Step{event, at})
	}
}
