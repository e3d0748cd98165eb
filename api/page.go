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
	last, err := parseCursor[Position](paging.Cursor)
	if err != nil {
		return wire.Page[T]{}, err
	}
	items, err := find(last, paging.Limit+1)
	if err != nil {
		return wire.Page[T]{}, err
	}
	return pageOf(items, paging.Limit, position)
}

const (
	// PageBytes bounds a page whose items can be large, as an auction's terms can.
	PageBytes = 16 << 20
	// largeAtOnce is how many such items are read before their size is looked at. Four reads give the
	// longest page and the one item more.
	largeAtOnce = 251
)

// PaginateLarge is paginate for items that can be large. It finds a few at a time, and ends the page early once they
// fill PageBytes.
func PaginateLarge[T, Position any](
	paging Paging, find func(after Position, limit int) ([]T, error), position func(T) Position, size func(T) int,
) (wire.Page[T], error) {
	last, err := parseCursor[Position](paging.Cursor)
	if err != nil {
		return wire.Page[T]{}, err
	}
	var items []T
	for fit, bytes := 0, 0; ; {
		wanted := min(largeAtOnce, paging.Limit+1-len(items))
		found, err := find(last, wanted)
		if err != nil {
			return wire.Page[T]{}, err
		}
		items = append(items, found...)
		for ; fit < min(len(items), paging.Limit) && bytes < PageBytes; fit++ {
			bytes += size(items[fit])
		}
		if fit < len(items) || len(found) < wanted {
			return pageOf(items, fit, position)
		}
		last = position(items[len(items)-1])
	}
}

func parseCursor[Position any](cursor string) (last Position, _ error) {
	if cursor == "" {
		return last, nil
	}
	encoded, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || DecodeJSON(encoded, &last) != nil {
		return last, Invalid("cursor", "is not one that this list gave out")
	}
	return last, nil
}

// pageOf returns the first so many items, with a cursor if there are more.
func pageOf[T, Position any](items []T, length int, position func(T) Position) (wire.Page[T], error) {
	if len(items) <= length {
		return wire.Page[T]{Items: items}, nil
	}
	encoded, err := json.Marshal(position(items[length-1]))
	return wire.Page[T]{Items: items[:length], NextCursor: new(base64.RawURLEncoding.EncodeToString(encoded))}, err
}

// PaginateSorted is paginate for a list that is in memory, in the order of its positions.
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
