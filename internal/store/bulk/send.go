package bulk

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"
)

// A Sender runs statements on one connection until one fails.
type Sender struct {
	ctx  context.Context
	conn *pgx.Conn
	Err  error // of that statement
}

// On returns a sender whose statements end with ctx.
func On(ctx context.Context, conn *pgx.Conn) *Sender { return &Sender{ctx: ctx, conn: conn} }

// Insert adds rows to a table.
func (cs Columns[Row]) Insert(s *Sender, table string, rows []Row) {
	into := table + ` (` + cs.List("%s") + `) `
	if slices.ContainsFunc(cs, func(c Column[Row]) bool { return c.cast != "" }) {
		cs.Exec(s, `INSERT INTO `+into+cs.Rows(), rows)
	} else if s.Err == nil && len(rows) > 0 {
		data := &copyData[Row]{columns: cs, rows: rows, pending: []byte(copyHeader)}
		_, s.Err = s.conn.PgConn().CopyFrom(s.ctx, data, `COPY `+into+`FROM STDIN (FORMAT binary)`)
	}
}

const copyHeader = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00" // with no flags and no extension

// copyData encodes rows as they are asked for. COPY takes its end for the trailer.
type copyData[Row any] struct {
	columns Columns[Row]
	rows    []Row
	pending []byte
}

func (d *copyData[Row]) Read(into []byte) (int, error) {
	b := into[:0:len(into)] // which moves elsewhere if a row runs over
	b = append(b, d.pending...)
	for ; len(d.rows) > 0 && len(b) < len(into); d.rows = d.rows[1:] {
		b = wire.AppendUint16(b, uint16(len(d.columns)))
		for i := range d.columns {
			b = d.columns[i].append(b, d.rows[0])
		}
	}
	if len(b) == 0 {
		return 0, io.EOF
	}
	n := copy(into, b)
	d.pending = slices.Clone(b[n:])
	return n, nil
}

// Exec runs a statement that reads cs.Rows(), over as many parts of the rows as their size asks for.
func (cs Columns[Row]) Exec(s *Sender, sql string, rows []Row) {
	Query(s, cs, sql, rows, func(pgx.CollectableRow) (struct{}, error) { return struct{}{}, nil })
}

// Query is Exec for a statement that returns rows.
func Query[Row, T any](s *Sender, cs Columns[Row], sql string, rows []Row, scan pgx.RowToFunc[T]) (found []T) {
	binaryFormat := []int16{pgx.BinaryFormatCode}
	for arrays := make([][]byte, len(cs)); s.Err == nil && len(rows) > 0; {
		rows = rows[cs.fill(arrays, rows, statementBytes):]
		result := s.conn.PgConn().ExecParams(s.ctx, sql, arrays, nil, binaryFormat, binaryFormat)
		found, s.Err = pgx.AppendRows(found, pgx.RowsFromResultReader(s.conn.TypeMap(), result), scan)
	}
	return found
}

// statementBytes bounds what one statement carries, which exceeds it by less than a row.
const statementBytes = 512 << 10

// Arrays returns an array of each column, for a caller who must send all the rows in one statement.
func (cs Columns[Row]) Arrays(rows []Row) [][]byte {
	arrays := make([][]byte, len(cs))
	cs.fill(arrays, rows, math.MaxInt)
	return arrays
}

// fill makes an array of each column for the first of the rows, and returns how many it took.
func (cs Columns[Row]) fill(arrays [][]byte, rows []Row, mostBytes int) (taken int) {
	const dimensions, mayHoldNull, lowerBound, lengthAt = 1, 1, 1, 12
	for i, c := range cs {
		arrays[i] = slices.Grow(arrays[i][:0], min(20*(1+len(rows)), mostBytes/len(cs)))
		for _, word := range [...]uint32{dimensions, mayHoldNull, c.sent.oid, 0, lowerBound} {
			arrays[i] = wire.AppendUint32(arrays[i], word)
		}
	}
	for bytes := 0; taken < len(rows) && bytes < mostBytes; taken++ {
		bytes = 0
		for i := range cs {
			arrays[i] = cs[i].append(arrays[i], rows[taken])
			bytes += len(arrays[i])
		}
	}
	for _, array := range arrays {
		wire.PutUint32(array[lengthAt:], uint32(taken))
	}
	return taken
}

// RawIDs returns ids as an argument of a query. It spares pgx from taking each through its text form.
func RawIDs[ID ~[16]byte](ids []ID) [][16]byte {
	out := make([][16]byte, len(ids))
	for i, id := range ids {
		out[i] = id
	}
	return out
}
