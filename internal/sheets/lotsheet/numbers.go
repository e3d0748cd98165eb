package lotsheet

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"outcry/domain"
)

// "#N/A" is not here: it is a formula that failed, and may stand for any amount.
var none = regexp.MustCompile(`^(?i:\p{Sc}? *[-–—]+ *\p{Sc}?|n[/.]?[ar]\.?|none|nil|null|no|unreserved|` +
	`(no|without) (reserve|estimate|minimum|limit)( price)?|ohne( limit)?|keine?|sans( prix de)? r[ée]serve)$`)

func isNone(text string) bool { return text == "" || !hasDigit(text) && none.MatchString(text) }

var unpublished = regexp.MustCompile(`^(?i:(estimate )?(up)?on request|refer( to)? dep.*|poa|tb[acd]|auf anfrage)$`)

func (r *reader) readNumber(row *Row, field Field, c cell) (err error) {
	switch {
	case c.oddity == percentage && field.isRate():
	case c.oddity != "":
		return fmt.Errorf("cell %s holds %s, %s; enter a number there", c.name(), c.oddity, excerpt(c.text))
	case strings.Contains(string(field), "estimate") && unpublished.MatchString(c.text):
		return nil
	}
	switch field {
	case estimates:
		row.LowEstimate, row.HighEstimate, err = r.readRange(c)
	case Quantity:
		row.Quantity, err = readQuantity(c)
	case Increment:
		row.Increments, err = r.readIncrements(c)
	case Premium:
		row.Premium, err = r.readTiers(c)
	case Commission:
		row.Commission, err = r.readTiers(c)
	case HammerTax:
		row.HammerTax, err = readRate(c)
	case PremiumTax:
		row.PremiumTax, err = readRate(c)
	default:
		*row.Price(field), err = r.money.read(c)
	}
	return err
}

var between = regexp.MustCompile(`(?i)^(.*?\d.*?)(?:[.,]-)?\s*(?:[-–—/]|\b(?:to|bis)\b|à)\s*(.*\d.*)$`)

// amountsIn returns the amounts of a cell that may hold several.
func amountsIn(field Field, text string) []string {
	switch field {
	case estimates:
		if ends := between.FindStringSubmatch(text); ends != nil {
			return ends[1:]
		}
	case Increment:
		return strings.FieldsFunc(text, func(r rune) bool { return r == ':' || r == '|' })
	}
	return []string{text}
}

// readRange takes a single figure for the low estimate.
func (r *reader) readRange(c cell) (low, high domain.Money, _ error) {
	ends := amountsIn(estimates, c.text)
	if len(ends) == 1 {
		low, err := r.money.read(c)
		return low, 0, err
	}
	low, err := r.money.parse(ends[0])
	if err == nil {
		high, err = r.money.parse(ends[1])
	}
	return low, high, err
}

var count = regexp.MustCompile(
	`^(?i:(\d{1,15}|[1-9]\d{0,2}(?:[, ']\d{3})+)(?:[.,]0{1,2})? ?(?:x|ea|each|pcs?\.?|units?)?)$`)

func readQuantity(c cell) (int64, error) {
	text := width.Fold.String(c.text)
	if figure, isNumber := storedNumber(c.stored); isNumber {
		text = figure
	}
	if isNone(text) {
		return 0, nil
	}
	if m := count.FindStringSubmatch(text); m != nil {
		figure := strings.ReplaceAll(groupMarks.Replace(m[1]), " ", "")
		if n, err := strconv.ParseInt(figure, 10, 64); err == nil && n > 0 {
			return n, nil
		}
	}
	return 0, fmt.Errorf("%s is not a whole number of units, 1 or more", excerpt(text))
}

// Proxibid writes 1 for a lot that is sold for one sum, and 2 for one that is sold by the unit.
var (
	wholeLot = regexp.MustCompile(`^(?i:1(\.0)?|(per |whole )?lot|(all )?(for )?one money|total)$`)
	byUnit   = regexp.MustCompile(`^(?i:2(\.0)?|each|per (unit|item|piece)|(times|x) (the )?money)$`)
)

func isNoBasis(text string) bool { return !wholeLot.MatchString(text) && !byUnit.MatchString(text) }

func parseBasis(text string) (oneMoney bool, _ error) {
	if isNoBasis(text) {
		return false, fmt.Errorf(`%s is neither "each" nor "lot"`, excerpt(text))
	}
	return wholeLot.MatchString(text), nil
}

// eachBand reads a ladder such as "0:5 | 100:10", whose bands each give a price and what holds from there on.
func (r *reader) eachBand(c cell, band func(from domain.Money, value cell) error) error {
	if !strings.Contains(c.text, ":") {
		return band(0, c)
	}
	for text := range strings.SplitSeq(c.text, "|") {
		start, value, paired := strings.Cut(text, ":")
		if !paired {
			return fmt.Errorf(`%s is not a ladder such as "0:5 | 100:10"`, excerpt(c.text))
		}
		from, err := r.money.parse(strings.TrimSpace(start))
		if err == nil {
			err = band(from, cell{text: strings.TrimSpace(value)})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readIncrements(c cell) (bands domain.Increments, _ error) {
	err := r.eachBand(c, func(from domain.Money, value cell) error {
		step, err := r.money.read(value)
		if step > 0 || from > 0 {
			bands = append(bands, domain.Band{From: from, Step: step})
		}
		return err
	})
	return bands, err
}

func (r *reader) readTiers(c cell) (tiers []domain.Tier, _ error) {
	err := r.eachBand(c, func(from domain.Money, value cell) error {
		rate, err := readRate(value)
		if rate != nil {
			tiers = append(tiers, domain.Tier{From: from, BasisPoints: *rate})
		}
		return err
	})
	return tiers, err
}

var (
	percent = regexp.MustCompile(`^(\d{1,3})(?:[.,](\d{0,2})0*)?[\s\p{Zs}]*(%?)$`)
	// A rate that is left empty is the sale's, so these must stand for 0.
	noCharge = regexp.MustCompile(`^(?i:none|nil|no|free|exempt)$`)
)

// readRate returns basis points, or nil for none given.
func readRate(c cell) (*int64, error) {
	text := c.text
	if figure, isNumber := storedNumber(c.stored); isNumber {
		text = figure
	}
	if share, err := strconv.ParseFloat(c.stored, 64); err == nil && c.oddity == percentage {
		text = strconv.FormatFloat(share*100, 'f', 10, 64) + "%"
	}
	switch {
	case noCharge.MatchString(text):
		return new(int64), nil
	case isNone(text):
		return nil, nil
	}
	m := percent.FindStringSubmatch(text)
	if m == nil {
		return nil, fmt.Errorf(`%s is not a percentage with at most two decimals, such as "12.5%%"`, excerpt(c.text))
	}
	points, _ := strconv.ParseInt(m[1]+(m[2] + "00")[:2], 10, 64)
	switch {
	case points > 100_00:
		return nil, fmt.Errorf("%s is more than 100%%", excerpt(c.text))
	case m[3] == "" && 0 < points && points < 100:
		return nil, errors.New(excerpt(text) + " could be a share of 1 or a percentage; write it with a percent sign")
	}
	return &points, nil
}
