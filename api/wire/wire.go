// Package wire holds the bodies of the API's requests and replies, for the routes, the command line and the pages
// alike. A type's name and tags are its schema in the OpenAPI document. It imports no part of the server, so a reply
// that embeds a reader's own type is declared beside its route instead.
package wire

import "time"

type Page[T any] struct {
	Items      []T     `json:"items"`
	NextCursor *string `json:"next_cursor" doc:"Null on the last page."`
}

// Problem is an error as a client sees it (RFC 9457).
type Problem struct { //nolint:errname // It is the name in RFC 9457 and in generated clients.
	Type   string  `json:"type"`
	Title  string  `json:"title"`
	Status int     `json:"status"`
	Code   string  `json:"code" doc:"A stable name for the cause." example:"VALIDATION"`
	Detail string  `json:"detail" doc:"The cause in words, which may change."`
	Errors []Fault `json:"errors,omitempty"`

	Columns []SheetColumn `json:"columns,omitempty" doc:"For a sheet: how each column was read."`

	RetryAfter time.Duration `json:"-"` // sent as a header
}

// Fault is one thing wrong with a request: a field of it, or a cell of an uploaded sheet.
type Fault struct {
	Field   string  `json:"field,omitzero"`
	Line    *int    `json:"line,omitzero" doc:"For a sheet. 0 is the whole file."`
	Lines   []int   `json:"lines,omitempty" doc:"Every line of a fault that repeats down its column."`
	Column  *string `json:"column,omitzero" doc:"For a sheet. Empty if no one column is the cause."`
	Message string  `json:"message"`
}

func (p *Problem) Error() string { return p.Detail }

const ProblemType = "application/problem+json"

// GetStatus lets huma answer with a Problem.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType gives huma its media type.
func (*Problem) ContentType(string) string { return ProblemType }
