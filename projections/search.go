package projections

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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

// searchQuery is a tsquery, as text, that wants each word at the start of one in the document.
func searchQuery(text string) string {
	wanted := slices.Compact(words(text))
	wanted = wanted[:min(len(wanted), mostWords)]
	for i, word := range wanted {
		if utf8.RuneCountInString(word) >= shortestPrefix {
			wanted[i] += ":*"
		}
	}
	return strings.Join(wanted, " & ")
}
