package eventlog

import (
	"encoding/binary"

	"github.com/jackc/pgx/v5/pgtype"

	"outcry/domain"
)

// A column builds a one-dimensional array in PostgreSQL's binary format. pgx would box
// and look up a plan for every element, which costs more than deciding the bid.
type column struct {
	b      []byte
	length uint32
}

func newColumn(elementOID uint32, sizeHint int) *column {
	const dimensions, mayHoldNull, lowerBound = 1, 1, 1
	c := &column{b: make([]byte, 0, 20+sizeHint)}
	for _, word := range [...]uint32{dimensions, mayHoldNull, elementOID, 0, lowerBound} {
		c.b = binary.BigEndian.AppendUint32(c.b, word)
	}
	return c
}

func uuids(n int) *column     { return newColumn(pgtype.UUIDOID, 20*n) }
func integers(n int) *column  { return newColumn(pgtype.Int4OID, 8*n) }
func instants(n int) *column  { return newColumn(pgtype.TimestamptzOID, 12*n) }
func byteas(size int) *column { return newColumn(pgtype.ByteaOID, size) }
func texts(size int) *column  { return newColumn(pgtype.TextOID, size) }

func (c *column) start(size int) []byte {
	c.length++
	return binary.BigEndian.AppendUint32(c.b, uint32(size))
}

func (c *column) null()           { c.b = c.start(-1) }
func (c *column) bytes(b []byte)  { c.b = append(c.start(len(b)), b...) }
func (c *column) integer(n int64) { c.b = binary.BigEndian.AppendUint32(c.start(4), uint32(n)) }

func (c *column) instant(t domain.Instant) {
	c.b = binary.BigEndian.AppendUint64(c.start(8), uint64(t-postgresEpoch))
}

func params(columns ...*column) [][]byte {
	values := make([][]byte, len(columns))
	for i, c := range columns {
		binary.BigEndian.PutUint32(c.b[12:], c.length)
		values[i] = c.b
	}
	return values
}
