package lotsheet

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"outcry/domain"
)

var (
	signOrWord = regexp.MustCompile(`(?:\b[A-Z]{1,3})?\p{Sc}|\pL+`)
	// These signs are written in letters.
	letterSigns = strings.Fields("kr zł kč")
	// These codes are also words, as in "ALL PRICES".
	wordlikeCodes = strings.Fields("ALL BAM BOB COP CUP GEL MAD MOP PEN RON RUB SOS TOP TRY")
	beforeCode    = strings.Fields("in en em currency")
)

func isCode(word string) bool {
	_, known := domain.CurrencyDigits(word)
	return known
}

func isSign(word string) bool {
	return strings.ContainsFunc(word, isCurrencySign) || slices.Contains(letterSigns, strings.ToLower(word))
}

// otherCurrency returns the first sign, code or name in a text of a currency that is not the sale's.
func (m *moneyReader) otherCurrency(text string) string {
	if isWhole(text) {
		return ""
	}
	announced := false
	for _, word := range signOrWord.FindAllString(width.Fold.String(text), -1) {
		lower, upper := strings.ToLower(word), strings.ToUpper(word)
		meant := announced || word == upper
		if slices.Contains(wordlikeCodes, upper) {
			meant = announced && word == upper
		}
		if (isSign(word) || units[lower] != "" || meant && isCode(upper)) && !m.isSymbol(word) {
			return word
		}
		announced = slices.Contains(beforeCode, lower)
	}
	return ""
}

var markedFigure = regexp.MustCompile(`^([\pL\p{Sc}]{0,4})[\s\p{Zs}]*\d[\d.,'’\s\p{Zs}-]*([\pL\p{Sc}%]{0,4})$`)

// isMarkedFigure reports whether a text is a percentage, or an amount with the sign or code of any currency.
func isMarkedFigure(text string) bool {
	parts := markedFigure.FindStringSubmatch(text)
	if parts == nil {
		return false
	}
	mark := parts[1] + parts[2]
	return mark == "%" || isSign(mark) || isCode(mark) && !slices.Contains(wordlikeCodes, mark)
}
