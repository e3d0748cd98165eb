package web

import (
	"fmt"
	"strings"

	"outcry/domain"
	"outcry/projections"
)

// priceChart is a price's steps, one for each move, in a box of 100 by 100. Moves are spaced evenly and not by time,
// since most of them come in the last minutes.
type priceChart struct {
	Path      string
	Low, High domain.Money
	From, To  domain.Instant
	Currency  string
}

// chartOf takes points oldest first, and is nil until there is something to draw.
func chartOf(points []projections.PricePoint, currency string) *priceChart {
	if len(points) < 2 {
		return nil
	}
	c := &priceChart{Low: points[0].Price, From: points[0].Time, To: points[len(points)-1].Time, Currency: currency}
	for _, point := range points {
		c.Low, c.High = min(c.Low, point.Price), max(c.High, point.Price)
	}
	var path strings.Builder
	for i, point := range points {
		y := 92 - 0.88*share(float64(point.Price-c.Low), float64(c.High-c.Low))
		if i == 0 {
			fmt.Fprintf(&path, "M0 %.2f", y)
		}
		fmt.Fprintf(&path, "V%.2fH%.2f", y, share(float64(i+1), float64(len(points))))
	}
	c.Path = path.String()
	return c
}

// share is part as a percentage of whole.
func share(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return 100 * part / whole
}

// A bar is one line of a bar chart.
type bar[Line any] struct {
	Line   Line
	Length float64 // as a percentage of the longest
}

func barsOf[Line any](lines []Line, value func(Line) float64) []bar[Line] {
	var longest float64
	for _, line := range lines {
		longest = max(longest, value(line))
	}
	bars := make([]bar[Line], len(lines))
	for i, line := range lines {
		bars[i] = bar[Line]{line, share(value(line), longest)}
	}
	return bars
}
