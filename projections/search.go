package projections

import (
	"context"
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
	text := t.Title + " " + t.Category + " " + t.Lot.Number + " " + t.Description
	distinct := slices.DeleteFunc(words(text), func(word string) bool {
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
// auction. So search finds out: it walks while that fills the page, then asks the index
// for a bounded number, and only with more matches than that goes back to walking.
type searchBounds struct {
	walk    int // auctions at a time, for each one on the page
	matches int
}

var defaultSearchBounds = searchBounds{walk: 10, matches: 30_000}

// searchPage reads in one snapshot. A match that closed or was extended between two queries
// would otherwise leave the page short, which ends the list, or carry the cursor past others.
func (r *Reader) searchPage(ctx context.Context, l listing) (page []Listed, _ error) {
	err := pgx.BeginTxFunc(ctx, r.pool, oneSnapshot, func(tx pgx.Tx) (err error) {
		if l.among, err = r.search(ctx, tx, l, searchQuery(l.Search)); err == nil && len(l.among) > 0 {
			page, err = l.page(ctx, tx)
		}
		return err
	})
	return page, err
}

// search returns auctions that match a query, among them all those of the listing's page.
func (r *Reader) search(ctx context.Context, tx pgx.Tx, l listing, query string) (ids [][16]byte, _ error) {
	const worthwhileWalks = 10 // to fill a page
	for length, triedIndex := r.bounds.walk*l.Limit, false; ; {
		walked, err := l.walk(ctx, tx, query, length)
		if err != nil {
			return nil, err
		}
		before := len(ids)
		for _, step := range walked {
			if l.after = step.place; step.matches && len(ids) < l.Limit {
				ids = append(ids, step.id)
			}
		}
		switch {
		case len(ids) == l.Limit || len(walked) < length:
			return ids, nil
		case triedIndex:
			length = min(2*length, r.bounds.matches)
		case (len(ids)-before)*worthwhileWalks < l.Limit:
			if all, err := r.indexedMatches(ctx, tx, query); err != nil || len(all) < r.bounds.matches {
				return all, err
			}
			triedIndex = true
		}
	}
}

type step struct {
	place
	matches bool
}

func (l listing) walk(ctx context.Context, tx pgx.Tx, query string, length int) ([]step, error) {
	f, rows := l.rows(length)
	return askByIndex(ctx, tx, f, func(row pgx.CollectableRow) (s step, _ error) {
		err := row.Scan((*[16]byte)(&s.id), &s.endsAt, &s.lotOrder, &s.matches)
		return s, err
	}, `SELECT id, ends_at, lot_order,
			(SELECT search @@ `+f.arg(query)+`::text::tsquery FROM auction_terms t WHERE t.id = a.id) IS TRUE
		FROM (`+rows+`) a`+l.orderBy())
}

func (r *Reader) indexedMatches(ctx context.Context, tx pgx.Tx, query string) ([][16]byte, error) {
	f := new(filter)
	return askByIndex(ctx, tx, f, pgx.RowTo[[16]byte],
		`SELECT id FROM auction_terms WHERE search @@ `+f.arg(query)+`::text::tsquery LIMIT `+f.arg(r.bounds.matches))
}
