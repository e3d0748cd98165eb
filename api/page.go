package api

import (
	"encoding/base64"

	"github.com/go-json-experiment/json"
)

// Paging is embedded in the input of a route that lists.
type Paging struct {
	Cursor string `query:"cursor" maxLength:"2048" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

// Page is one page of a list.
type Page[T any] struct {
	Items      []T     `json:"items"`
	NextCursor *string `json:"next_cursor" doc:"Null on the last page."`
}

// pageAt is a page whose query made its own cursor, which is empty at the end.
func pageAt[T any](items []T, next string) Page[T] {
	if next == "" {
		return Page[T]{Items: items}
	}
	return Page[T]{Items: items, NextCursor: &next}
}

// pageOf cuts a page from up to limit+1 items. The extra item shows that there is more, and the cursor then holds the
// position of the last one kept.
func pageOf[T, Position any](items []T, limit int, position func(T) Position) (Page[T], error) {
	if len(items) <= limit {
		return Page[T]{Items: items}, nil
	}
	encoded, err := json.Marshal(position(items[limit-1]))
	return pageAt(items[:limit], base64.RawURLEncoding.EncodeToString(encoded)), err
}

// after is the position in a cursor made by pageOf, or the zero position for the first page.
func after[Position any](paging Paging) (position Position, _ error) {
	if paging.Cursor == "" {
		return position, nil
	}
	encoded, err := base64.RawURLEncoding.DecodeString(paging.Cursor)
	if err != nil || decodeJSON(encoded, &position) != nil {
		return position, invalid("cursor", "is not one that this list gave out")
	}
	return position, nil
}

// shownAs turns a page of what a query found into a page of what the caller may see of it.
func shownAs[Found, Shown any](page Page[Found], show func(Found) Shown) Page[Shown] {
	items := make([]Shown, len(page.Items))
	for i, found := range page.Items {
		items[i] = show(found)
	}
	return Page[Shown]{Items: items, NextCursor: page.NextCursor}
}
