package lotimport

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"outcry/domain"
	"outcry/internal/sheets/lotsheet"
)

// A Value is what a field holds: one of these, or none. As JSON it is a string, a number, an array or null.
type Value struct {
	Text   string
	Amount domain.Money // or a quantity
	Images *[]string
}

// Words is a value as one text. An amount is in minor units.
func (v Value) Words() string {
	if v.Images != nil {
		return strings.Join(*v.Images, " ")
	}
	if v.Amount != 0 {
		return strconv.FormatInt(int64(v.Amount), 10)
	}
	return v.Text
}

// MarshalJSONTo implements json.MarshalerTo.
func (v Value) MarshalJSONTo(encoder *jsontext.Encoder) error {
	switch {
	case v.Text != "":
		return encoder.WriteToken(jsontext.String(v.Text))
	case v.Amount != 0:
		return encoder.WriteToken(jsontext.Int(int64(v.Amount)))
	}
	return json.MarshalEncode(encoder, v.Images)
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (v *Value) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	switch decoder.PeekKind() {
	case '"':
		return json.UnmarshalDecode(decoder, &v.Text)
	case '0':
		return json.UnmarshalDecode(decoder, &v.Amount)
	}
	return json.UnmarshalDecode(decoder, &v.Images)
}

// IsMoney reports whether a change's numbers are amounts of the sale's currency.
func (c FieldChange) IsMoney() bool { return lotsheet.Field(c.Field).IsAmount() }
