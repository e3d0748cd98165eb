package web

import (
	"fmt"
	"html/template"
	"math"
	"math/big"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/bojanz/currency"
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/sheets/spreadsheet"
	"outcry/internal/view"
	"outcry/projections"
	"outcry/projections/audit"
)

// formats write values for people. Money and times carry their exact value, for format.js to localize.
var formats = template.FuncMap{
	"money":      func(minor domain.Money, code string) template.HTML { return money(big.NewInt(int64(minor)), code) },
	"total":      func(sum projections.Total, code string) template.HTML { return money(&sum.Int, code) },
	"major":      func(minor domain.Money, code string) string { return spreadsheet.Money(minor, code).String() },
	"moneyField": moneyField,
	"rate":       rate,
	"isSet":      func(id uuid.UUID) bool { return id != uuid.Nil },
	"standing":   standingOf,
	"digits":     digits,
	"currencies": domain.Currencies,
	"when":       when,
	"told":       told,
	"instant":    domain.InstantOf,
	"span":       span,
	"percent":    percent,
	"decimal":    func(ratio *float64) string { return figure("%.1f", ratio) },
	"lot":        func(a view.Auction) lot { return lot{a} },
	"has":        slices.Contains[[]string],
	"base":       path.Base,
	"words":      words,
	"count":      count,
	"sentence":   sentence,
}

var english = currency.NewFormatter(currency.NewLocale("en"))

// money takes only the symbol and the grouping from the library, whose list of currencies changes.
func money(minor *big.Int, code string) template.HTML {
	major := domain.MajorUnits(minor, code)
	text := major + " " + code
	if amount, err := currency.NewAmount(major, code); err == nil {
		formatter := *english
		formatter.MinDigits = uint8(digits(code))
		text = formatter.Format(amount)
	}
	return template.HTML(fmt.Sprintf(`<data value="%s" data-currency="%s" data-digits="%d">%s</data>`,
		minor, template.HTMLEscapeString(code), digits(code), template.HTMLEscapeString(text)))
}

// digits is how many decimals a currency has by ISO 4217, from which a browser's own tables differ.
func digits(code string) int {
	n, _ := domain.CurrencyDigits(code)
	return n
}

// when writes a time in one of the styles of format.js.
func when(style string, t domain.Instant) template.HTML {
	return template.HTML(fmt.Sprintf(`<time datetime="%s" data-style="%s">%s</time>`,
		t, template.HTMLEscapeString(style), t.Time().Format("2 Jan 15:04 UTC")))
}

// told marks up the times in a sentence of a history, so that they are shown in the reader's zone like all others.
func told(sentence string) template.HTML {
	escaped := template.HTMLEscapeString(sentence)
	return template.HTML(audit.TimeInUTC.ReplaceAllStringFunc(escaped, func(text string) string {
		t, _ := time.Parse(audit.TimeLayout, text) // it was written in this layout
		return string(when("seconds", domain.InstantOf(t)))
	}))
}

// span writes a duration in the largest unit that it fills evenly.
func span(ms domain.Millis) string {
	d := ms.Duration()
	for _, unit := range []struct {
		length time.Duration
		name   string
	}{{24 * time.Hour, "day"}, {time.Hour, "hour"}, {time.Minute, "minute"}, {time.Second, "second"}} {
		if d == unit.length {
			return "1 " + unit.name
		}
		if d > 0 && d%unit.length == 0 {
			return fmt.Sprintf("%d %ss", d/unit.length, unit.name)
		}
	}
	return fmt.Sprintf("%d ms", ms)
}

// percent never rounds to all or to none.
func percent(ratio *float64) string {
	if ratio != nil && *ratio > 0 && *ratio < 1 {
		ratio = new(min(max(*ratio, 0.001), 0.999))
	}
	if ratio != nil {
		ratio = new(math.Round(*ratio*1000) / 10)
	}
	return figure("%g%%", ratio)
}

func figure(format string, ratio *float64) string {
	if ratio == nil {
		return "–"
	}
	return fmt.Sprintf(format, *ratio)
}

// words turns a code such as BID_TOO_LOW into "Bid too low".
func words(code string) string { return sentence(strings.ToLower(strings.ReplaceAll(code, "_", " "))) }

// count writes a number with its noun, whose plural ends in s.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
