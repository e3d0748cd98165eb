package audit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/domaintest"
	"outcry/projections/audit"
)

// erasing ends a story with a take-down and an erasure, and returns its records before and after they lose their text.
func erasing(t require.TestingT, s *domaintest.Story) (whole, erased []eventlog.Record) {
	if s.TakenDownAt == 0 {
		s.Do(domain.TakeDown{Cause: asked})
	}
	if s.ErasedAt == 0 {
		s.Do(s.Erasure(asked))
	}
	var entries []domain.ErasedEvent
	var chain eventlog.Chain
	for _, r := range chained(t, s) {
		if erasure, ok := r.Event.(*domain.AuctionErased); ok {
			erasure.Events = entries
		} else if domain.HoldsContent(r.Event) {
			entry, err := chain.Vouch(r)
			require.NoError(t, err)
			entries = append(entries, entry)
		}
		_, _ = chain.Link(r)
	}
	whole = chained(t, s)
	for _, r := range whole {
		r.Event = domain.Erased(r.Event)
		erased = append(erased, r)
	}
	return whole, erased
}

func TestEveryHistoryVerifiesOnceErasedAndWhileItIsBeingErased(t *testing.T) {
	t.Parallel()
	domaintest.Check(t, func(t *rapid.T) {
		whole, erased := erasing(t, domaintest.Random(t))
		var receipts []audit.Receipt
		for _, r := range whole {
			if !domain.HoldsContent(r.Event) {
				receipts = append(receipts, audit.Receipt{Sequence: r.Sequence, Hash: r.Hash})
			}
		}
		verified, err := verify(exportOf(t, erased), receipts...)
		require.NoError(t, err)
		require.EqualValues(t, 1, verified.Erasure.Events[0])
		require.Empty(t, verified.Erasure.Remaining)

		readBefore := rapid.IntRange(1, len(whole)).Draw(t, "events read before the text went")
		verified, err = verify(exportOf(t, slices.Concat(whole[:readBefore], erased[readBefore:])), receipts...)
		require.NoError(t, err)
		require.EqualValues(t, 1, verified.Erasure.Remaining[0])
	})
}

// amendedDuel has the events: 1 created, 2 amended, 3 a bid, 4 amended, 5 a bid, 6 taken down, 7 withdrawn, 8 erased.
func amendedDuel(t *testing.T) (whole, erased []eventlog.Record) {
	s := given(t, domain.PresetStandard, 9000)
	s.Do(domain.Amend{Patch: domain.Patch{Title: new("Call Ann"), LowEstimate: new(domain.Money(7700))}, Cause: asked})
	s.Bid("ann", 0, 2000)
	s.Do(domain.Amend{Patch: domain.Patch{Description: new("On 555-0100")}, Cause: asked})
	s.Bid("ben", 1500, 0)
	return erasing(t, s)
}

func TestAnErasedExportSaysWhatWasErasedAndStillShowsAnEdit(t *testing.T) {
	t.Parallel()
	_, erased := amendedDuel(t)
	export := exportOf(t, erased)
	require.NotContains(t, export, "Call Ann")
	require.NotContains(t, export, "555-0100")
	verified, err := verify(export)
	require.NoError(t, err)
	require.Equal(t, []int64{1, 2, 4}, verified.Erasure.Events)
	require.Equal(t, erased[7].Hash, verified.Erasure.Hash)

	for name, c := range map[string]struct {
		from, to string
		sequence int64
		problem  string
	}{
		"a bid":        {`"max_amount":2000`, `"max_amount":2001`, 3, "does not match its hash"},
		"the reserve":  {`"reserve_price":9000`, `"reserve_price":9500`, 1, "not what the erasure at 8 left"},
		"a rule":       {`"payment_window_ms":`, `"payment_window_ms":1`, 1, "not what the erasure at 8 left"},
		"an amendment": {`"low_estimate":7700`, `"low_estimate":7800`, 2, "not what the erasure at 8 left"},
		"a new title":  {domain.RemovedTitle, "A clock", 1, "does not match its hash"},
		"the erasure":  {`"sequence":4,"digest"`, `"sequence":3,"digest"`, 8, "does not match its hash"},
	} {
		t.Run(name, func(t *testing.T) {
			require.Contains(t, export, c.from)
			_, err := verify(strings.ReplaceAll(export, c.from, c.to))
			requireFault(t, err, c.sequence, c.problem)
		})
	}
	_, err = verify(exportOf(t, erased[:7]))
	requireFault(t, err, 1, "no erasure accounts for that")
	_, err = verify(export, audit.Receipt{Sequence: 4, Hash: erased[3].Hash})
	requireFault(t, err, 4, "does not match the receipt")
}

// The forger edits the reserve in each event that has it, and then the erasure's digests to match.
func TestEditingTheErasureTooDoesNotHideAnEdit(t *testing.T) {
	t.Parallel()
	forge := func(reserve domain.Money, rehash bool) (export string, receipt audit.Receipt) {
		_, records := amendedDuel(t)
		last := &records[7]
		receipt = audit.Receipt{Sequence: last.Sequence, Hash: last.Hash}
		forged := &domain.AuctionErased{Cause: domain.CauseOf(last.Event)}
		last.Event = forged
		var chain eventlog.Chain
		for _, r := range records {
			switch e := r.Event.(type) {
			case *domain.AuctionCreated:
				e.ReservePrice = reserve
			case *domain.AuctionAmended:
				e.Terms.ReservePrice = reserve
			}
			hash, err := chain.Link(r)
			require.NoError(t, err)
			if chain.Last = r.Hash; domain.HoldsContent(r.Event) {
				forged.Events = append(forged.Events, domain.ErasedEvent{Sequence: r.Sequence, Digest: hash})
			} else if rehash && r.Sequence == last.Sequence {
				last.Hash = hash
			}
		}
		return exportOf(t, records), receipt
	}
	export, _ := forge(9500, false)
	_, err := verify(export)
	requireFault(t, err, 8, "does not match its hash")

	export, _ = forge(1200, true)
	_, err = verify(export)
	requireFault(t, err, 3, "the rules give")

	export, receipt := forge(9500, true)
	_, err = verify(export, receipt)
	requireFault(t, err, 8, "does not match the receipt")
}

func TestAnExportThatAnErasureOvertakesStillVerifies(t *testing.T) {
	t.Parallel()
	shelf := newShelf(t)
	history := shelf.store(duel(t))
	id := history.Now.ID
	shelf.Do(id, domain.TakeDown{Cause: asked})
	shelf.Commit()
	events, err := shelf.Log.PlanErasure(t.Context(), id)
	require.NoError(t, err)
	shelf.Do(id, domain.Erase{Events: events, Cause: asked})
	shelf.Commit()
	require.NoError(t, shelf.Log.Scrub(t.Context(), id))

	var file strings.Builder
	require.NoError(t, history.Export(t.Context(), &file))
	verified, err := verify(file.String())
	require.NoError(t, err)
	require.Equal(t, []int64{1}, verified.Erasure.Events)
}
