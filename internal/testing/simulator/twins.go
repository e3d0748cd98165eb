package simulator

import (
	"io"
	"math/rand/v2"
	"time"
)

// runTwins sends the same commands at the same instants to two worlds. One has a single node that forgets
// nothing. The other has several, which are evicted, crashed and drained, and lose verdicts. The clock stands
// still while they work, so the two must store the same events, byte for byte.
func runTwins(seed uint64, report Report, trace io.Writer) {
	plain, troubled := newWorld(seed, report, trace), newWorld(seed, report, trace)
	plain.runInLockstep(seed, false)
	troubled.runInLockstep(seed, true)
	for _, id := range plain.db.ids {
		mine, theirs := plain.db.records(id), troubled.db.records(id)
		for i, r := range mine {
			if i >= len(theirs) {
				plain.failf("event %d of %s, %s, is lacking in the troubled twin", i+1, id, describe(r))
			} else if r.Hash != theirs[i].Hash {
				plain.failf("the twins differ at event %d of %s:\n%s\n%s", i+1, id, describe(r), describe(theirs[i]))
			}
		}
	}
	if plain.db.events != troubled.db.events {
		plain.failf("the twins have %d and %d events", plain.db.events, troubled.db.events)
	}
}

func (w *world) runInLockstep(seed uint64, troubled bool) {
	w.lockstep, w.workload.crowd = true, 6
	w.tracef("a twin starts; troubled: %t", troubled)
	w.roomy = !troubled
	if w.startNode(); troubled {
		w.weather = weather{lostVerdict: 0.01, duplicate: 0.05}
		w.startNode()
	}
	w.awaitCalm()
	pace := rand.New(rand.NewPCG(seed, 3))
	for range twinCommands {
		w.frozen = w.frozen.Add(milliseconds(pace, 1, 5, 20, 50, 100, 300))
		w.awaitCalm()
		if troubled {
			w.disturb()
		}
		news := func() int64 { return int64(len(w.db.outages)) + w.report["SetBlock accepted"] }
		before := news()
		w.workload.send()
		if w.awaitCalm(); news() > before {
			w.quiesce()
		}
	}
	w.checker.finish()
}

// quiesce gives every node time to hear of what has happened, and to act on it.
func (w *world) quiesce() {
	w.runFor(400 * time.Millisecond)
	w.awaitCalm()
}

func (w *world) disturb() {
	n := one(w.random, w.nodes...)
	switch draw := w.random.IntN(200); {
	case draw < 60:
		n.evict()
		return
	case draw < 61:
		w.quiesce() // so that it has said until when it served, and leaves no outage
		n.crash()
	case draw < 63:
		w.quiesce()
		n.drain()
	default:
		return
	}
	w.startNode()
	w.awaitCalm()
	w.quiesce()
}
