package audit_test

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"outcry/domain"
	"outcry/internal/testing/domaintest"
	"outcry/projections/audit"
)

func verify(export string, receipts ...audit.Receipt) (audit.Verified, error) {
	return audit.VerifyExport(context.Background(), strings.NewReader(export), receipts)
}

func requireFault(t require.TestingT, err error, sequence int64, problem string) {
	var fault *audit.Fault
	require.ErrorAs(t, err, &fault)
	require.Equal(t, sequence, fault.Sequence, fault.Problem)
	require.Contains(t, fault.Problem, problem)
}

func TestEveryHistoryThatTheRulesCanGiveVerifies(t *testing.T) {
	t.Parallel()
	seen := map[domain.EventType]bool{}
	domaintest.Check(t, func(t *rapid.T) {
		for range 5 {
			s := domaintest.Random(t)
			verified, err := verify(exported(t, s))
			require.NoError(t, err)
			require.Equal(t, s.ErasedAt != 0, verified.Erasure != nil)
			verified.Erasure = nil
			require.Equal(t,
				audit.Verified{AuctionID: s.ID, Events: s.Sequence, Hash: chained(t, s)[s.Sequence-1].Hash}, verified)
			for _, step := range s.Steps {
				seen[step.Event.Type()] = true
			}
		}
	})
	for _, kind := range domain.Events {
		require.Equal(t, kind.Stream == domain.AuctionStream, seen[kind.Type], "domaintest.Random must give %s",
			kind.Type)
	}
}

func TestATamperedExportNamesItsFirstBadEvent(t *testing.T) {
	t.Parallel()
	export := exported(t, duel(t))
	lines := slices.Collect(strings.Lines(export))
	pick := func(numbers ...int) (text string) {
		for _, number := range numbers {
			text += lines[number-1]
		}
		return text
	}
	for name, c := range map[string]struct {
		export   string
		sequence int64
		problem  string
	}{
		"an edited amount": {
			strings.Replace(export, `"amount":1500`, `"amount":1501`, 1), 3, "does not match its hash",
		},
		"an edited title": {strings.Replace(export, "Oak", "Elm", 1), 1, "does not match its hash"},
		"an edited time": {strings.Replace(export, `"time":"2030-01-31T18:00:00Z"`,
			`"time":"2030-01-31T18:00:01Z"`, 1), 6, "hash"},
		"an added field": {
			strings.Replace(export, `"amount":1500`, `"amount":1500,"note":"x"`, 1), 3,
			`"/data/note": unknown object member name`,
		},
		"a time spelled otherwise": {
			strings.ReplaceAll(export, "31T", "31 "), 1, `"/time": "2030-01-31 17:00:00Z" is not an RFC 3339 time`,
		},
		"an amount as text": {
			strings.Replace(export, `"amount":1500`, `"amount":"1500"`, 1), 3, `"/data/amount": it is the wrong kind`,
		},
		"no sequence": {strings.Replace(export, `"sequence":2,`, "", 1), 2, "no sequence"},
		"a field given twice": {
			strings.Replace(export, `"amount":1500`, `"amount":9,"amount":1500`, 1), 3, "duplicate",
		},
		"an unknown type": {
			strings.Replace(export, "BidRejected", "BidLost", 1), 5, `"BidLost" is not a type of event`,
		},
		"a dropped line":             {pick(1, 2, 4, 5, 6, 7, 8), 3, "missing"},
		"a dropped first line":       {pick(2, 3, 4, 5, 6, 7, 8), 1, "missing"},
		"a repeated line":            {pick(1, 2, 3, 3, 4, 5, 6, 7, 8), 4, "event 3 is repeated"},
		"swapped lines":              {pick(1, 2, 4, 3, 5, 6, 7, 8), 3, "out of order"},
		"a cut-off tail":             {pick(1, 2, 3, 4), 5, "cut off"},
		"a cut within a line":        {pick(1, 2, 3) + lines[3][:40], 4, "cut off"},
		"no last line":               {pick(1, 2, 3, 4, 5, 6, 7), 8, "cut off"},
		"a tail cut under last line": {pick(1, 2, 3, 4, 5, 8), 6, "counts 7 events"},
		"and with its count mended": {
			pick(1, 2, 3, 4, 5) + strings.Replace(pick(8), ":7,", ":5,", 1), 5, "final hash",
		},
		"two exports in one file": {export + export, 8, "goes on after"},
		"an empty file":           {"", 1, "cut off"},
		"only a last line":        {`{"count":0}`, 1, "does not start with AuctionCreated"},
		"another kind of file":    {"lot,title\n1,Oak clock\n", 1, "cannot be read"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := verify(c.export)
			requireFault(t, err, c.sequence, c.problem)
		})
	}
}

func TestAForgeryWithAValidChainIsCaught(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		forge    func(s *domaintest.Story)
		sequence int64
		problem  string
	}{
		"a wrong price": {
			func(s *domaintest.Story) { s.Steps[3].Event.(*domain.BidPlaced).Price = 2200 }, 4,
			"the rules give price 2100, not 2200",
		},
		"a good bid refused": {func(s *domaintest.Story) { s.Steps[4].Event.(*domain.BidRejected).Amount = 2200 },
			5, "the rules give BidPlaced here, not BidRejected"},
		"another winner": {
			func(s *domaintest.Story) { s.Steps[5].Event.(*domain.AuctionClosed).WinnerID = "ann" }, 6,
			`winner_id "ben", not "ann"`,
		},
		"an early close":  {func(s *domaintest.Story) { s.Steps[5].Time-- }, 6, "no AuctionClosed at that time"},
		"a second close":  {func(s *domaintest.Story) { s.Steps = append(s.Steps, s.Steps[5]) }, 8, "no AuctionClosed"},
		"a missing offer": {func(s *domaintest.Story) { s.Steps = s.Steps[:6] }, 7, "the rules give OfferMade"},
		"a key used twice": {func(s *domaintest.Story) {
			s.Steps[3].Event.(*domain.BidPlaced).IdempotencyKey = "key-3"
		},
			4, "the auditor objects: an idempotency key was decided twice"},
		"a strike from nowhere": {func(s *domaintest.Story) {
			s.Steps = append(s.Steps, domaintest.Step{Event: &domain.StrikeGiven{BidderID: "ann"}, Time: deadline})
		}, 8, "no command gives StrikeGiven"},
	} {
		t.Run(name, func(t *testing.T) {
			s := duel(t)
			c.forge(s)
			_, err := verify(exported(t, s))
			requireFault(t, err, c.sequence, c.problem)
		})
	}
}

func TestOnlyAReceiptExposesAHistoryThatWasRewrittenByTheRules(t *testing.T) {
	t.Parallel()
	honest := duel(t)
	receipt := audit.Receipt{Sequence: 4, Hash: chained(t, honest)[3].Hash}
	_, err := verify(exported(t, honest), receipt)
	require.NoError(t, err)

	rewritten := given(t, domain.PresetStandard, 0)
	rewritten.Bid("ann", 0, 2500)
	rewritten.Bid("ben", 1500, 0)
	_, err = verify(exported(t, rewritten), receipt)
	requireFault(t, err, 4, "the history ends at 3")

	rewritten.Bid("ben", 0, 3000)
	_, err = verify(exported(t, rewritten))
	require.NoError(t, err)
	_, err = verify(exported(t, rewritten), receipt)
	requireFault(t, err, 4, "does not match the receipt")
}

func TestAnExportThatWasOnlySavedAgainVerifies(t *testing.T) {
	t.Parallel()
	export := exported(t, duel(t))
	reformat := func(options ...jsontext.Options) (text string) {
		for line := range strings.Lines(export) {
			formatted, err := jsontext.AppendFormat(nil, []byte(line), options...)
			require.NoError(t, err)
			text += string(formatted) + "\n"
		}
		return text
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(export)
	require.NoError(t, err)
	for name, saved := range map[string]string{
		"CRLF":            strings.ReplaceAll(export, "\n", "\r\n"),
		"a BOM":           "\uFEFF" + export,
		"blank lines":     "\n" + strings.ReplaceAll(export, "\n", "\n\n"),
		"no last newline": strings.TrimSpace(export),
		"UTF-16":          wide,
		"indented":        reformat(jsontext.Multiline(true)),
		"names sorted":    reformat(jsontext.ReorderRawObjects(true)),
	} {
		verified, err := verify(saved)
		require.NoError(t, err, name)
		require.EqualValues(t, 7, verified.Events, name)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = '9'
	}
	return len(p), nil
}

func TestAnEndlessLineIsRefused(t *testing.T) {
	t.Parallel()
	_, err := audit.VerifyExport(t.Context(), io.MultiReader(strings.NewReader(`{"type":"`), endless{}), nil)
	requireFault(t, err, 1, "longer than 64 MiB")
}

// Whatever the file holds, the answer is a fault or a history that was really exported.
func FuzzVerifyExport(f *testing.F) {
	s := duel(f)
	export, records := exported(f, s), chained(f, s)
	f.Add(export)
	f.Add(`{"sequence":1,"type":"BidVoided","data":null}`)
	f.Add(`{"data":{},"type":"OfferExtended","sequence":1}{"count":-1}`)
	f.Fuzz(func(t *testing.T, file string) {
		verified, err := verify(file)
		if err == nil {
			require.Equal(t, records[verified.Events-1].Hash, verified.Hash)
		} else {
			require.ErrorAs(t, err, new(*audit.Fault))
		}
	})
}

// A forger can mend the chain, so what follows the hash check meets any events in any order.
func TestShuffledEventsWithAValidChainNeverCrashIt(t *testing.T) {
	t.Parallel()
	domaintest.Check(t, func(t *rapid.T) {
		s, other := domaintest.Random(t), domaintest.Random(t)
		cut := rapid.IntRange(0, len(s.Steps)).Draw(t, "cut")
		s.Steps = append(s.Steps[:cut], rapid.Permutation(other.Steps).Draw(t, "tail")...)
		if _, err := verify(exported(t, s)); err != nil {
			var fault *audit.Fault
			require.ErrorAs(t, err, &fault)
			require.Greater(t, fault.Sequence, int64(cut))
		}
	})
}

func BenchmarkVerifyExport(b *testing.B) {
	s := longDuel(b, 100_000)
	export := exported(b, s)
	for b.Loop() {
		_, err := verify(export)
		require.NoError(b, err)
	}
	b.ReportMetric(float64(len(s.Steps)*b.N)/b.Elapsed().Seconds(), "events/s")
}

func BenchmarkExport(b *testing.B) {
	history := newShelf(b).store(longDuel(b, 100_000))
	for b.Loop() {
		require.NoError(b, history.Export(b.Context(), io.Discard))
	}
	b.ReportMetric(float64(history.Now.Sequence)*float64(b.N)/b.Elapsed().Seconds(), "events/s")
}
