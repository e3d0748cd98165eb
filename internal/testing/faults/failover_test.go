//go:build slow

package faults

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

const (
	// noticeTime is how long after a promotion a node may take to reach the new primary, and a message to arrive.
	noticeTime = 2 * time.Second

	buyNowPrice = 5000
)

func (in *injector) promote(_, witness *member) time.Duration {
	return in.failOver(witness, func() {})
}

// failOver kills the primary and promotes the standby, and then makes a new standby.
func (in *injector) failOver(witness *member, promoted func()) time.Duration {
	began, old := time.Now(), in.databases[in.primary]
	require.NoError(in.t, old.Kill())
	in.primary = 1 - in.primary
	in.waitForStandby("")
	require.NoError(in.t, in.databases[in.primary].Promote(in.t.Context()))
	promoted()
	took := in.recovery(witness, began)
	require.NoError(in.t, old.Stop())
	in.addStandby()
	return took
}

// cutStandby lets nothing more reach the standby.
func (in *injector) cutStandby() {
	standby := in.databases[1-in.primary].URL()
	in.execAt(standby, `ALTER SYSTEM SET primary_conninfo = ''`)
	in.execAt(standby, `SELECT pg_reload_conf()`)
	outcrytest.Eventually(in.t, "the standby is cut off", func() bool {
		return value[bool](in.rig, `SELECT NOT EXISTS (SELECT FROM pg_stat_replication)`)
	})
}

// promoteCutStandby cuts the standby off just as a buy-now, and the close that it causes, are committed. Their wait is
// cancelled, so the primary shows them, with whatever the other nodes were committing. Then the failover loses them.
func (in *injector) promoteCutStandby(victim, witness *member) time.Duration {
	var mu sync.Mutex
	var baits []uuid.UUID
	cut := make(chan struct{})
	release := sync.OnceFunc(func() { close(cut) })
	defer release()
	in.spring(victim, &trap{mark: "first-buyer", before: func() { <-cut }}, func() {
		terms := outcrytest.JSON{"buy_now_price": buyNowPrice, "ends_at": in.in(time.Minute)}
		if id, made := in.tryLot(witness.client, terms); made {
			mu.Lock()
			baits = append(baits, id)
			mu.Unlock()
			pause(readPeriod) // for its watcher to connect
			in.buy(victim, id, "first-buyer")
		}
	})
	in.cutStandby()
	release()
	lotsSoFar := func() []uuid.UUID {
		mu.Lock()
		defer mu.Unlock()
		return baits
	}
	for end := time.Now().Add(in.leakTime); time.Now().Before(end); pause(readPeriod) {
		in.exec(`SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'`)
		for _, id := range lotsSoFar() {
			in.workers.Go(func() { in.audience.read(witness, id) })
		}
	}
	took := in.failOver(witness, func() {})
	for _, id := range lotsSoFar() {
		in.workers.Go(func() { in.buy(witness, id, "second-buyer") })
	}
	return took
}

// buy is not retried, so a buyer whose commit is lost stays without the lot.
func (in *injector) buy(through *member, id uuid.UUID, buyer string) {
	_, _ = through.client.WithKey(buyer).Try(http.MethodPost, "/v1/auctions/"+id.String()+"/buy-now",
		outcrytest.JSON{"bidder_id": buyer, "amount": buyNowPrice})
}

// goBack promotes an asynchronous standby that lacks the last moments, in which bids were answered.
func (in *injector) goBack(victim, witness *member) time.Duration {
	in.creating.Lock() // A lot that was lost would leave its bids without an answer for ever.
	defer in.creating.Unlock()
	id := victim.client.Auction(outcrytest.JSON{"ends_at": in.in(24 * time.Hour)})
	in.waitForStandby("")
	end := in.beginLoss()
	in.cutStandby()

	sequence := victim.client.Bid(id, outcrytest.JSON{"bidder_id": "lost", "amount": 7777}).Expect(201).Int("sequence")
	for _, m := range in.nodes {
		m.client.Get(fmt.Sprintf("/v1/auctions/%s?min_sequence=%d", id, sequence)).Expect(200)
	}
	in.linger(in.leakTime)
	took := in.failOver(witness, end)

	for _, m := range in.nodes {
		in.recovery(m, time.Now())
		if reply := m.client.Get("/v1/auctions/" + id); reply.Status == 200 && reply.Int("sequence") == sequence {
			in.complain("%s: %s", lostHistoryShown, reply.Body)
		}
	}
	return took
}
