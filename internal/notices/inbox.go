package notices

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A Position is a notice's place in the order in which all were derived.
type Position struct {
	Commit int64 `json:"commit"`
	Place  int32 `json:"place"`
}

// An Entry is a notice in an inbox.
type Entry struct {
	Notice
	Position Position
}

const columns = `commit, place, auction_id, sequence, time, price, min_next_bid, ends_at, expires_at,
	bidder_id, type, currency, kind, reason, external_id`

// Inbox returns up to limit of a bidder's notices, the newest first, before a position unless that is zero.
func Inbox(ctx context.Context, pool *pgxpool.Pool, bidderID string, before Position, limit int) ([]Entry, error) {
	if before == (Position{}) {
		before.Commit = math.MaxInt64
	}
	rows, _ := pool.Query(ctx, `
		SELECT `+columns+` FROM notices WHERE bidder_id = $1 AND (commit, place) < ($2, $3)
		ORDER BY commit DESC, place DESC LIMIT $4`,
		pgx.QueryExecModeCacheDescribe, // a plan kept from when the table was empty would scan it
		bidderID, before.Commit, before.Place, limit)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (e Entry, _ error) {
		d := &e.Data
		err := row.Scan(&e.Position.Commit, &e.Position.Place, &e.AuctionID, &e.Sequence, &e.Time,
			&d.Price, &d.MinNextBid, &d.EndsAt, &d.ExpiresAt, &e.BidderID, &e.Type, &d.Currency, &d.Kind, &d.Reason, &e.ExternalID)
		return e, err
	})
}

// rows holds notices in COPY's binary format. pgx would box each value and look up its
// encoding, which costs more than deriving the notice.
type rows []byte

func (r rows) add(at Position, n *Notice) rows {
	const fields = 15
	d, b := &n.Data, binary.BigEndian
	r = b.AppendUint16(r, fields)
	r = b.AppendUint64(b.AppendUint32(r, 8), uint64(at.Commit))
	r = b.AppendUint32(b.AppendUint32(r, 4), uint32(at.Place))
	r = append(b.AppendUint32(r, 16), n.AuctionID[:]...)
	r = b.AppendUint32(b.AppendUint32(r, 4), uint32(n.Sequence))
	for _, value := range [...]int64{int64(n.Time), int64(d.Price), int64(d.MinNextBid), int64(d.EndsAt), int64(d.ExpiresAt)} {
		r = b.AppendUint64(b.AppendUint32(r, 8), uint64(value))
	}
	for _, text := range [...]string{n.BidderID, string(n.Type), d.Currency, string(d.Kind), string(d.Reason), n.ExternalID} {
		r = append(b.AppendUint32(r, uint32(len(text))), text...)
	}
	return r
}

func (r rows) store(ctx context.Context, conn *pgx.Conn) error {
	const header, trailer = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00", "\xff\xff"
	data := io.MultiReader(strings.NewReader(header), bytes.NewReader(r), strings.NewReader(trailer))
	if _, err := conn.PgConn().CopyFrom(ctx, data, `COPY notices (`+columns+`) FROM STDIN (FORMAT binary)`); err != nil {
		return fmt.Errorf("store notices: %w", err)
	}
	return nil
}
