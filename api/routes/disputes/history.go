package disputes

import (
	"cmp"
	"errors"
	"io"
	"net/http"

	"outcry/api"
	"outcry/api/wire"
	"outcry/internal/auth"
	"outcry/internal/platform/localtime"
	"outcry/internal/view"
	"outcry/projections/audit"
	"outcry/projections/stored"
)

func listEvents(c *api.Call, in *api.PagedByID) (wire.Page[view.Event], error) {
	_, err := openHistory(c, in.ID, "events")
	if stored.IsDamaged(err) { // The events before a damaged one stay readable, and the auction may be open.
		err = logSecretRead(c, in.ID, "events")
	}
	if err != nil {
		return wire.Page[view.Event]{}, err
	}
	page, err := api.PaginateLarge(in.Paging, func(last uint32, limit int) ([]stored.Event, error) {
		return c.Stored.Events(c, in.ID, int64(last), limit, seesAll)
	}, func(e stored.Event) uint32 { return uint32(e.Sequence) }, func(e stored.Event) int { return e.Bytes })
	return api.ShownAs(page, func(e stored.Event) view.Event { return e.Event }), err
}

func export(c *api.Call, in *api.ByID) error {
	history, err := openHistory(c, in.ID, "export")
	if err != nil {
		return err
	}
	c.Gin.Header("Content-Type", linesType)
	c.Gin.Header("Content-Disposition", `attachment; filename="`+in.ID.String()+`.jsonl"`)
	return history.Export(c, c.Gin.Writer)
}

type replayInput struct {
	api.ByID
	Sequence int64    `query:"sequence" minimum:"1" doc:"Show it right after this event."`
	At       api.Time `query:"at" doc:"Show it after the last event decided by this RFC 3339 time."`
}

func replay(c *api.Call, in *replayInput) (out wire.ReplayedAuction, _ error) {
	if in.At.Instant != 0 && in.Sequence != 0 {
		return out, api.Invalid("at", "cannot be sent with sequence")
	}
	history, err := openHistory(c, in.ID, "replay")
	if err != nil {
		return out, err
	}
	sequence := cmp.Or(in.Sequence, history.Now.Sequence)
	if in.At.Instant != 0 {
		if sequence, err = history.SequenceAt(c, in.At.Instant); err != nil {
			return out, err
		}
	}
	state, asOf, err := history.Replay(c, sequence)
	if err != nil {
		return out, err
	}
	return wire.ReplayedAuction{Auction: view.Of(&state.Auction, seesAll, c.Clock.Now()), AsOf: asOf}, nil
}

type timelineInput struct {
	api.ByID
	api.Paging
	BidderID       string   `query:"bidder_id" doc:"Only this bidder's bids."`
	IdempotencyKey string   `query:"idempotency_key" doc:"Only bids under this key."`
	From           api.Time `query:"from" doc:"Only events decided at or after this RFC 3339 time."`
	Until          api.Time `query:"until" doc:"Only events decided at or before this RFC 3339 time."`
	Order          string   `query:"order" enum:"oldest,newest" default:"oldest"`
}

func timeline(c *api.Call, in *timelineInput) (wire.Page[audit.Entry], error) {
	return api.Paginate(in.Paging, func(last uint32, limit int) ([]audit.Entry, error) {
		history, err := openHistory(c, in.ID, "timeline")
		if err != nil {
			return nil, err
		}
		return history.Timeline(c, audit.Search{
			BidderID: in.BidderID, IdempotencyKey: in.IdempotencyKey, From: in.From.Instant, Until: in.Until.Instant,
			Newest: in.Order == "newest", Cursor: int64(last), Limit: limit,
		}, c.Caller.Can(auth.ReadSecrets))
	}, func(e audit.Entry) uint32 { return uint32(e.Sequence) })
}

type explainInput struct {
	api.ByID
	BidderID string `query:"bidder_id" doc:"A token may leave it out."`
	Format   string `query:"format" enum:"json,text" doc:"JSON, unless the request accepts only text/plain."`
	TimeZone string `query:"time_zone" example:"Europe/Berlin" doc:"In which the texts give times. UTC if left out."`
}

func explain(c *api.Call, in *explainInput) error {
	bidderID, err := c.Caller.ActingFor(in.BidderID)
	if err != nil {
		return err
	}
	history, err := openHistory(c, in.ID, "explain")
	if err != nil {
		return err
	}
	if history.Zone, err = localtime.Zone(cmp.Or(in.TimeZone, "UTC")); err != nil {
		return api.Invalid("time_zone", err.Error())
	}
	outages := c.Engine.Cluster().View().OutagesOf(in.ID)
	statement, err := history.Explain(c, bidderID, outages, !c.Caller.IsKey() || c.Caller.Can(auth.ReadSecrets))
	if err != nil {
		return err
	}
	if in.Format == "json" || in.Format == "" && c.Gin.GetHeader("Accept") != "text/plain" {
		return api.WriteJSON(c.Gin, http.StatusOK, statement)
	}
	c.Gin.Header("Content-Type", "text/plain; charset=utf-8")
	_, err = io.WriteString(c.Gin.Writer, statement.Text)
	return err
}

type verifyInput struct {
	api.ByID
	Receipt string `query:"receipt" doc:"SEQUENCE:HASH, from the answer to a bid."`
}

// Verification is the verdict on an auction's history.
type Verification struct {
	OK     bool         `json:"ok"`
	Events int64        `json:"events,omitzero"`
	Hash   string       `json:"hash,omitzero" doc:"Of the last event."`
	Fault  *audit.Fault `json:"fault,omitzero" doc:"The first bad event."`

	Erasure *audit.Erasure `json:"erasure,omitzero" doc:"What was erased from the history."`
}

func verify(c *api.Call, in *verifyInput) (Verification, error) {
	var receipts []audit.Receipt
	if in.Receipt != "" {
		receipts = make([]audit.Receipt, 1)
		if receipts[0].UnmarshalText([]byte(in.Receipt)) != nil {
			return Verification{}, api.Invalid("receipt", "must be SEQUENCE:HASH, both from the answer to a bid")
		}
	}
	verified, err := c.Stored.Verify(c, in.ID, receipts)
	fault, found := errors.AsType[*audit.Fault](err)
	if !found {
		return Verification{
			OK: true, Events: verified.Events, Hash: verified.Hash.String(), Erasure: verified.Erasure,
		}, err
	}
	if !c.Caller.Can(auth.ReadSecrets) { // the details may quote an amount
		fault.Problem = "it does not hold up; an audit key can see why"
	}
	return Verification{Fault: fault}, nil
}
