package eventlog_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

const phone = "555-0100"

// takenDown has the events: 1 created, 2 amended, 3 a bid, 4 taken down, 5 withdrawn.
func (f *fixture) takenDown(metadata string) uuid.UUID {
	id := f.Create(domain.Terms{Title: phone, Metadata: json.RawMessage(metadata)}, time.Hour)
	f.Do(id, domain.Amend{Patch: domain.Patch{Title: new("Call " + phone), Details: map[string]string{phone: "é"}}})
	f.Bid(id, "ann", 1000, 0)
	f.Do(id, domain.TakeDown{})
	f.Commit()
	return id
}

func (f *fixture) commitErasure(id uuid.UUID) {
	events, err := f.Log.PlanErasure(f.t.Context(), id)
	require.NoError(f.t, err)
	f.Do(id, domain.Erase{Events: events})
	f.Commit()
}

func (f *fixture) holding(text string) (rows int) {
	require.NoError(f.t, f.Pool.QueryRow(f.t.Context(), `
		SELECT count(*) FROM (SELECT data FROM events UNION ALL SELECT state FROM snapshots) stored
		WHERE position($1 IN data) > 0`, []byte(text)).Scan(&rows))
	return rows
}

func TestTheDatabaseAllowsNoChangeButAnErasure(t *testing.T) {
	f := newFixture(t)
	id, other := f.takenDown(`{}`), f.takenDown(`{}`)
	const left = `left_by_erasure(convert_from(data, 'UTF8')::json)`
	const erase = `UPDATE events SET data = convert_to(` + left + `::text, 'UTF8')`
	edit := func(member string) string {
		return `UPDATE events SET data = convert_to((` + left + ` || '` + member + `')::text, 'UTF8')`
	}
	refused := func(sql string, stream uuid.UUID, sequence int) {
		t.Helper()
		_, err := f.Pool.Exec(t.Context(), sql+` WHERE stream = $1 AND sequence = $2`, stream, sequence)
		require.ErrorContains(t, err, "append-only", sql)
	}
	refused(erase, id, 1)
	require.ErrorContains(t, f.Log.Scrub(t.Context(), id), "append-only")

	f.commitErasure(id)
	f.Exec(`UPDATE take_downs SET erasing = true, erased_commit = 2 WHERE auction = $1`, other)
	refused(erase, other, 1)
	for _, sql := range []string{
		edit(`{"starting_price": 5}`), edit(`{"title": "Other"}`), edit(`{"description": "Other"}`),
		erase + `, hash = sha256(hash)`, erase + `, decided_at = now()`, erase + `, sequence = 9`,
		erase + `, type = 13`, erase + `, key = stream`, erase + `, schema_version = 2`, `DELETE FROM events`,
	} {
		refused(sql, id, 1)
	}
	for sequence := 3; sequence <= 6; sequence++ {
		refused(`UPDATE events SET data = data`, id, sequence)
	}

	require.NoError(t, f.Log.Scrub(t.Context(), id))
	require.Equal(t, 2, f.holding(phone), "the other auction's")
	refused(erase, id, 1)
	require.NoError(t, f.Log.Scrub(t.Context(), id), "it can be repeated")
}

func TestAnyMetadataCanBeErased(t *testing.T) {
	f := newFixture(t)
	for _, value := range []string{
		`1e999999`, `"\\u0000 \ud83d\ude00"`, strings.Repeat("[", 8000) + strings.Repeat("]", 8000),
	} {
		id := f.takenDown(`{"` + phone + `":` + value + `}`)
		f.commitErasure(id)
		require.NoError(t, f.Log.Scrub(t.Context(), id))
	}
	require.Zero(t, f.holding(phone))
}

func TestAnErasureLeavesALongStreamOneCleanSnapshot(t *testing.T) {
	f := newFixture(t)
	s := f.auction(2100)
	f.decide(s, domain.TakeDown{})
	f.mustCommit()
	require.Equal(t, 2, f.holding("Clock"))
	events, err := f.Log.PlanErasure(t.Context(), s.ID)
	require.NoError(t, err)
	f.decide(s, domain.Erase{Events: events})
	commit := f.mustCommit()
	require.NoError(t, f.Log.Scrub(t.Context(), s.ID))
	require.Zero(t, f.holding("Clock"))
	loaded := f.load(s.ID, eventlog.Latest)
	require.False(t, loaded.Whole())
	require.Equal(t, s.Auction.Terms, loaded.Auction.Terms)

	titleInMemory := func() string {
		commits, _ := f.Log.Recent(0)
		return commits[0].Records[0].Event.(*domain.AuctionCreated).Title
	}
	erasures, err := f.Log.Erasures(t.Context(), 0)
	require.NoError(t, err)
	require.Equal(t, []eventlog.Erasure{{Auction: s.ID, Commit: commit}}, erasures)
	require.Equal(t, "Clock", titleInMemory())
	f.Log.Forget(erasures)
	require.Equal(t, domain.RemovedTitle, titleInMemory())
}

func TestAnErasureDoesNotVouchForAnEditedEvent(t *testing.T) {
	f := newFixture(t)
	id := f.takenDown(`{}`)
	f.Exec(`ALTER TABLE events DISABLE TRIGGER append_only`)
	f.Exec(`UPDATE events SET data = convert_to(replace(convert_from(data, 'UTF8'), 'USD', 'EUR'), 'UTF8')
		WHERE sequence = 2`)
	_, err := f.Log.PlanErasure(t.Context(), id)
	require.ErrorContains(t, err, "event 2 of stream "+id.String()+" is damaged: it does not match its hash")
}
