package web

import (
	"cmp"
	"html/template"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"outcry/domain"
	"outcry/internal/sheets/spreadsheet"
	"outcry/internal/view"
)

// A value is what one field holds, in the API's JSON.
type value struct {
	field
	json           jsontext.Value // nil if there is none
	currency, zone string
}

// decoded is zero for JSON of another type. The API refuses a request that has that.
func decoded[T any](text jsontext.Value) (value T) {
	_ = json.Unmarshal(text, &value)
	return value
}

// lookUp follows a member's path, in which 0 is a list's first item.
func lookUp(within jsontext.Value, path string) jsontext.Value {
	for step := range strings.SplitSeq(path, ".") {
		if items := decoded[[]jsontext.Value](within); step == "0" && len(items) > 0 {
			within = items[0]
		} else {
			within = decoded[map[string]jsontext.Value](within)[step]
		}
	}
	return within
}

func (v value) absent() bool { return v.json == nil || v.json.Kind() == 'n' }

// localInput is how a datetime-local input writes a time.
const localInput = "2006-01-02T15:04"

// Text is the value as it is typed.
func (v value) Text() string {
	return v.lines(func(minor domain.Money) string { return spreadsheet.Money(minor, v.currency).String() }, "\n")
}

func (v value) lines(amount func(domain.Money) string, between string) string {
	var lines []string
	from := func(start domain.Money) string {
		if start == 0 {
			return ""
		}
		return " from " + amount(start)
	}
	switch {
	case v.absent(), v.Kind == kindMoney && string(v.json) == "0":
	case v.Kind == kindMoney:
		return amount(decoded[domain.Money](v.json))
	case v.Kind == kindPercent:
		return rate(decoded[int64](v.json))
	case v.Kind == kindSpan:
		return signedSpan(decoded[domain.Millis](v.json))
	case v.Kind == kindLocal && decoded[domain.Instant](v.json) != 0:
		return view.InZone(decoded[domain.Instant](v.json), v.zone)[:len(localInput)]
	case v.Kind == kindLines, v.Kind == kindChecks:
		lines = decoded[[]string](v.json)
	case v.Kind == kindNumbers:
		return strings.ReplaceAll(strings.Trim(string(v.json), "[]"), ",", ", ")
	case v.Kind == kindPairs:
		pairs := decoded[map[string]string](v.json)
		for _, name := range slices.Sorted(maps.Keys(pairs)) {
			lines = append(lines, name+": "+cmp.Or(strings.Join(strings.Fields(pairs[name]), " "), "(removed)"))
		}
	case v.Kind == kindTiers:
		for _, tier := range decoded[[]domain.Tier](v.json) {
			lines = append(lines, rate(tier.BasisPoints)+from(tier.From))
		}
	case v.Kind == kindSteps:
		for _, band := range decoded[[]domain.Band](v.json) {
			lines = append(lines, amount(band.Step)+from(band.From))
		}
	case v.json.Kind() == '"':
		return decoded[string](v.json)
	default:
		return string(v.json)
	}
	return strings.Join(lines, between)
}

// Has reports whether a choice is among those made.
func (v value) Has(c choice) bool { return slices.Contains(strings.Split(v.Text(), "\n"), c.Value) }

// Words is the value as it was understood, for a review. It is empty for none.
func (v value) Words() template.HTML {
	text := v.Text()
	switch {
	case text == "":
	case v.Kind == kindMoney, v.Kind == kindTiers, v.Kind == kindSteps:
		shown := func(minor domain.Money) string { return string(money(big.NewInt(int64(minor)), v.currency)) }
		return template.HTML(v.lines(shown, "; ")) // It holds nothing but figures and what money escaped.
	case v.Kind == kindInstant:
		return when("long", decoded[domain.Instant](v.json))
	case v.Kind == kindLocal:
		if t, err := time.Parse(localInput, text); err == nil {
			text = t.Format("2 Jan 2006, 15:04") + " in the sale's zone"
		}
	case len(v.Choices) > 0:
		var chosen []string
		for _, c := range v.Choices {
			if v.Has(c) {
				chosen = append(chosen, c.Label)
			}
		}
		text = strings.Join(chosen, ", ")
	}
	return template.HTML(template.HTMLEscapeString(text))
}

func rate(basisPoints int64) string {
	return strconv.FormatFloat(float64(basisPoints)/100, 'f', -1, 64) + "%"
}

func signedSpan(ms domain.Millis) string {
	switch {
	case ms == 0:
		return "0"
	case ms < 0:
		return "-" + span(-ms)
	}
	return span(ms)
}
