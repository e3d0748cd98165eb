// Package bulk sends many rows to PostgreSQL at once, in its binary format. pgx would box
// each value and look up its encoding, which costs more than deriving the row did.
package bulk

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"

	"outcry/domain"
)

// A Column says how one column is got from a value in Go.
type Column[Row any] struct {
	Name string

	sent   sqlType
	cast   string                         // the type that text is parsed as, if any
	append func(b []byte, row Row) []byte // the value after its length, as both arrays and COPY have it
}

type sqlType struct {
	name string
	oid  uint32
}

var wire = binary.BigEndian

// Integer returns a column of that type. A value that does not fit is sent at its full width,
// so that PostgreSQL refuses it.
func Integer[Row any, N ~int | ~int32 | ~int64](name string, value func(Row) N) Column[Row] {
	return Column[Row]{Name: name, sent: sqlType{"integer", pgtype.Int4OID}, append: func(b []byte, row Row) []byte {
		n := int64(value(row))
		if n != int64(int32(n)) {
			return wire.AppendUint64(wire.AppendUint32(b, 8), uint64(n))
		}
		return wire.AppendUint32(wire.AppendUint32(b, 4), uint32(n))
	}}
}

// Bigint returns a column of that type.
func Bigint[Row any, N ~int64](name string, value func(Row) N) Column[Row] {
	return Column[Row]{Name: name, sent: sqlType{"bigint", pgtype.Int8OID}, append: func(b []byte, row Row) []byte {
		return wire.AppendUint64(wire.AppendUint32(b, 8), uint64(value(row)))
	}}
}

// Epoch is the year 2000, from which a timestamptz counts microseconds.
const Epoch domain.Instant = 946_684_800e6

// Timestamp returns a column of the type timestamptz.
func Timestamp[Row any](name string, value func(Row) domain.Instant) Column[Row] {
	c := Bigint(name, func(row Row) domain.Instant { return value(row) - Epoch })
	c.sent = sqlType{"timestamptz", pgtype.TimestamptzOID}
	return c
}

// Boolean returns a column of that type.
func Boolean[Row any](name string, value func(Row) bool) Column[Row] {
	return Column[Row]{Name: name, sent: sqlType{"boolean", pgtype.BoolOID}, append: func(b []byte, row Row) []byte {
		if b = wire.AppendUint32(b, 1); value(row) {
			return append(b, 1)
		}
		return append(b, 0)
	}}
}

// UUID returns a column of that type.
func UUID[Row any](name string, value func(Row) uuid.UUID) Column[Row] {
	return Column[Row]{Name: name, sent: sqlType{"uuid", pgtype.UUIDOID}, append: func(b []byte, row Row) []byte {
		id := value(row)
		return append(wire.AppendUint32(b, 16), id[:]...)
	}}
}

// UUIDOrNull returns a column of the type uuid, which is null for uuid.Nil.
func UUIDOrNull[Row any](name string, value func(Row) uuid.UUID) Column[Row] {
	const null = math.MaxUint32 // a length of -1
	c := UUID(name, value)
	appendID := c.append
	c.append = func(b []byte, row Row) []byte {
		if value(row) == uuid.Nil {
			return wire.AppendUint32(b, null)
		}
		return appendID(b, row)
	}
	return c
}

// Text returns a column of that type.
func Text[Row any, S ~string](name string, value func(Row) S) Column[Row] {
	return variable(name, sqlType{"text", pgtype.TextOID}, value)
}

// Bytes returns a column of the type bytea.
func Bytes[Row any](name string, value func(Row) []byte) Column[Row] {
	return variable(name, sqlType{"bytea", pgtype.ByteaOID}, value)
}

func variable[Row any, S ~string | []byte](name string, sent sqlType, value func(Row) S) Column[Row] {
	return Column[Row]{Name: name, sent: sent, append: func(b []byte, row Row) []byte {
		text := value(row)
		return append(wire.AppendUint32(b, uint32(len(text))), text...)
	}}
}

// Parsed returns a column of any other type, which PostgreSQL reads from text.
func Parsed[Row any](name, sqlType string, value func(Row) string) Column[Row] {
	c := Text(name, value)
	c.cast = "::" + sqlType
	return c
}

// Columns describe a row.
type Columns[Row any] []Column[Row]

// List formats each column's name, as %[1]s, and joins the results with commas.
func (cs Columns[Row]) List(format string) string {
	parts := make([]string, len(cs))
	for i, c := range cs {
		parts[i] = fmt.Sprintf(format, c.Name)
	}
	return strings.Join(parts, ", ")
}

// Rows is the query through which a statement of Exec or Query reads the rows.
func (cs Columns[Row]) Rows() string {
	parts := make([]string, len(cs))
	for i, c := range cs {
		parts[i] = fmt.Sprintf("unnest($%d::%s[])%s AS %s", i+1, c.sent.name, c.cast, c.Name)
	}
	return "SELECT " + strings.Join(parts, ", ")
}
