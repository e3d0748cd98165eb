package lotsheet

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"outcry/domain"
)

// Complete returns a row with what the file leaves unsaid: amounts for one unit, a title and a starting price.
// The lot is as it stands, and nil if it is new.
func (s *Sheet) Complete(row Row, lot *domain.Auction) (_ Row, faults Faults) {
	was := &domain.Terms{}
	if lot != nil {
		was = lot.Terms
	}
	if !s.Has(Quantity) {
		row.Quantity = was.Quantity
	}
	row.Increments = slices.Clone(row.Increments)
	for _, field := range append(slices.Clip(Prices), Increment) {
		if err := s.perUnit(&row, field); err != nil {
			faults = append(faults, s.fault(&row, field, err))
		}
	}
	if row.OneMoney || row.Quantity == 0 {
		row.Quantity = 1
	}
	if row.Title == "" && (!s.Has(Title) || row.Description != "") {
		// A title that came from the description follows it, for as long as a title may change.
		row.Title = was.Title
		if lot == nil || lot.BidCount == 0 && was.Title == TitleFrom(was.Description) {
			row.Title = cmp.Or(TitleFrom(row.Description), was.Title)
		}
	}
	if row.StartingPrice == 0 && !slices.Contains(row.Faulty, StartingPrice) {
		var err error
		if row.StartingPrice, err = s.start(&row, was.StartingPrice); err != nil {
			faults = append(faults, s.fault(&row, StartingPrice, err))
		}
	}
	return row, faults
}

// perUnit turns a field's amounts into those for what one bid buys.
func (s *Sheet) perUnit(row *Row, field Field) error {
	c, units := s.columnOf[field], domain.Money(row.Quantity)
	if c == nil || units <= 1 {
		return nil
	}
	amounts := []*domain.Money{row.Price(field)}
	if field == Increment {
		amounts = nil
		for i := range row.Increments {
			amounts = append(amounts, &row.Increments[i].From, &row.Increments[i].Step)
		}
	}
	for _, amount := range amounts {
		switch divides, multiplies := c.Total && !row.OneMoney, c.each && row.OneMoney; {
		case divides && *amount%units != 0:
			return fmt.Errorf("the total %s does not divide evenly among %d units, and amounts are never rounded",
				excerpt(s.Written(row, field)), units)
		case divides:
			*amount /= units
		case multiplies && *amount > domain.MaxMoney/units:
			return fmt.Errorf("%s times %d is too large", excerpt(s.Written(row, field)), units)
		case multiplies:
			*amount *= units
		}
	}
	return nil
}

// A defaultStart is an amount, a share of the low estimate, or neither.
type defaultStart struct {
	amount      domain.Money
	basisPoints int64
}

func parseDefaultStart(opts Options) (d defaultStart, err error) {
	switch text := strings.TrimSpace(opts.DefaultStart); {
	case text == "":
		return d, nil
	case strings.HasSuffix(text, "%"):
		var rate *int64
		if rate, err = readRate(cell{text: text}); err == nil {
			d.basisPoints = *rate
		}
	default:
		d.amount, err = ParseAmount(text, opts)
	}
	if err == nil && d == (defaultStart{}) {
		err = errors.New("it must be above 0")
	}
	return d, err
}

// start gives the starting price of a row that has none. The default never replaces the one that a lot has.
func (s *Sheet) start(row *Row, present domain.Money) (domain.Money, error) {
	d := s.defaultStart
	switch {
	case present > 0 && (!s.Has(StartingPrice) || d != defaultStart{}):
		return present, nil
	case d == defaultStart{}:
		return 0, errors.New(`a starting price is needed; give one in the sheet, or set default_start to an amount ` +
			`or to a share of the low estimate, such as "50%"`)
	case d.amount > 0:
	case slices.Contains(row.Faulty, LowEstimate):
		return 1, nil // The row is refused already.
	case row.LowEstimate == 0:
		return 0, errors.New("there is no starting price, nor a low estimate for default_start to use")
	default:
		share := new(big.Int).Mul(big.NewInt(int64(row.LowEstimate)), big.NewInt(d.basisPoints))
		d.amount = max(1, domain.Money(share.Quo(share, big.NewInt(100_00)).Int64()))
	}
	return min(d.amount, cmp.Or(row.ReservePrice, d.amount)), nil
}

const longestTitle = 100

// A full stop after a short word is more likely an abbreviation's, as in "St. Ives" or "approx. 20".
var sentenceEnd = regexp.MustCompile(`^(.{15,}?(?:\p{Ll}{4}|\d{4}))[.!?]\s+\p{Lu}`)

// TitleFrom returns a description's first line or sentence, cut at a word if it is long.
func TitleFrom(description string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(description), "\n")
	start := fmt.Sprintf("%.*s", longestTitle, line)
	if sentence := sentenceEnd.FindStringSubmatch(start); sentence != nil {
		return sentence[1]
	}
	if start == line {
		return strings.TrimSpace(line)
	}
	if space := strings.LastIndex(start, " "); space > 0 {
		start = start[:space]
	}
	return strings.TrimRight(start, " ,;:-") + "…"
}
