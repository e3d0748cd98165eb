package audit_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/domaintest"
	"outcry/internal/testing/outcrytest"
	"outcry/projections/audit"
)

func (s *shelf) check(check audit.DatabaseCheck) audit.Report {
	check.Pool, check.Log = s.Pool, s.Log
	report, err := check.Run(s.t.Context())
	require.NoError(s.t, err)
	return report
}

func (s *shelf) tamper(sql string) {
	_, err := s.Pool.Exec(s.t.Context(), `ALTER TABLE events DISABLE TRIGGER append_only; `+sql)
	require.NoError(s.t, err)
}

func TestADatabaseThatWasTamperedWith(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		sql      string
		sequence int64
		problem  string
	}{
		"an edited bid": {
			`UPDATE events SET data = set_byte(data, 2, 66) WHERE %s AND sequence = 3`, 3, "idempotency key",
		},
		"an edited time": {
			`UPDATE events SET decided_at = now() WHERE %s AND sequence = 4`, 4, "does not match its hash",
		},
		"an unreadable event": {`UPDATE events SET data = 'x' WHERE %s AND sequence = 2`, 2, "malformed"},
		"a deleted event":     {`DELETE FROM events WHERE %s AND sequence = 3`, 3, "missing"},
		"a deleted tail": {
			`DELETE FROM snapshots; DELETE FROM events WHERE %s AND sequence > 9`, 10, "no longer stored",
		},
		"a deleted auction":    {`DELETE FROM events WHERE %s`, 1, "no longer stored"},
		"a key taken off":      {`UPDATE events SET key = NULL WHERE %s AND sequence = 2`, 2, "idempotency key"},
		"a timer that is late": {`UPDATE timers SET due_at = due_at + '1 microsecond' WHERE %s`, 2011, "timer"},
		"an edited snapshot": {`UPDATE snapshots
			SET state = convert_to(replace(convert_from(state, 'UTF8'), '"bidders":2', '"bidders":3'), 'UTF8')
			WHERE %s`,
			2000, "snapshot is wrong, and can be deleted: a replay gives bidders 2, not 3"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shelf := newShelf(t)
			id := shelf.store(longDuel(t, 2011)).Now.ID
			shelf.store(duel(t))
			require.Equal(t, audit.Report{Streams: 2, Events: 2018}, shelf.check(audit.DatabaseCheck{}))

			shelf.tamper(fmt.Sprintf(c.sql, "stream = '"+id.String()+"'"))
			faults := shelf.check(audit.DatabaseCheck{}).Faults
			require.Len(t, faults, 1)
			require.Equal(t, id, faults[0].Stream)
			requireFault(t, faults[0], c.sequence, c.problem)
		})
	}
}

func TestADatabaseVouchesForOutsideFactsThatAnExportMustTrust(t *testing.T) {
	t.Parallel()
	shelf := newShelf(t)
	faultsOf := func(s *domaintest.Story) []*audit.Fault {
		_, err := verify(exported(t, s))
		require.NoError(t, err)
		return shelf.check(audit.DatabaseCheck{Auction: shelf.store(s).Now.ID}).Faults
	}
	annBids := func(after time.Duration, blocked bool) *domaintest.Story {
		s := given(t, domain.PresetStandard, 0)
		s.Now, s.Blocked["ann"] = s.Now.Add(after), blocked
		s.Bid("ann", 1000, 0)
		return s
	}
	shelf.commit(eventlog.BidderStream("ann"),
		domaintest.Step{Event: &domain.BidderBlocked{BidderID: "ann"}, Time: domaintest.Start.Add(10 * time.Minute)},
		domaintest.Step{Event: &domain.BidderUnblocked{BidderID: "ann"}, Time: domaintest.Start.Add(20 * time.Minute)})
	for after, blocked := range map[time.Duration]bool{
		5 * time.Minute: false, 15 * time.Minute: true, 25 * time.Minute: false,
	} {
		require.Empty(t, faultsOf(annBids(after, blocked)))
		requireFault(t, faultsOf(annBids(after, !blocked))[0], 2, "blocked then")
	}
	require.Empty(t, faultsOf(annBids(10*time.Minute+time.Millisecond, false)), "the block had yet to reach the owner")

	s := given(t, domain.PresetStandard, 0)
	s.Now = deadline
	s.Do(domain.ApplyOutage{Outage: domain.Outage{ID: 1, Start: deadline.Add(-time.Minute), End: deadline}})
	requireFault(t, faultsOf(s)[0], 2, "outage")
	shelf.tamper(`INSERT INTO outages
			VALUES (1, -1, '2030-01-31 17:59Z', '2030-01-31 18:00Z', 'declared', '', '', '')`)
	require.Empty(t, faultsOf(s))

	shelf.tamper(`UPDATE blocks SET blocked = true`)
	requireFault(t, shelf.check(audit.DatabaseCheck{Auction: eventlog.BidderStream("ann")}).Faults[0], 2,
		"table of blocks")
}

func TestAReceiptIsLookedForInTheDatabase(t *testing.T) {
	t.Parallel()
	shelf, s := newShelf(t), duel(t)
	shelf.store(s)
	other := shelf.store(duel(t)).Now.ID
	receipts := []audit.Receipt{{Sequence: 3, Hash: chained(t, s)[2].Hash}}
	require.Empty(t, shelf.check(audit.DatabaseCheck{Receipts: receipts}).Faults)
	requireFault(t, shelf.check(audit.DatabaseCheck{Receipts: receipts, Auction: other}).Faults[0], 3, "receipt")
	receipts[0].Hash[0]++
	requireFault(t, shelf.check(audit.DatabaseCheck{Receipts: receipts}).Faults[0], 3, "receipt")

	_, err := audit.DatabaseCheck{Pool: shelf.Pool, Log: shelf.Log, Auction: uuid.New()}.Run(t.Context())
	require.ErrorContains(t, err, "cannot find the auction")
}

func TestALiveDatabaseVerifiesUntilAProjectionIsEdited(t *testing.T) {
	t.Parallel()
	type object = outcrytest.JSON
	s := outcrytest.Start(t)
	sale := "/v1/sales/" + s.Post("/v1/sales", object{
		"title": "Clocks", "seller_id": "house", "currency": "EUR", "time_zone": "UTC",
		"first_close_at": s.In(time.Minute), "stagger_ms": 600_000,
	}).Expect(201).String("id")
	s.Post(sale+"/import",
		[]byte("lot_number,title,starting_price,link_group\n1,Oak,10,pair\n2,Elm,10,pair\n3,Ash,10,\n")).Expect(200)
	s.Do("PUT", sale+"/approvals/ann", object{"limit": 5000}).Expect(200)
	s.Do("PUT", sale+"/approvals/ben", object{}).Expect(200)
	s.Do("DELETE", sale+"/approvals/ben", nil)
	s.Do("PATCH", sale, object{"title": "Fine clocks"}).Expect(200)
	s.Post(sale+"/publish", nil).Expect(200)
	s.CatchUp()
	s.Bidder("ann").Bid(s.Get(sale+"/lots").String("items.0.id"), object{"amount": 1000}).Expect(201)
	s.Post("/v1/outages", object{"started_at": s.In(-time.Minute), "reason": "front end"}).Expect(201)
	s.Advance(30 * time.Minute)

	id, check := s.Auction(), audit.DatabaseCheck{Pool: s.Pool, Log: s.Log}
	var bidding sync.WaitGroup
	bidding.Go(func() {
		for i := range 100 {
			_, _ = s.TryBid(id, object{"bidder_id": fmt.Sprint("b", i%3), "max_amount": 1000 * (i + 1)})
		}
	})
	for range 5 {
		report, err := check.Run(t.Context())
		require.NoError(t, err)
		require.Empty(t, report.Faults)
		require.EqualValues(t, 5, report.Streams)
	}
	bidding.Wait()
	s.CatchUp()

	_, err := s.Pool.Exec(t.Context(), `UPDATE auctions SET status = 'unsold' WHERE id = $1`, id)
	require.NoError(t, err)
	report, err := check.Run(t.Context())
	require.NoError(t, err)
	require.Len(t, report.Faults, 1)
	requireFault(t, report.Faults[0], 101, "projection")
}

func TestSalesAndBlocksAreDecidedAgainToo(t *testing.T) {
	t.Parallel()
	shelf := newShelf(t)
	terms := domain.SaleTerms{
		Title: "Clocks", SellerID: "house", Currency: "EUR", TimeZone: "UTC", FirstCloseAt: deadline,
		Rules: domaintest.Terms(domain.PresetFixed).Rules,
	}
	for id, events := range map[uuid.UUID][]domain.Event{
		eventlog.NewID():             {&domain.SaleCreated{SaleTerms: terms}, &domain.ApprovalRevoked{BidderID: "ann"}},
		eventlog.NewID():             {&domain.SaleCreated{SaleTerms: terms}, &domain.BidderBlocked{BidderID: "cyd"}},
		eventlog.BidderStream("ann"): {&domain.BidderBlocked{BidderID: "ann"}, &domain.BidderBlocked{BidderID: "ann"}},
	} {
		shelf.Append(id, events...)
		shelf.Commit()
		requireFault(t, shelf.check(audit.DatabaseCheck{Auction: id}).Faults[0], 2, "no command gives")
	}
}

func TestACloseThatAnOutageShouldHaveMovedIsFound(t *testing.T) {
	t.Parallel()
	for knownAt, faults := range map[string]int{
		`'2030-01-31 17:59Z'`: 1,
		`'2030-01-31 18:01Z'`: 0, // it was declared after the deadline
		`NULL`:                0, // format 1 stored it, and decided by its own rule
	} {
		shelf, s := newShelf(t), given(t, domain.PresetStandard, 0)
		s.RunTo(deadline)
		shelf.store(s)
		shelf.tamper(`INSERT INTO outages VALUES (1, -1, '2030-01-31 17:59Z', '2030-01-31 18:10Z',
				'declared', '', '', '', ` + knownAt + `)`)

		found := shelf.check(audit.DatabaseCheck{}).Faults

		require.Len(t, found, faults, knownAt)
		for _, fault := range found {
			requireFault(t, fault, 2, "its deadline should have moved")
		}
	}
}
