package api

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"outcry/commands"
	"outcry/domain"
	"outcry/internal/audit"
	"outcry/internal/auth"
	"outcry/internal/eventlog"
	"outcry/internal/view"
)

const (
	linesType = "application/jsonl"

	// wholeHistoryTimeout is for a handler that reads every event of an auction.
	wholeHistoryTimeout = 5 * time.Minute
)

func (s *Server) historyRoutes() {
	route(s, Route{
		ID: "replay-auction", Method: http.MethodGet, Path: "/v1/auctions/{id}/replay", Tag: "Audit", Needs: auth.ReadSecrets,
		Summary: "Show an auction as it stood", Description: "After one event, or at an instant; with neither, as it stands now.",
	}, s.replay)
	route(s, Route{
		ID: "get-timeline", Method: http.MethodGet, Path: "/v1/auctions/{id}/timeline", Tag: "Audit", Needs: auth.ReadTimelines,
		Summary: "List what happened, in plain words", Description: "Every attempt and each price's cause. A support key sees no secrets.",
	}, s.timeline)
	stream[audit.Statement](s, Route{
		ID: "explain-bids", Method: http.MethodGet, Path: "/v1/auctions/{id}/explain", Tag: "Audit", Needs: auth.ReadStatements,
		Summary: "Get a bidder's statement", Description: "Fit to send to that bidder: it has no rival's id or secret.",
		Produces: []string{"text/plain"}, Timeout: handlerTimeout,
	}, s.explain)
	stream[none](s, Route{
		ID: "export-auction", Method: http.MethodGet, Path: "/v1/auctions/{id}/export", Tag: "Audit", Needs: auth.ReadSecrets,
		Summary: "Export an auction's events", Description: "One event a line, then a line with the count and the final hash.",
		Produces: []string{linesType},
	}, s.export)
	route(s, Route{
		ID: "verify-auction", Method: http.MethodGet, Path: "/v1/auctions/{id}/verify", Tag: "Audit", Needs: auth.ReadTimelines,
		Summary: "Verify an auction's history", Description: "The checks that outcry verify makes on an export.", Timeout: wholeHistoryTimeout,
	}, s.verify)
}

// openHistory returns an auction's history for a reader, having logged the read if it will show secrets.
func (s *Server) openHistory(ctx context.Context, caller auth.Caller, id uuid.UUID, route string) (*audit.History, error) {
	history, err := audit.Open(ctx, s.Log, id)
	switch {
	case err != nil:
		return nil, err
	case !history.Now.Public() && !caller.IsKey():
		return nil, domain.ErrNoAuction
	case history.Now.Status.Open() && caller.Can(auth.ReadSecrets):
		err = s.logSecretRead(ctx, caller, id, route)
	}
	return history, err
}

// queryTime reads an optional time. A + that was not escaped arrives as a space.
func queryTime(field, text string) (t domain.Instant, _ error) {
	if text == "" {
		return 0, nil
	}
	if t.UnmarshalText([]byte(strings.ReplaceAll(text, " ", "+"))) != nil {
		return 0, invalid(field, "must be an RFC 3339 time such as 2030-01-31T18:00:00Z")
	}
	return max(t, 1), nil
}

type replayInput struct {
	ByID
	Sequence int64  `query:"sequence" minimum:"1" doc:"Show it right after this event."`
	At       string `query:"at" doc:"Show it after the last event decided by this RFC 3339 time."`
}

type replayedAuction struct {
	view.Auction
	AsOf domain.Instant `json:"as_of" doc:"When the last event applied was decided."`
}

func (s *Server) replay(ctx context.Context, caller auth.Caller, in *replayInput) (out replayedAuction, _ error) {
	at, err := queryTime("at", in.At)
	if err != nil {
		return out, err
	}
	if at != 0 && in.Sequence != 0 {
		return out, invalid("at", "cannot be sent with sequence")
	}
	history, err := s.openHistory(ctx, caller, in.ID, "replay")
	if err != nil {
		return out, err
	}
	sequence := cmp.Or(in.Sequence, history.Now.Sequence)
	if at != 0 {
		if sequence, err = history.SequenceAt(ctx, at); err != nil {
			return out, err
		}
	}
	state, asOf, err := history.Replay(ctx, sequence)
	if err != nil {
		return out, err
	}
	return replayedAuction{view.Of(&state.Auction, view.Audience{IDs: true, Reserve: true, Ceiling: true}, s.Clock.Now()), asOf}, nil
}

type timelineInput struct {
	ByID
	Paging
	BidderID       string `query:"bidder_id" doc:"Only this bidder's bids."`
	IdempotencyKey string `query:"idempotency_key" doc:"Only bids under this key."`
	From           string `query:"from" doc:"Only events decided at or after this RFC 3339 time."`
	Until          string `query:"until" doc:"Only events decided at or before this RFC 3339 time."`
	Order          string `query:"order" enum:"oldest,newest" default:"oldest"`
}

func (s *Server) timeline(ctx context.Context, caller auth.Caller, in *timelineInput) (page Page[audit.Entry], _ error) {
	last, cursorErr := after[uint32](in.Paging)
	from, fromErr := queryTime("from", in.From)
	until, untilErr := queryTime("until", in.Until)
	if err := cmp.Or(cursorErr, fromErr, untilErr); err != nil {
		return page, err
	}
	history, err := s.openHistory(ctx, caller, in.ID, "timeline")
	if err != nil {
		return page, err
	}
	entries, err := history.Timeline(ctx, audit.Search{
		BidderID: in.BidderID, IdempotencyKey: in.IdempotencyKey, From: from, Until: until,
		Newest: in.Order == "newest", Cursor: int64(last), Limit: in.Limit + 1,
	}, caller.Can(auth.ReadSecrets))
	if err != nil {
		return page, err
	}
	return pageOf(entries, in.Limit, func(e audit.Entry) int64 { return e.Sequence })
}

type explainInput struct {
	ByID
	BidderID string `query:"bidder_id" doc:"A token may leave it out."`
	Format   string `query:"format" enum:"json,text" doc:"JSON, unless the request accepts only text/plain."`
}

func (s *Server) explain(c *gin.Context, caller auth.Caller, in *explainInput) error {
	ctx := c.Request.Context()
	bidderID, err := caller.ActingFor(in.BidderID)
	if err != nil {
		return err
	}
	history, err := s.openHistory(ctx, caller, in.ID, "explain")
	if err != nil {
		return err
	}
	var outages []domain.Outage
	for _, outage := range s.Engine.Cluster().View().Outages {
		if outage.Partitions.Has(eventlog.PartitionOf(in.ID)) {
			outages = append(outages, outage.Outage)
		}
	}
	statement, err := history.Explain(ctx, bidderID, outages, !caller.IsKey() || caller.Can(auth.ReadSecrets))
	if err != nil {
		return err
	}
	if in.Format == "json" || in.Format == "" && c.GetHeader("Accept") != "text/plain" {
		return writeJSON(c, http.StatusOK, statement)
	}
	c.Header("Content-Type", "text/plain; charset=utf-8")
	_, err = io.WriteString(c.Writer, statement.Text)
	return err
}

func (s *Server) export(c *gin.Context, caller auth.Caller, in *ByID) error {
	history, err := s.openHistory(c.Request.Context(), caller, in.ID, "export")
	if err != nil {
		return err
	}
	c.Header("Content-Type", linesType)
	c.Header("Content-Disposition", `attachment; filename="`+in.ID.String()+`.jsonl"`)
	return history.Export(c.Request.Context(), givingWay{c.Writer, s.Engine})
}

// givingWay rests before each write while bids are waiting. An export would otherwise keep two cores busy.
type givingWay struct {
	io.Writer
	engine *commands.Engine
}

func (w givingWay) Write(p []byte) (int, error) {
	if w.engine.Waiting() > 0 {
		time.Sleep(4 * time.Millisecond)
	}
	return w.Writer.Write(p)
}

type verifyInput struct {
	ByID
	Receipt string `query:"receipt" doc:"SEQUENCE:HASH, from the answer to a bid."`
}

type verification struct {
	OK     bool         `json:"ok"`
	Events int64        `json:"events,omitzero"`
	Hash   string       `json:"hash,omitzero" doc:"Of the last event."`
	Fault  *audit.Fault `json:"fault,omitzero" doc:"The first bad event."`
}

func (s *Server) verify(ctx context.Context, caller auth.Caller, in *verifyInput) (verification, error) {
	var receipts []audit.Receipt
	if in.Receipt != "" {
		receipts = make([]audit.Receipt, 1)
		if receipts[0].UnmarshalText([]byte(in.Receipt)) != nil {
			return verification{}, invalid("receipt", "must be SEQUENCE:HASH, both from the answer to a bid")
		}
	}
	verified, err := audit.VerifyStored(ctx, s.Log, in.ID, receipts)
	fault, found := errors.AsType[*audit.Fault](err)
	if !found {
		return verification{OK: true, Events: verified.Events, Hash: verified.Hash.String()}, err
	}
	if !caller.Can(auth.ReadSecrets) { // the details may quote an amount
		fault.Problem = "it does not hold up; an audit key can see why"
	}
	return verification{Fault: fault}, nil
}
