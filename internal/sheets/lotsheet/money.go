package lotsheet

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bojanz/currency"
	symbols "golang.org/x/text/currency"
	"golang.org/x/text/language"
	"golang.org/x/text/width"

	"outcry/domain"
)

// moneyReader turns one file's amounts into minor units, never by rounding.
type moneyReader struct {
	code    string
	digits  int
	symbols []string
	// mark is the locale's decimal mark, or "" without a locale.
	mark string
	// marksSeen holds the decimal marks that the file's plain amounts imply.
	marksSeen map[string]bool
}

func newMoneyReader(opts Options) (*moneyReader, error) {
	places, ok := domain.CurrencyDigits(opts.Currency)
	if !ok {
		return nil, faultf(0, "%s is not an ISO 4217 currency", excerpt(opts.Currency))
	}
	m := &moneyReader{code: opts.Currency, digits: places, marksSeen: map[string]bool{}}
	m.symbols = []string{m.code}
	for _, locale := range []string{"en", "en-GB", opts.Locale} {
		symbol, _ := currency.GetSymbol(m.code, currency.NewLocale(locale))
		m.symbols = append(m.symbols, symbol)
	}
	if unit, err := symbols.ParseISO(m.code); err == nil {
		m.symbols = append(m.symbols, fmt.Sprint(symbols.NarrowSymbol(unit)))
	}
	if opts.Locale == "" {
		return m, nil
	}
	tag, err := language.Parse(opts.Locale)
	if err != nil {
		return nil, faultf(0, `the locale %s is not a language tag such as "en" or "de-CH"`, excerpt(opts.Locale))
	}
	m.mark = decimalMark(tag)
	return m, nil
}

// ParseAmount reads one amount in major units, as it would be read in a sheet.
func ParseAmount(text string, opts Options) (domain.Money, error) {
	m, err := newMoneyReader(opts)
	if err != nil {
		return 0, err
	}
	text = strings.TrimSpace(text)
	m.learn(text)
	return m.parse(text)
}

func decimalMark(tag language.Tag) string {
	formatter := currency.NewFormatter(currency.NewLocale(tag.String()))
	formatter.CurrencyDisplay = currency.DisplayNone
	cent, _ := currency.NewAmountFromInt64(1, "EUR")
	if strings.Contains(formatter.Format(cent), ",") {
		return ","
	}
	return "."
}

func (m *moneyReader) isSymbol(s string) bool {
	s = cmp.Or(units[strings.ToLower(s)], s)
	return slices.ContainsFunc(m.symbols, func(symbol string) bool { return strings.EqualFold(symbol, s) })
}

// learn notes the decimal mark that an amount implies, if it implies one.
func (m *moneyReader) learn(text string) {
	if isWhole(text) {
		return
	}
	figure, err := m.figure(text)
	if err != nil {
		return
	}
	// Those who write "$1,000" use a decimal point, and those who write "1.000 €" a comma.
	text = strings.TrimSpace(text)
	signLeads, signTrails := !strings.ContainsAny(text[:1], digits), !strings.ContainsAny(text[len(text)-1:], digits)
	switch marks := possibleMarks(figure); {
	case len(marks) == 1:
		m.marksSeen[marks[0]] = true
	case len(marks) == 0 || m.digits >= 3:
	case signLeads && strings.Contains(figure, ","):
		m.marksSeen["."] = true
	case signTrails && strings.Contains(figure, "."):
		m.marksSeen[","] = true
	}
}

const digits = "0123456789"

// isWhole is true of most amounts, which so meet no regular expression.
func isWhole(text string) bool {
	return text != "" && len(text) <= 15 && strings.Trim(text, digits) == ""
}

// read returns the amount in a cell, or 0 for none.
func (m *moneyReader) read(c cell) (domain.Money, error) {
	if figure, isNumber := storedNumber(c.stored); isNumber {
		if unit := m.otherCurrency(c.text); unit != "" {
			return 0, fmt.Errorf("cell %s is formatted as %s, but the sale's amounts are in %s", c.name(), unit, m.code)
		}
		return m.minorUnits(figure, figure, ".")
	}
	if isNone(c.text) {
		return 0, nil
	}
	return m.parse(c.text)
}

func (m *moneyReader) parse(cell string) (domain.Money, error) {
	if isWhole(cell) {
		return m.minorUnits(cell, cell, ".")
	}
	figure, err := m.figure(width.Fold.String(cell))
	if err != nil {
		return 0, err
	}
	mark, err := m.markOf(cell, figure)
	if err != nil {
		return 0, err
	}
	return m.minorUnits(cell, figure, mark)
}

// A workbook stores a number with a point and no zero at the end of its fraction.
var storedNumberForm = regexp.MustCompile(`^\d+(\.\d*[1-9])?([eE][+-]?\d+)?$`)

// storedNumber gives the 15 significant digits that a spreadsheet works to. Any
// beyond them come from binary storage: 19.99 may be kept as 19.989999999999998.
func storedNumber(stored string) (figure string, ok bool) {
	if isWhole(stored) {
		return stored, true
	}
	if !storedNumberForm.MatchString(stored) {
		return "", false
	}
	f, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return "", false
	}
	f, _ = strconv.ParseFloat(strconv.FormatFloat(f, 'e', 14, 64), 64)
	return strconv.FormatFloat(f, 'f', -1, 64), true
}

var scientific = regexp.MustCompile(`^[\d.,]+[eE][+-]?\d+$`)

// figure strips the currency's symbol, and writes every space or apostrophe
// between digits as "'".
func (m *moneyReader) figure(cell string) (string, error) {
	if scientific.MatchString(cell) {
		return "", fmt.Errorf("%s is in scientific notation, which drops digits; "+
			"format the column as a number and save again", excerpt(cell))
	}
	start, end := strings.IndexAny(cell, digits), strings.LastIndexAny(cell, digits)+1
	if start < 0 {
		return "", fmt.Errorf("%s is not an amount; leave the cell empty for none", excerpt(cell))
	}
	if start == 1 && (cell[0] == '.' || cell[0] == ',') {
		return m.figure("0" + cell)
	}
	if strings.ContainsAny(cell[:start], "-−(") {
		return "", fmt.Errorf("%s is negative", excerpt(cell))
	}
	for _, affix := range []string{cell[:start], strings.TrimPrefix(strings.TrimPrefix(cell[end:], ",-"), ".-")} {
		if affix = strings.TrimSpace(affix); affix != "" && !m.isSymbol(affix) {
			return "", fmt.Errorf("%s is not an amount in %s, the sale's currency", excerpt(cell), m.code)
		}
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '’' {
			return '\''
		}
		return r
	}, cell[start:end]), nil
}

// figures holds the well-formed ones under each decimal mark. Groups of two
// are for the Indian 1,00,000.
var figures = map[string]*regexp.Regexp{
	".": regexp.MustCompile(`^(\d+|[1-9]\d{0,2}([,']\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d+)?$`),
	",": regexp.MustCompile(`^(\d+|[1-9]\d{0,2}([.']\d{3})+)(,\d+)?$`),
}

func possibleMarks(figure string) []string {
	return slices.DeleteFunc([]string{".", ","}, func(mark string) bool { return !figures[mark].MatchString(figure) })
}

// markOf decides which decimal mark a figure is written with.
func (m *moneyReader) markOf(cell, figure string) (string, error) {
	marks := possibleMarks(figure)
	switch {
	case len(marks) == 0:
		return "", fmt.Errorf("%s is not an amount", excerpt(cell))
	case m.mark != "" && !slices.Contains(marks, m.mark):
		return "", fmt.Errorf("%s does not fit the chosen locale, whose decimal mark is %q", excerpt(cell), m.mark)
	case m.mark != "":
		return m.mark, nil
	case len(marks) == 1 || !strings.ContainsAny(figure, ".,"):
		return marks[0], nil
	}
	// What is left has one point or comma before exactly three digits.
	written, other := ".", ","
	if strings.Contains(figure, ",") {
		written, other = other, written
	}
	switch {
	case strings.Contains(figure, "'"):
		return written, nil
	case !m.marksSeen[written] && (m.marksSeen[other] || m.digits == 0):
		return other, nil
	case m.marksSeen[written] && !m.marksSeen[other] && m.digits >= 3:
		return written, nil
	}
	return "", m.errAmbiguous(cell, figure, written)
}

func (m *moneyReader) errAmbiguous(cell, figure, mark string) error {
	whole, fraction, _ := strings.Cut(figure, mark)
	fraction = strings.TrimRight(fraction, "0")
	small := strings.TrimSuffix(whole+"."+fraction, ".")
	if len(fraction) > m.digits {
		small += fmt.Sprintf(", a fraction of the smallest unit of %s (%d decimal places),", m.code, m.digits)
	}
	return fmt.Errorf("%s is ambiguous: it could be %s or %s; "+
		"correct it, or set the locale (en reads 1,000.50 and de reads 1.000,50)",
		excerpt(cell), small, strings.Replace(figure, mark, "", 1))
}

func (m *moneyReader) minorUnits(cell, figure, mark string) (domain.Money, error) {
	whole, fraction, _ := strings.Cut(figure, mark)
	fraction = strings.TrimRight(fraction, "0")
	if len(fraction) > m.digits {
		return 0, fmt.Errorf("%s has a fraction of the smallest unit: "+
			"%s has %d decimal places, and amounts are never rounded", excerpt(cell), m.code, m.digits)
	}
	all := groupMarks.Replace(whole) + fraction + strings.Repeat("0", m.digits-len(fraction))
	minor, err := strconv.ParseInt(all, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%s is too large", excerpt(cell))
	}
	return domain.Money(minor), nil
}

var groupMarks = strings.NewReplacer(",", "", ".", "", "'", "")

func (m *moneyReader) isAmount(text string) bool {
	const longest = 40
	if len(text) > longest || !hasDigit(text) {
		return false
	}
	figure, err := m.figure(text)
	return err == nil && len(possibleMarks(figure)) > 0
}

// isSigned reports whether a text is an amount that bears the currency's sign or code.
func (m *moneyReader) isSigned(text string) bool {
	return strings.Trim(text, digits+".,'’- \u00a0\u202f") != "" && m.isAmount(text)
}
