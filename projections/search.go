package projections

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"golang.org/x/text/unicode/norm"

	"outcry/domain"
)

const (
	longestWord    = 40   // runes; the rest of a word is not compared
	shortestPrefix = 3    // a shorter one would match much of the index
	mostWords      = 16   // in a query
	mostIndexed    = 6000 // distinct words of an auction, which keeps a tsvector under its limit of 1 MB
)

// words splits text into runs of letters and digits, without case or accents. Doing so
// here, and not in PostgreSQL, makes a search independent of its locale and of any one
// language's stop words, and leaves nothing that needs quoting.
func words(text string) []string {
	plain := strings.Map(func(r rune) rune {
		switch {
		case unicode.IsLetter(r), unicode.IsDigit(r):
			return unicode.ToLower(r)
		case unicode.IsMark(r):
			return -1
		}
		return ' '
	}, norm.NFKD.String(text))
	found := strings.Fields(plain)
	for i, word := range found {
		if utf8.RuneCountInString(word) > longestWord {
			found[i] = string([]rune(word)[:longestWord])
		}
	}
	return found
}

// searchDocument is a tsvector, as text.
func searchDocument(t *domain.Terms) string {
	seen := map[string]bool{}
	distinct := slices.DeleteFunc(words(t.Title+" "+t.Category+" "+t.Lot.Number+" "+t.Description), func(word string) bool {
		defer func() { seen[word] = true }()
		return seen[word] || len(seen) >= mostIndexed
	})
	return strings.Join(distinct, " ")
}

// searchQuery is a tsquery, as text, that wants every word. The last may be unfinished.
func searchQuery(text string) string {
	wanted := slices.Compact(words(text))
	wanted = wanted[:min(len(wanted), mostWords)]
	if last := len(wanted) - 1; last >= 0 && utf8.RuneCountInString(wanted[last]) >= shortestPrefix {
		wanted[last] += ":*"
	}
	return strings.Join(wanted, " & ")
}

// Common words are found soonest by walking the list in order, and rare ones through the
// index. PostgreSQL guesses badly which it has been given, and the wrong way reads every
// auction. So search finds out: it walks a little, then asks the index for a bounded
// number, and only with more matches than that goes back to walking.
type searchBounds struct{ walk, matches int }

var defaultSearchBounds = searchBounds{walk: 1500, matches: 30_000}

// search adds a condition to f that keeps the list's first matches of a query.
func (r *Reader) search(ctx context.Context, f *filter, order, query string, limit int) error {
	const matches = `(SELECT search @@ ?::text::tsquery FROM auction_terms t WHERE t.id = a.id)`
	walk := filter{f.conditions, slices.Clone(f.args), f.err}
	walked, err := askWith(ctx, r, &walk, pgx.RowTo[*[16]byte], fmt.Sprintf(
		`SELECT CASE WHEN %s THEN id END FROM (SELECT id, ends_at, lot_order FROM auctions a %s %s LIMIT %d) a %[3]s`,
		strings.Replace(matches, "?", walk.arg(query), 1), f.where(), order, r.bounds.walk))
	if err != nil {
		return err
	}
	ids := [][16]byte{}
	for _, id := range walked {
		if id != nil && len(ids) < limit {
			ids = append(ids, *id)
		}
	}
	if len(ids) < limit && len(walked) == r.bounds.walk {
		if ids, err = r.indexedMatches(ctx, query); err != nil {
			return err
		}
	}
	if len(ids) < r.bounds.matches {
		f.add(`id = ANY (?)`, ids)
	} else {
		f.add(matches, query)
	}
	return nil
}

func (r *Reader) indexedMatches(ctx context.Context, query string) (ids [][16]byte, _ error) {
	var batch pgx.Batch
	batch.Queue(`SELECT set_config('enable_seqscan', 'off', true)`)
	batch.Queue(`SELECT id FROM auction_terms WHERE search @@ $1::text::tsquery LIMIT $2`, query, r.bounds.matches).Query(
		func(rows pgx.Rows) (err error) {
			ids, err = pgx.CollectRows(rows, pgx.RowTo[[16]byte])
			return err
		})
	if err := r.pool.SendBatch(ctx, &batch).Close(); err != nil {
		return nil, fmt.Errorf("search the auctions: %w", err)
	}
	return ids, nil
}
