package web

import (
	"maps"
	"strconv"
	"strings"

	"outcry/api/wire"
)

// A list keeps its place in two parameters of the page's address: one whose name ends in "cursor", and the same with
// this suffix, which counts the rows before.
const rowsBefore = "_rows"

func isPlace(param string) bool {
	return strings.HasSuffix(strings.TrimSuffix(param, rowsBefore), "cursor")
}

// A pager says which part of a list is shown, and leads to the rest. The template "pager" shows it.
type pager struct {
	Noun            string // plural
	From, To, Total int    // Total is 0 if it is not known
	First, Next     string // addresses, or ""
}

// Pager describes a list of so many rows whose cursor is in the given parameter. Its links lead to the element whose
// id is that parameter, if the page has one.
func (v *visit) Pager(param, noun string, rows int, next *string) pager {
	before, _ := strconv.Atoi(v.Param(param + rowsBefore))
	p := pager{Noun: noun, From: before + 1, To: before + rows}
	query := v.r.URL.Query()
	if query.Get(param) != "" {
		query.Del(param)
		query.Del(param + rowsBefore)
		p.First = v.address(query) + "#" + param
	}
	if next == nil {
		return p.Of(p.To)
	}
	query.Set(param, *next)
	query.Set(param+rowsBefore, strconv.Itoa(p.To))
	p.Next = v.address(query) + "#" + param
	return p
}

// Of adds the length of the whole list.
func (p pager) Of(total int) pager {
	p.Total = total
	return p
}

// getAll reads every page of a list. A sum or a ranking needs that.
func getAll[Row any](v *visit, path string, query params) (rows []Row) {
	paged := with(params{"limit": "1000"}, query)
	for {
		page := get[wire.Page[Row]](v, path, paged)
		if rows = append(rows, page.Items...); page.NextCursor == nil {
			return rows
		}
		paged["cursor"] = *page.NextCursor
	}
}

// getInTurn pages several lists of one route as if they were one. Its cursor is a list's number and that list's cursor.
func getInTurn[Row any](v *visit, path string, size int, lists ...params) (page wire.Page[Row]) {
	number, cursor, numbered := strings.Cut(v.Param("cursor"), ".")
	first, err := strconv.ParseUint(number, 10, 8)
	if !numbered || err != nil {
		cursor = v.Param("cursor")
	}
	for i := int(first); i < len(lists); i, cursor = i+1, "" {
		room := size - len(page.Items)
		query := with(lists[i], params{"cursor": cursor, "limit": strconv.Itoa(max(room, 1))})
		part := get[wire.Page[Row]](v, path, query)
		if room == 0 && len(part.Items) > 0 {
			part = wire.Page[Row]{NextCursor: new("")}
		}
		if page.Items = append(page.Items, part.Items...); part.NextCursor != nil {
			page.NextCursor = new(strconv.Itoa(i) + "." + *part.NextCursor)
			break
		}
	}
	return page
}

// with returns a query with more parameters.
func with(query, more params) params {
	both := params{}
	maps.Copy(both, query)
	maps.Copy(both, more)
	return both
}
