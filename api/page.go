package api

import (
	"cmp"
	"encoding/base64"
	"sort"

	"github.com/go-json-experiment/json"

	"outcry/api/wire"
)

// Paging is embedded in the input of a route that lists.
type Paging struct {
	Cursor string `query:"cursor" maxLength:"2048" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

// OptionalPaging is embedded in the input of a list that comes whole unless a limit is asked for.
type OptionalPaging struct {
	Cursor string `query:"cursor" maxLength:"2048" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" doc:"For JSON. Without it, all rows come in one page."`
}

// Of is the paging of a list with so many rows.
func (p OptionalPaging) Of(rows int) Paging { return Paging{p.Cursor, cmp.Or(p.Limit, rows)} }

// Paginate returns the page after a cursor, which holds the position of the last item of the page before. find gets the
// zero position for the first page. It is asked for one item more than fits, which shows whether there is another page.
func Paginate[T, Position any](
	paging Paging, find func(after Position, limit int) ([]T, error), position func(T) Position,
) (wire.Page[T], error) {
	return paginate(paging, paging.Limit+1, find, position, func(T) int { return 0 })
}

const (
	// PageBytes bounds a page whose items can be large, as an auction's terms can.
	PageBytes = 16 << 20
	// largeAtOnce is how many such items are read before their size is looked at. Four reads give the
	// longest page and the one item more.
	largeAtOnce = 251
)

// PaginateLarge is Paginate for items that can be large. It finds a few at a time, and ends the page early once they
// fill PageBytes.
func PaginateLarge[T, Position any](
	paging Paging, find func(after Position, limit int) ([]T, error), position func(T) Position, size func(T) int,
) (wire.Page[T], error) {
	return paginate(paging, largeAtOnce, find, position, size)
}

func paginate[T, Position any](
	paging Paging, atOnce int, find func(Position, int) ([]T, error), position func(T) Position, size func(T) int,
) (page wire.Page[T], _ error) {
	var last Position
	encoded, err := base64.RawURLEncoding.DecodeString(paging.Cursor)
	if paging.Cursor != "" && (err != nil || DecodeJSON(encoded, &last) != nil) {
		return page, Invalid("cursor", "is not one that this list gave out")
	}
	var items []T
	for fit, bytes := 0, 0; ; last = position(items[fit-1]) {
		wanted := min(atOnce, paging.Limit+1-len(items))
		found, err := find(last, wanted)
		if err != nil {
			return page, err
		}
		items = append(items, found[:min(len(found), wanted)]...)
		for ; fit < min(len(items), paging.Limit) && bytes < PageBytes; fit++ {
			bytes += size(items[fit])
		}
		if page.Items = items[:fit]; fit < len(items) {
			cursor, err := json.Marshal(position(items[fit-1]))
			page.NextCursor = new(base64.RawURLEncoding.EncodeToString(cursor))
			return page, err
		}
		if len(found) < wanted {
			return page, nil
		}
	}
}

// PaginateSorted is Paginate for a list that is in memory, in the order of its positions.
func PaginateSorted[T, Position any](
	paging Paging, items []T, position func(T) Position, compare func(a, b Position) int,
) (wire.Page[T], error) {
	return Paginate(paging, func(last Position, _ int) ([]T, error) {
		return items[sort.Search(len(items), func(i int) bool { return compare(position(items[i]), last) > 0 }):], nil
	}, position)
}

// ShownAs turns a page of what a query found into a page of what the caller may see of it.
func ShownAs[Found, Shown any](page wire.Page[Found], show func(Found) Shown) wire.Page[Shown] {
	items := make([]Shown, len(page.Items))
	for i, found := range page.Items {
		items[i] = show(found)
	}
	return wire.Page[Shown]{Items: items, NextCursor: page.NextCursor}
}
