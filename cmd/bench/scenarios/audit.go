package scenarios

import (
	"hash/maphash"
	"iter"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/cmd/bench/must"
	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/outbox"
)

// A decision is what an answer and a stored bid must agree on.
type decision struct {
	auction         uuid.UUID
	price, sequence int64
	key             key
	accepted        bool
}

// A digest stands for a set of decisions in any order, so checking takes no memory.
type digest struct {
	count int
	sum   uint64
}

var digestSeed = maphash.MakeSeed()

func (d *digest) add(one decision) {
	d.count++
	d.sum += maphash.Comparable(digestSeed, one)
}

// audit fails unless the log holds exactly the bids that were answered, as they were answered.
func (c *crowd) audit() {
	var stored digest
	for _, record := range c.b.records(c.since) {
		if attempt := eventlog.AttemptOf(record.Event); attempt != nil {
			_, accepted := record.Event.(*domain.BidPlaced)
			c.count(&stored, attempt.IdempotencyKey, decision{
				auction: record.Stream, price: int64(attempt.Price), sequence: record.Sequence, accepted: accepted,
			})
		}
	}
	c.compare(stored)
}

// auditBaseline is audit for the row-lock design's table.
func (c *crowd) auditBaseline() {
	var (
		stored digest
		row    decision
		text   string
	)
	rows, _ := c.b.Pool.Query(c.b.Context, `SELECT auction_id, idempotency_key, price, sequence, code = '' FROM bids`)
	must.Get(pgx.ForEachRow(rows, []any{&row.auction, &text, &row.price, &row.sequence, &row.accepted}, func() error {
		c.count(&stored, text, row)
		return nil
	}))
	c.compare(stored)
}

func (c *crowd) count(stored *digest, idempotencyKey string, d decision) {
	if copy(d.key[:], idempotencyKey); !c.unanswered[d.key] {
		stored.add(d)
	}
}

func (c *crowd) compare(stored digest) {
	answered := c.answers.count
	must.Hold(answered > 0, "no bid was answered")
	must.Hold(stored.count == answered, "%d bids were answered, but %d are stored", answered, stored.count)
	must.Hold(stored == c.answers, "the %d stored bids differ from their answers", stored.count)
}

// records yields the events after a commit, each with its commit's number.
func (b *bench) records(after int64) iter.Seq2[int64, eventlog.Record] {
	const eventsAtOnce = 20_000
	return func(yield func(int64, eventlog.Record) bool) {
		for {
			through := must.Get(outbox.Reach(b.Context, b.Pool, after, eventsAtOnce))
			if through == after {
				return
			}
			for _, commit := range must.Get(b.Log.ReadCommits(b.Context, after, through)) {
				for _, record := range commit.Records {
					if !yield(commit.Number, record) {
						return
					}
				}
			}
			after = through
		}
	}
}
