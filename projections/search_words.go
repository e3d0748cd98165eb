package projections

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gertd/go-pluralize"
	"github.com/google/uuid"
	"golang.org/x/text/unicode/norm"

	"outcry/domain"
)

// Text is split into words here, and not in PostgreSQL. That makes a search independent of the database's locale and
// of any one language's stop words, and leaves nothing that needs quoting. After a change to what is indexed, a
// migration must add a row to pending_rebuild.

const (
	longestWord    = 40   // runes; the rest of a word is not compared
	shortestPrefix = 3    // a shorter one would match much of the index
	mostWords      = 16   // in a query
	mostIndexed    = 6000 // distinct words of an auction, which keeps a tsvector under its limit of 1 MB
)

// Korean has spaces, but joins its nouns to each other and to their particles.
var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && (r == 'ー' || unicode.In(r, unspacedScripts...))
}

// runs splits text into runs of letters and digits, without case or accents. A run of an unspaced script stands alone.
func runs(text string) []string {
	var plain strings.Builder
	inUnspaced := false
	for _, r := range norm.NFKD.String(text) {
		switch {
		case unicode.IsMark(r) && (!inUnspaced || unicode.Is(unicode.Variation_Selector, r)):
		case unicode.IsMark(r): // There it is part of the spelling.
			plain.WriteRune(r)
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			plain.WriteByte(' ')
			inUnspaced = false
		default:
			if unspaced(r) != inUnspaced {
				plain.WriteByte(' ')
				inUnspaced = !inUnspaced
			}
			plain.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.Fields(norm.NFC.String(plain.String()))
}

// words gives each run. An unspaced one gives each pair of neighbours instead, so that any part of it can be found,
// and with singles each character too.
func words(text string, singles bool) (found []string) {
	for _, run := range runs(text) {
		letters := []rune(run)
		if !unspaced(letters[0]) {
			found = append(found, string(letters[:min(len(letters), longestWord)]))
			continue
		}
		for i := range letters {
			if singles || len(letters) == 1 {
				found = append(found, string(letters[i]))
			}
			if i > 0 {
				found = append(found, string(letters[i-1:i+1]))
			}
		}
	}
	return found
}

// A lot's number and its sale are indexed under marks that no word has.
func lotWord(number string) string   { return "#" + strings.TrimLeft(number, "0") }
func saleWord(sale uuid.UUID) string { return "@" + strings.ReplaceAll(sale.String(), "-", "") }

// searchDocument is an auction's tsvector, as text.
func searchDocument(t *domain.Terms) string {
	var marked []string
	if number := words(t.Lot.Number, false); len(number) > 0 {
		marked = append(marked, lotWord(number[0]), lotWord(strings.Join(number, "")))
	}
	if t.InSale() {
		marked = append(marked, saleWord(t.Lot.SaleID))
	}
	details := slices.Sorted(maps.Values(t.Lot.Details))
	texts := slices.Concat([]string{t.Title, t.Category, t.Lot.Number}, details, []string{t.Description})
	if t.Title == domain.RemovedTitle {
		texts = texts[1:]
	}
	return document(append(marked, words(strings.Join(texts, " "), true)...))
}

func saleDocument(s *Sale) string { return document(words(s.Terms.Title, true)) }

func document(all []string) string {
	seen := map[string]bool{}
	return strings.Join(slices.DeleteFunc(all, func(word string) bool {
		defer func() { seen[word] = true }()
		return seen[word] || len(seen) >= mostIndexed
	}), " ")
}

var (
	english = pluralize.NewClient()
	// namedLot finds "Lot 47", "lot no. 47" and "lot47".
	namedLot = regexp.MustCompile(`(?i)\blot[\s#.:]*(?:(?:no|nr|number)\b[\s#.:]*)?([a-z]?\d[a-z\d]{0,30})\b`)
)

// searchTerms are tsqueries, as text, that must all match. The last word may be unfinished.
func searchTerms(text string) (terms []string) {
	text = namedLot.ReplaceAllStringFunc(text, func(named string) string {
		number := strings.ToLower(namedLot.FindStringSubmatch(named)[1])
		terms = append(terms, "("+lotWord(number)+" | "+strings.Join(words(named, false), " & ")+")")
		return " "
	})
	wanted := slices.Compact(words(text, false))
	wanted = wanted[:min(len(wanted), mostWords)]
	for i, word := range wanted {
		forms := []string{word}
		if utf8.RuneCountInString(word) >= shortestPrefix {
			forms = slices.Compact([]string{word, english.Singular(word), word, english.Plural(word)})
			if i == len(wanted)-1 {
				forms[0] += ":*"
			}
		}
		terms = append(terms, "("+strings.Join(forms, " | ")+")")
	}
	return terms[:min(len(terms), mostWords)]
}

func allOf(terms ...string) string { return strings.Join(terms, " & ") }

var anID = regexp.MustCompile(`(?i)[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}`)

// IDIn returns the id in a text such as a pasted address, or the nil one.
func IDIn(text string) uuid.UUID {
	id, _ := uuid.Parse(anID.FindString(text))
	return id
}
