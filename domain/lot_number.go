package domain

import (
	"cmp"
	"strconv"
	"strings"
)

const maxLotNumberLength = 32

// LotKey is what makes two lot numbers the same: 12a is 12A.
func LotKey(number string) string { return strings.ToUpper(strings.TrimSpace(number)) }

// CompareLotNumbers orders lot numbers as people do: 2, 12, 12A, 13.
func CompareLotNumbers(a, b string) int {
	x, y := LotKey(a), LotKey(b)
	for x != "" && y != "" {
		var p, q string
		p, x = LeadingRun(x)
		q, y = LeadingRun(y)
		if isDigit(rune(p[0])) && isDigit(rune(q[0])) {
			p, q = strings.TrimLeft(p, "0"), strings.TrimLeft(q, "0")
			if len(p) != len(q) {
				return cmp.Compare(len(p), len(q))
			}
		}
		if p != q {
			return strings.Compare(p, q)
		}
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(a, b))
}

// LeadingRun splits off the digits, or the non-digits, that s starts with.
func LeadingRun(s string) (run, rest string) {
	digits := isDigit(rune(s[0]))
	if i := strings.IndexFunc(s, func(r rune) bool { return isDigit(r) != digits }); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// NextLotNumber is one above the highest whole number with which a lot's number starts.
func NextLotNumber(lots []*State) int64 {
	var highest int64
	for _, lot := range lots {
		digits, _ := LeadingRun(LotKey(lot.Terms.Lot.Number))
		if n, err := strconv.ParseInt(digits, 10, 48); err == nil {
			highest = max(highest, n)
		}
	}
	return highest + 1
}
