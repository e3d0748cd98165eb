package api

import (
	"cmp"
	"context"

	"outcry/internal/auth"
	"outcry/projections/audit"
)

type timelineInput struct {
	ByID
	Paging
	BidderID       string `query:"bidder_id" doc:"Only this bidder's bids."`
	IdempotencyKey string `query:"idempotency_key" doc:"Only bids under this key."`
	From           string `query:"from" doc:"Only events decided at or after this RFC 3339 time."`
	Until          string `query:"until" doc:"Only events decided at or before this RFC 3339 time."`
	Order          string `query:"order" enum:"oldest,newest" default:"oldest"`
}

func (s *Server) timeline(ctx context.Context, caller auth.Caller, in *timelineInput) (Page[audit.Entry], error) {
	from, fromErr := queryTime("from", in.From)
	until, untilErr := queryTime("until", in.Until)
	if err := cmp.Or(fromErr, untilErr); err != nil {
		return Page[audit.Entry]{}, err
	}
	return paginate(in.Paging, func(last uint32, limit int) ([]audit.Entry, error) {
		history, err := s.openHistory(ctx, caller, in.ID, "timeline")
		if err != nil {
			return nil, err
		}
		return history.Timeline(ctx, audit.Search{
			BidderID: in.BidderID, IdempotencyKey: in.IdempotencyKey, From: from, Until: until,
			Newest: in.Order == "newest", Cursor: int64(last), Limit: limit,
		}, caller.Can(auth.ReadSecrets))
	}, func(e audit.Entry) uint32 { return uint32(e.Sequence) })
}
