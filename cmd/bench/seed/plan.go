package seed

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// A Plan describes auctions that are alike but for their titles, sellers and bidders.
type Plan struct {
	Auctions int
	Bids     int           // already on each
	Bidders  int           // who take turns on each
	Rules    *domain.Rules // nil: the standard preset, with no limit on a jump
	Now      time.Time     // zero: the present
	EndsAt   time.Time     // zero: spread over the week after next
	Stagger  time.Duration // from each close to the next, after EndsAt; the auctions then take the partitions in turn
	Leader   string        // places one more bid on each
	Sealed   bool          // at the second price, and with no grace, so that a restart does not move the close
	Finished bool          // closed and paid over the last 90 days; some had no bids or missed their reserve
}

const (
	// Amounts start in the presets' last band, where the step no longer changes.
	startingPrice, step domain.Money = 500_000, 25_000

	population = 50_000 // of bidders
	day        = 24 * time.Hour
)

var (
	woods  = strings.Fields("Walnut Oak Mahogany Rosewood Ebony Maple Cherry")
	things = strings.Fields("clock cabinet mirror table chair bureau chest stool frame barometer bookcase")
)

// Bids in flight together overtake each other by more steps than the preset allows.
var unlimited, _ = domain.PresetStandard.Rules(domain.Overrides{MaxJumpSteps: new(int64(0))})

var secondPrice, _ = domain.Sealed.Rules(domain.Rules{}, new(domain.PresetStandard),
	domain.Overrides{Pays: new(domain.PaysSecond), OutageGrace: new(domain.Millis(0))})

// Terms returns those of the plan's auction with this index.
func (p Plan) Terms(auction int) domain.Terms {
	thing := things[auction%len(things)]
	terms := domain.Terms{
		Title:       woods[auction%len(woods)] + " " + thing + " " + strconv.Itoa(auction),
		Description: "English, about 1880. Sound, with light wear.",
		Category:    thing, SellerID: "seller-" + strconv.Itoa(auction%1000),
		Currency: "USD", StartingPrice: startingPrice,
		Preset: domain.PresetStandard, Rules: *cmp.Or(p.Rules, &unlimited),
	}
	if p.Sealed {
		terms.Format, terms.Rules = domain.Sealed, secondPrice
	}
	if p.Finished && auction%10 == 1 {
		terms.ReservePrice = Amount(p.Bids)
	}
	return terms
}

// Bid returns the nth bid on an auction, from 0: one step above the bid before it, from
// another bidder. Every fourth is a maximum.
func (p Plan) Bid(auction, n int) (bidder int, amount domain.Money, isMaximum bool) {
	const prime = 7919 // scatters an auction's bidders over the population
	return (auction*31 + n%p.Bidders*prime) % population, Amount(n), n%4 == 3 && !p.Sealed
}

// Amount returns that of the nth bid on any auction.
func Amount(n int) domain.Money { return startingPrice + step*domain.Money(n) }

// BidderOf returns the id of who places the nth bid on the plan's first auction.
func (p Plan) BidderOf(n int) string {
	bidder, _, _ := p.Bid(0, n)
	return Bidder(bidder)
}

// AppendBidder appends the id of the bidder with this number.
func AppendBidder(b []byte, bidder int) []byte {
	return strconv.AppendInt(append(b, "user-"...), int64(100_000+bidder), 10)
}

// Bidder returns the id of the bidder with this number.
func Bidder(bidder int) string { return string(AppendBidder(nil, bidder)) }

// write works on a block of auctions at a time, whose bids interleave as live ones do.
func (p Plan) write(s *seeder) []uuid.UUID {
	const block = 10_000
	now, ids := domain.InstantOf(cmp.Or(p.Now, time.Now())), make([]uuid.UUID, 0, p.Auctions)
	for first := 0; first < p.Auctions; first += block {
		streams := make([]eventlog.Stream, min(block, p.Auctions-first))
		for i := range streams {
			streams[i].ID = eventlog.NewID()
			if p.Stagger > 0 {
				streams[i].ID[15] = byte(first + i)
			}
			ids = append(ids, streams[i].ID)
			startsAt, endsAt := p.schedule(first+i, now)
			s.decide(&streams[i], domain.Create{Terms: p.Terms(first + i), EndsAt: endsAt}, startsAt)
		}
		for n := range p.Bids {
			for i := range streams {
				p.bid(s, &streams[i], first+i, n)
			}
		}
		for i := 0; p.Leader != "" && i < len(streams); i++ {
			bid := domain.Bid{BidderID: p.Leader, IdempotencyKey: uuid.NewString(), Amount: Amount(p.Bids)}
			s.decide(&streams[i], domain.PlaceBid{Bid: bid}, streams[i].Time.Add(time.Minute))
		}
		for i := 0; p.Finished && i < len(streams); i++ {
			finish(s, &streams[i])
		}
	}
	return ids
}

func (p Plan) schedule(auction int, now domain.Instant) (startsAt, endsAt domain.Instant) {
	share := func(d time.Duration) time.Duration { return d / time.Duration(p.Auctions) * time.Duration(auction) }
	switch {
	case p.Finished:
		endsAt = now.Add(share(90*day) - 91*day)
		return endsAt.Add(-7 * day), endsAt
	case p.EndsAt.IsZero():
		return now.Add(-day), now.Add(7*day + share(7*day))
	}
	return now.Add(-day), domain.InstantOf(p.EndsAt).Add(p.Stagger * time.Duration(auction))
}

func (p Plan) bid(s *seeder, stream *eventlog.Stream, auction, n int) {
	if p.Finished && auction%10 == 9 {
		return
	}
	bidder, amount, isMaximum := p.Bid(auction, n)
	bid := domain.Bid{BidderID: Bidder(bidder), IdempotencyKey: uuid.NewString(), Amount: amount}
	if isMaximum {
		bid.Amount, bid.MaxAmount = 0, amount
	}
	s.decide(stream, domain.PlaceBid{Bid: bid}, stream.Time.Add(12*time.Hour/time.Duration(p.Bids)))
}

func finish(s *seeder, stream *eventlog.Stream) {
	endsAt := stream.Auction.EndsAt
	s.decide(stream, domain.Advance{To: endsAt}, endsAt)
	if offer := stream.Auction.Offer; offer != nil {
		s.decide(stream, domain.Pay{BidderID: offer.BidderID}, endsAt.Add(time.Hour))
	}
}
