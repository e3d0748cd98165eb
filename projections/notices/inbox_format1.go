package notices

import (
	"context"

	"github.com/google/uuid"

	"outcry/internal/store/eventlog"
)

// AddBills gives the notices that format 1 stored the bills that they would have now, from each auction as it stood at
// the notice. One whose stream is damaged stays without.
func AddBills(ctx context.Context, log *eventlog.Log, entries []Entry) error {
	var lacking []*Entry
	var ids []uuid.UUID
	var sequences []int32
	for i := range entries {
		if e := &entries[i]; e.Data.Bill == (Bill{}) && (e.Type == Won || e.Type == OfferMade || e.Type == Sold) {
			lacking, ids, sequences = append(lacking, e), append(ids, e.AuctionID), append(sequences, int32(e.Sequence))
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	streams, err := log.LoadEachAt(ctx, ids, sequences)
	for i, stream := range streams {
		if stream.Err == nil && stream.Auction != nil {
			lacking[i].Data.Bill = billOf(&stream.Auction.Auction)
		}
	}
	return err
}
