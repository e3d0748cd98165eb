package lotsheet

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"

	"outcry/domain"
)

// A word is an entry of the vocabulary. A filler has no sense.
type word struct {
	sense   string
	foreign bool
}

const longestWord = 24 // in bytes

var lexicon = func() map[string]word {
	index := map[string]word{}
	for filler := range strings.FieldsSeq(fillers) {
		index[filler] = word{}
	}
	for _, entry := range vocabulary {
		words, foreign := strings.Fields(entry), false
		for _, spelling := range words {
			if foreign = foreign || spelling == "|"; spelling != "|" {
				index[spelling] = word{words[0], foreign}
			}
		}
	}
	return index
}()

// A phrase is a heading taken apart.
type phrase struct {
	senses    []string
	strange   []string // the words that are not in the vocabulary
	units     []string // of money, such as "€" or "usd"
	bracketed []string // short words in brackets, which may be a currency's own, such as "kr"
	foreign   bool
}

var (
	// The last is a short unit in brackets, such as "(kr)".
	token     = regexp.MustCompile(`(?:\b[a-z]{1,2})?\p{Sc}|\pL+|\d+|[#%]|[(\[]\pL{1,3}\.?[)\]]`)
	camelCase = regexp.MustCompile(`(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})`)
	// These words say more together than apart.
	perLot      = regexp.MustCompile(`\b(per|for)\W+(?:(the)\W+)?(lot|item)\b`)
	forAll      = regexp.MustCompile(`[(\[][Aa]ll[)\]]|(?i:\bfor all\b)`) // "(ALL)" is the Albanian lek
	punctuation = regexp.MustCompile(`[^\pL\d\p{Sc}%]+`)
	// Marketplaces mark an item's attributes so, as in "C:Unit Quantity".
	attribute = regexp.MustCompile(`^\*?[CD]:`)
)

func parseHeading(heading string) (p phrase) {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		if r == '_' {
			return ' '
		}
		return r
	}, norm.NFKD.String(fmt.Sprintf("%.*s", domain.MaxLabelLength, heading)))
	plain = forAll.ReplaceAllString(plain, " total ")
	plain = strings.ToLower(camelCase.ReplaceAllString(plain, "$1$3 $2$4"))
	for _, t := range token.FindAllString(perLot.ReplaceAllString(plain, " $1$2$3 "), -1) {
		p.add(t)
	}
	return p
}

func (p *phrase) add(t string) {
	bare := strings.Trim(t, "([.])")
	words := segment(bare)
	switch {
	case '0' <= t[0] && t[0] <= '9':
		words = []word{{sense: "9"}}
	case units[bare] != "":
		p.units = append(p.units, units[bare])
	case words != nil:
	case isCode(strings.ToUpper(bare)) || strings.ContainsFunc(t, isCurrencySign):
		p.units = append(p.units, bare)
	case bare != t:
		p.bracketed = append(p.bracketed, bare)
	default:
		p.strange = append(p.strange, t)
	}
	for _, w := range words {
		if p.foreign = p.foreign || w.foreign; w.sense != "" && !slices.Contains(p.senses, w.sense) {
			p.senses = append(p.senses, w.sense)
		}
	}
}

func isCurrencySign(r rune) bool { return unicode.Is(unicode.Sc, r) }

// segment cuts text into the fewest words of the vocabulary, or returns nil.
func segment(text string) []word {
	if w, known := lexicon[text]; known {
		return []word{w}
	}
	upTo := make([][]word, len(text)+1)
	for from := range len(text) {
		for to := from + 2; (from == 0 || upTo[from] != nil) && to <= min(len(text), from+longestWord); to++ {
			w, known := lexicon[text[from:to]]
			fits := known && (w.sense != "" || from > 0 && to < len(text))
			if fits && (upTo[to] == nil || len(upTo[from])+1 < len(upTo[to])) {
				upTo[to] = append(slices.Clip(upTo[from]), w)
			}
		}
	}
	return upTo[len(text)]
}

// has reports whether the phrase has any of the senses.
func (p phrase) has(senses string) bool { return p.count(senses) > 0 }

func (p phrase) count(senses string) (n int) {
	for sense := range strings.FieldsSeq(senses) {
		if slices.Contains(p.senses, sense) {
			n++
		}
	}
	return n
}

// A form is one way to head a field's column.
type form struct {
	field           Field
	rank            int // the lowest is the plainest
	needed, allowed []string
}

var forms = func() (all []form) {
	for _, h := range headings {
		for rank, equals := range h.forms {
			for senses := range strings.SplitSeq(equals, ",") {
				senses, exact := strings.CutSuffix(senses, ".")
				if h.field.IsAmount() && !exact {
					senses += anyAmount
				}
				f := form{field: h.field, rank: rank}
				for sense := range strings.FieldsSeq(senses) {
					name, optional := strings.CutSuffix(sense, "?")
					if f.allowed = append(f.allowed, name); !optional {
						f.needed = append(f.needed, name)
					}
				}
				all = append(all, f)
			}
		}
	}
	return all
}()

func subset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(s string) bool { return !slices.Contains(all, s) })
}

func (p phrase) form() form {
	for _, f := range forms {
		unitsFit := p.units == nil && p.bracketed == nil || f.field.IsAmount()
		if p.strange == nil && unitsFit && subset(f.needed, p.senses) && subset(p.senses, f.allowed) {
			return f
		}
	}
	return form{}
}

// recognise returns a heading's words and the form that they make, which has no field if they make none.
func recognise(heading string) (phrase, form) {
	if attribute.MatchString(heading) {
		return phrase{}, form{}
	}
	p := parseHeading(heading)
	if f := p.form(); f.field != "" {
		return p, f
	}
	// Some words span spaces, as "mise à prix" does.
	joined := parseHeading(strings.ToLower(punctuation.ReplaceAllString(norm.NFC.String(heading), "")))
	if f := joined.form(); f.field != "" && !p.has("number") {
		return joined, f
	}
	return p, form{}
}

// doubt says what bearing on money a heading seems to have, or "" for none.
func (p phrase) doubt() string {
	for _, stranger := range p.strange {
		p.senses = append(slices.Clip(p.senses), resemblances(stranger)...)
	}
	for _, unit := range p.units {
		if sense := homonyms[unit]; sense != "" && subset(p.senses, []string{"id", "number", "reference", "name"}) {
			p.senses = append(slices.Clip(p.senses), sense)
		}
	}
	for _, d := range doubts {
		if p.has(d.senses) && !p.has(d.unless) {
			return d.looksLike
		}
	}
	switch n := p.count(vague); {
	case p.has("date aside"), p.has("value") && !p.has("low lowest minimum limit"):
	case p.has("buyer") && p.has("rate"):
		return "a charge"
	case p.has("count") && p.strange == nil:
		return "a quantity"
	case n > 1, n == 1 && p.strange == nil:
		return "a price"
	}
	return ""
}

// resemblances lists the senses of the longer words that a strange one starts or ends with, or is a slip for.
func resemblances(stranger string) (senses []string) {
	letters := func(s string) []byte { return slices.Sorted(slices.Values([]byte(s))) }
	for spelling, w := range lexicon {
		part := len(spelling) >= 5 && (strings.HasPrefix(stranger, spelling) || strings.HasSuffix(stranger, spelling))
		slip := len(spelling) >= 7 && stranger[0] == spelling[0] &&
			(levenshtein.ComputeDistance(stranger, spelling) == 1 || slices.Equal(letters(stranger), letters(spelling)))
		if part || slip {
			senses = append(senses, w.sense)
		}
	}
	return senses
}
