package web

import (
	"fmt"
	"html/template"
	"net/http"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/unicode/norm"

	"outcry/domain"
	"outcry/internal/sheets/lotsheet"
)

const maxTypedAmount = 1 << 10

// moneyField gives an input the attributes of the one money field. With no code, the field takes the currency that is
// chosen in its form. It is a text field, since a number field drops commas and letters, and follows the wheel.
func moneyField(code string) template.HTMLAttr {
	attributes := `data-type="money" inputmode="decimal" autocomplete="off" maxlength="40"`
	if code != "" {
		attributes += fmt.Sprintf(` data-currency="%s" data-digits="%d"`, template.HTMLEscapeString(code), digits(code))
	}
	return template.HTMLAttr(attributes)
}

type typedAmount struct {
	Minor   domain.Money `json:"minor"`
	Problem string       `json:"problem,omitzero"`
}

// readTypedAmount tells a money field what its text means. It is a POST because a maximum must reach no proxy's log.
func readTypedAmount(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxTypedAmount)
	var reply typedAmount
	var err error
	reply.Minor, err = parseTyped(r.PostFormValue("text"), r.PostFormValue("currency"), r.PostFormValue("locale"))
	if err != nil {
		reply.Problem, _, _ = strings.Cut(err.Error(), ";") // What follows is advice about sheets.
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, reply) // The visitor has left.
}

// threeAfterAMark finds the figures that have two readings, as 1.500 has.
var threeAfterAMark = regexp.MustCompile(`[.,]\d{3}\D*$`)

// parseTyped reads an amount as a sheet's cell is read. Either decimal mark will do where the figure has one reading,
// and the reader's locale decides where it has two.
func parseTyped(text, code, locale string) (domain.Money, error) {
	minor, err := lotsheet.ParseAmount(text, lotsheet.Options{Currency: code, Locale: locale})
	if err == nil || threeAfterAMark.MatchString(norm.NFKC.String(text)) {
		return minor, err
	}
	return lotsheet.ParseAmount(text, lotsheet.Options{Currency: code})
}
