package scenarios

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/must"
	"outcry/cmd/bench/seed"
	"outcry/domain"
)

// flashStep is small enough that a minute of bids stays under the preset's highest price.
const flashStep = 100

func flash(b *bench) {
	plan := hotPlan()
	overrides := domain.Overrides{Increments: &domain.Increments{{Step: flashStep}}}
	plan.Rules = new(must.Get(domain.PresetFlash.Rules(overrides)))
	room := &room{crowd: b.start(plan), lowest: plan.Terms(0).StartingPrice}
	for bidder := range plan.Bidders {
		token := b.create("/v1/tokens", `{"bidder_id":"`+seed.Bidder(bidder)+`"}`).Token
		room.seats = append(room.seats, seat{header: authorization(token)})
	}
	think := func() time.Duration { return 350*time.Millisecond + rand.N(600*time.Millisecond) }
	r := b.measure(b.longLength(), load.Job{Ports: b.Ports, Connections: plan.Bidders, Script: room, Think: think})[0]
	room.audit()

	b.show("Bids", r)
	b.report.Text(fmt.Sprintf("%d retries each got their first answer again.", room.retries))
	b.atMost("bids, p95", r.Latency.Percentile(95), 10*time.Millisecond)
	b.servedWithin("bids", r, 25*time.Millisecond)
}

// A room is a crowd that watches the price and bids a little above it.
type room struct {
	*crowd
	seats   []seat
	lowest  domain.Money
	retries int
}

type seat struct {
	header   string
	told     decision
	retrying bool
}

func (r *room) Request(b []byte, conn int) []byte {
	seat := &r.seats[conn]
	if seat.retrying = seat.told.sequence > 0 && rand.IntN(20) == 0; !seat.retrying {
		r.pending[conn] = bid{bidder: conn, amount: r.lowest + flashStep*rand.N[domain.Money](3), key: newKey()}
	}
	return r.appendRequest(b, &r.pending[conn], seat.header)
}

func (r *room) Reply(conn, status int, body []byte) bool {
	seat, told := &r.seats[conn], r.decisionOf(&r.pending[conn], body)
	if !seat.retrying {
		seat.told, r.lowest = told, max(r.lowest, domain.Money(load.Number(body, `"min_next_bid":`)))
		return r.crowd.Reply(conn, status, body)
	}
	if r.retries++; told != seat.told && status != http.StatusServiceUnavailable {
		r.unexpected(status, body)
	}
	return true
}
