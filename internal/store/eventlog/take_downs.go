package eventlog

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/store/bulk"
)

// A takeDown is a row of take_downs, as a commit sends it.
type takeDown struct {
	auction, sale uuid.UUID
	erased        bool
}

var takeDownColumns = bulk.Columns[takeDown]{
	bulk.UUID("auction", func(t takeDown) uuid.UUID { return t.auction }),
	bulk.UUIDOrNull("sale", func(t takeDown) uuid.UUID { return t.sale }),
	bulk.Boolean("erasing", func(t takeDown) bool { return t.erased }),
}

// It follows publish_commit, whose lock makes the highest number this commit's own.
const setTakeDownsSQL = `
	INSERT INTO take_downs (auction, sale, erasing, erased_commit)
	SELECT *, CASE WHEN erased THEN (SELECT max(number) FROM outbox) END
	FROM unnest($1::uuid[], $2::uuid[], $3::boolean[]) taken (auction, sale, erased)
	ON CONFLICT (auction) DO UPDATE SET erasing = excluded.erasing, erased_commit = excluded.erased_commit`

// A Veil takes from earlier events what has since been taken down or erased. It has each such auction, and says
// whether it is erased.
type Veil map[uuid.UUID]bool

// VeilFor returns the veil for some records. Ask for it after reading them. It makes no query for bids.
func (l *Log) VeilFor(ctx context.Context, records []Record) (Veil, error) {
	var ids []uuid.UUID
	for i := range records {
		if domain.HoldsContent(records[i].Event) {
			ids = append(ids, records[i].Stream)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	rows, _ := l.pool.Query(ctx,
		`SELECT auction, erased_commit IS NOT NULL FROM take_downs WHERE auction = ANY ($1)`, bulk.RawIDs(ids))
	veil := Veil{}
	var auction uuid.UUID
	var erased bool
	_, err := pgx.ForEachRow(rows, []any{&auction, &erased}, func() error {
		veil[auction] = erased
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the take-downs: %w", err)
	}
	return veil, nil
}

// Over returns a record as it is shown to all but admin and audit keys.
func (v Veil) Over(r Record) Record {
	switch erased, takenDown := v[r.Stream]; {
	case erased:
		r.Event = domain.Erased(r.Event)
	case takenDown:
		r.Event = domain.TakenDown(r.Event)
	}
	return r
}
