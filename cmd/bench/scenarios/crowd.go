package scenarios

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"

	"github.com/google/uuid"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/must"
	"outcry/cmd/bench/seed"
	"outcry/domain"
)

// counts are what a script has seen since they were last taken.
type counts struct {
	done     int   // bids decided, reads answered or messages pushed
	accepted int   // of the bids
	shed     int   // turned away with 503
	fault    error // the first reply that should not have been
}

func (c *counts) take() (taken counts) {
	taken, *c = *c, counts{}
	return taken
}

func (c *counts) unexpected(status int, body []byte) {
	if c.fault == nil {
		c.fault = fmt.Errorf("unexpected reply, status %d: %.300s", status, body)
	}
}

// A crowd makes bids on a plan's auctions and remembers what they were told. As a script
// it sends single requests with an API key.
type crowd struct {
	counts
	auctions
	b      *bench
	since  int64  // the last commit before its bids
	turns  []int  // by auction, the bids made so far
	inTurn bool   // go through the auctions in order, not at random
	made   int    // bids on all of them
	header string // the lines that every request has

	pending    []bid // by connection
	answers    digest
	unanswered map[key]bool // promised nothing, so perhaps stored
	body       []byte
}

type key [36]byte

type bid struct {
	auction, bidder int
	amount          domain.Money
	isMaximum       bool
	key             key
}

const mostConnections = 16_384

func (b *bench) crowd(a auctions) *crowd {
	c := &crowd{
		auctions: a, b: b, turns: make([]int, len(a.ids)), header: authorization(b.Key),
		pending: make([]bid, mostConnections), unanswered: map[key]bool{},
	}
	if b.Log != nil {
		c.since = must.Get(b.Log.LastCommit(b.Context))
	}
	return c
}

func authorization(credential string) string { return "Authorization: Bearer " + credential + "\r\n" }

// flatOut is the crowd's usual job.
func (c *crowd) flatOut() load.Job { return c.singles(connections) }

// singles sends single requests: every connection bids again once it has an answer.
func (c *crowd) singles(connections int) load.Job {
	return load.Job{Ports: c.b.Ports, Connections: connections, Script: c}
}

// atRate sends single requests at a fixed rate.
func (c *crowd) atRate(perSecond float64) load.Job {
	job := c.singles(min(connections, 1+int(perSecond)))
	job.Rate = perSecond
	return job
}

func (c *crowd) next() bid {
	b := bid{auction: c.made % len(c.ids), key: newKey()}
	if !c.inTurn {
		b.auction = rand.IntN(len(c.ids))
	}
	b.bidder, b.amount, b.isMaximum = c.Bid(b.auction, c.Bids+c.turns[b.auction])
	c.turns[b.auction]++
	c.made++
	return b
}

// Request makes the crowd a script.
func (c *crowd) Request(b []byte, conn int) []byte {
	c.pending[conn] = c.next()
	return c.appendRequest(b, &c.pending[conn], c.header)
}

func (c *crowd) appendRequest(b []byte, bid *bid, header string) []byte {
	c.body = append(bid.appendFields(append(c.body[:0], '{')), '}')
	b = appendUUID(append(b, "POST /v1/auctions/"...), c.ids[bid.auction])
	b = append(append(b, "/bids HTTP/1.1\r\nIdempotency-Key: "...), bid.key[:]...)
	return appendBody(append(append(b, "\r\n"...), header...), c.body)
}

// Reply makes the crowd a script.
func (c *crowd) Reply(conn, status int, body []byte) bool {
	switch status {
	case http.StatusCreated, http.StatusConflict, http.StatusServiceUnavailable:
		c.receive(&c.pending[conn], status, body)
	default:
		c.unexpected(status, body)
	}
	return true
}

// receive takes a bid's answer: a decision, or word that the server is too busy.
func (c *crowd) receive(b *bid, status int, answer []byte) {
	told := c.decisionOf(b, answer)
	switch {
	case told.sequence > 0:
		c.answers.add(told)
		c.done++
		if told.accepted {
			c.accepted++
		}
	case status == http.StatusServiceUnavailable, bytes.Contains(answer, []byte(`"UNAVAILABLE"`)):
		c.unanswered[b.key] = true
		c.shed++
	default:
		c.unexpected(status, answer)
	}
}

func (c *crowd) decisionOf(b *bid, answer []byte) decision {
	return decision{
		auction: c.ids[b.auction], key: b.key, accepted: bytes.Contains(answer, []byte(`"accepted":true`)),
		price: load.Number(answer, `"price":`), sequence: load.Number(answer, `"sequence":`),
	}
}

func (b *bid) appendFields(out []byte) []byte {
	field := `","amount":`
	if b.isMaximum {
		field = `","max_amount":`
	}
	out = append(seed.AppendBidder(append(out, `"bidder_id":"`...), b.bidder), field...)
	return strconv.AppendInt(out, int64(b.amount), 10)
}

// appendAddressed appends the fields of a bid that has no URL or header of its own.
func (c *crowd) appendAddressed(out []byte, b *bid) []byte {
	out = appendUUID(append(out, `"auction_id":"`...), c.ids[b.auction])
	out = append(append(out, `","idempotency_key":"`...), b.key[:]...)
	return b.appendFields(append(out, `",`...))
}

func appendBody(b, body []byte) []byte {
	b = append(b, "Host: localhost\r\nContent-Type: application/json\r\nContent-Length: "...)
	return append(append(strconv.AppendInt(b, int64(len(body)), 10), "\r\n\r\n"...), body...)
}

// newKey returns a random UUID, without the system call that uuid.New makes.
func newKey() (k key) {
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:], rand.Uint64()&^0xf000|0x4000)
	binary.BigEndian.PutUint64(id[8:], rand.Uint64()>>2|1<<63)
	appendUUID(k[:0], id)
	return k
}

func appendUUID(b []byte, id uuid.UUID) []byte {
	for _, part := range [][]byte{id[:4], id[4:6], id[6:8], id[8:10]} {
		b = append(hex.AppendEncode(b, part), '-')
	}
	return hex.AppendEncode(b, id[10:])
}
