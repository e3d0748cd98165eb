package projections

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/google/uuid"
)

// Common words are found soonest by walking the list in order, and rare ones through the
// index. PostgreSQL guesses badly which it has been given, and the wrong way reads every
// auction. So search finds out: it walks while that fills the page, then asks the index
// for a bounded number, and only with more matches than that goes back to walking.
type searchBounds struct {
	walk    int // auctions at a time, for each one on the page
	matches int
}

var defaultSearchBounds = searchBounds{walk: 10, matches: 30_000}

// A reading is one way to understand a search. It returns auctions that match, among them all those of the page.
type reading func(ctx context.Context, tx pgx.Tx, l listing) ([][16]byte, error)

// searchPage takes the first reading that finds anything, so that the lots of a sale called "Clocks and watches" do
// not crowd out the clocks.
//
// It reads in one snapshot. A match that closed or was extended between two queries would otherwise leave the page
// short, which ends the list, or carry the cursor past others.
func (r *Reader) searchPage(ctx context.Context, l listing) (page []Listed, _ error) {
	readings := []reading{r.byWords, r.byWordsAndSale}
	if IDIn(l.Search) != uuid.Nil {
		readings = []reading{byID, r.bySaleID, r.byWords}
	}
	err := pgx.BeginTxFunc(ctx, r.pool, oneSnapshot, func(tx pgx.Tx) (err error) {
		for i, read := range readings {
			if l.After.Reading != 0 && l.After.Reading != i+1 {
				continue
			}
			if l.among, err = read(ctx, tx, l); err == nil && len(l.among) > 0 {
				page, err = l.page(ctx, tx)
			}
			for j := range page {
				page[j].Position.Reading = i + 1
			}
			if err != nil || len(page) > 0 {
				return err
			}
			l.among = nil
		}
		return nil
	})
	return page, err
}

func byID(_ context.Context, _ pgx.Tx, l listing) ([][16]byte, error) {
	return [][16]byte{IDIn(l.Search)}, nil
}

func (r *Reader) bySaleID(ctx context.Context, tx pgx.Tx, l listing) ([][16]byte, error) {
	return r.search(ctx, tx, l, saleWord(IDIn(l.Search)))
}

func (r *Reader) byWords(ctx context.Context, tx pgx.Tx, l listing) ([][16]byte, error) {
	return r.search(ctx, tx, l, allOf(searchTerms(l.Search)...))
}

// byWordsAndSale lets some of the words be in the title of a lot's sale. It takes the sales that have most of them.
func (r *Reader) byWordsAndSale(ctx context.Context, tx pgx.Tx, l listing) ([][16]byte, error) {
	const mostSales = 20
	terms := searchTerms(l.Search)
	queries, err := ask(ctx, tx, func(row pgx.CollectableRow) (string, error) {
		var sale [16]byte
		var rest []string
		err := row.Scan(&sale, &rest)
		return allOf(append(rest, saleWord(sale))...), err
	}, `SELECT * FROM (
			SELECT id, ARRAY(SELECT term FROM unnest($1::text[]) term WHERE NOT search @@ term::tsquery) AS rest
			FROM sales WHERE search @@ $2::text::tsquery AND (published OR $3)
		) found ORDER BY cardinality(rest), id DESC LIMIT $4`, terms, strings.Join(terms, " | "), l.Drafts, mostSales)
	if err != nil || len(queries) == 0 {
		return nil, err
	}
	return r.search(ctx, tx, l, strings.Join(queries, " | "))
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
		FROM (`+rows+`) a`+l.Order.orderBy())
}

func (r *Reader) indexedMatches(ctx context.Context, tx pgx.Tx, query string) ([][16]byte, error) {
	f := new(filter)
	return askByIndex(ctx, tx, f, pgx.RowTo[[16]byte],
		`SELECT id FROM auction_terms WHERE search @@ `+f.arg(query)+`::text::tsquery LIMIT `+f.arg(r.bounds.matches))
}
