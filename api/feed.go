package api

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/platform/work"
	"outcry/internal/store/eventlog"
	"outcry/internal/view"
	"outcry/projections/audit"
)

const longestFeedWait = 30 * time.Second

func (s *Server) feedRoute() {
	route(s, Route{
		ID: "read-feed", Method: http.MethodGet, Path: "/v1/feed", Tag: "Notices", Needs: auth.ReadFeed,
		Summary: "Read all events after a cursor", Timeout: longestFeedWait + 15*time.Second,
		Description: "In the order of their commits, without the secrets that the key may not see. A cursor never expires.",
	}, s.readFeed)
}

type feedInput struct {
	Cursor string        `query:"cursor" maxLength:"2048" doc:"Of the last event that you handled. Leave it out to start at the first event, or send now to skip all so far."`
	Limit  int           `query:"limit" minimum:"1" maximum:"1000" default:"100"`
	Wait   domain.Millis `query:"wait_ms" minimum:"0" maximum:"30000" doc:"How long to wait for an event if there is none."`
}

type feedItem struct {
	view.Event
	Cursor string `json:"cursor" doc:"Resumes after this event."`
}

type feedPage struct {
	Items      []feedItem `json:"items"`
	NextCursor *string    `json:"next_cursor" doc:"Null on an empty page, unless the request had wait_ms or cursor=now. Keep the cursor that you sent."`
}

// A feedCursor names the last event that a consumer got. It holds the start of that event's
// hash, because a database that was restored from a backup uses positions again.
type feedCursor struct {
	eventlog.Position
	Mark [4]byte
}

func markOf(hash domain.Digest) [4]byte { return [4]byte(hash[:4]) }

func (c feedCursor) String() string {
	encoded, _ := binary.Append(nil, binary.BigEndian, c) // only a type of no fixed size fails
	return base64.RawURLEncoding.EncodeToString(encoded)
}

func parseFeedCursor(text string) (c feedCursor, _ error) {
	if text == "" {
		return c, nil
	}
	encoded, err := base64.RawURLEncoding.DecodeString(text)
	if err == nil && len(encoded) == binary.Size(c) {
		_, err = binary.Decode(encoded, binary.BigEndian, &c)
		if err == nil && c.Commit >= 0 && c.Place >= 0 && c.Place < eventlog.Latest {
			return c, nil
		}
	}
	return c, invalid("cursor", "is not one that the feed gave out")
}

var errLostHistory = problem(http.StatusConflict, "CURSOR_UNKNOWN",
	"the cursor names an event that this database does not hold: it is of another server, or of a history lost in a restore")

func (s *Server) readFeed(ctx context.Context, caller auth.Caller, in *feedInput) (feedPage, error) {
	from, err := s.feedStart(ctx, in.Cursor)
	if err != nil {
		return feedPage{}, err
	}
	page, err := s.feedAfter(ctx, caller, from, in.Limit)
	if err != nil || len(page.Items) > 0 {
		return page, err
	}
	if in.Wait == 0 {
		if in.Cursor != "now" {
			page.NextCursor = nil // so that paging ends, as in every list
		}
		return page, nil
	}
	work.Yield(ctx)
	waiting, cancel := context.WithTimeout(ctx, in.Wait.Duration())
	defer cancel()
	if _, err := s.Follower.Wait(waiting, from.Commit); err != nil {
		return page, ctx.Err()
	}
	return s.feedAfter(ctx, caller, from, in.Limit)
}

func (s *Server) feedStart(ctx context.Context, cursor string) (feedCursor, error) {
	if cursor != "now" {
		return parseFeedCursor(cursor)
	}
	last, err := s.Witness.LastCommit(ctx)
	if err != nil {
		return feedCursor{}, err
	}
	end, err := s.Log.EndOf(ctx, last)
	if err != nil || end.Commit == 0 {
		return feedCursor{}, err
	}
	records, _, err := s.Log.ReadFrom(ctx, end, 1)
	if err != nil {
		return feedCursor{}, err
	}
	return feedCursor{end, markOf(records[0].Hash)}, nil
}

func (s *Server) feedAfter(ctx context.Context, caller auth.Caller, from feedCursor, limit int) (feedPage, error) {
	to := caller.Audience()
	to.Ceiling = caller.Can(auth.ReadSecrets)
	seen := 0 // the cursor's own event is read again, to check it
	if from.Position != (eventlog.Position{}) {
		seen = 1
	}
	durable, err := s.Witness.LastCommit(ctx)
	if err != nil {
		return feedPage{}, err
	}
	records, positions, err := s.readPage(ctx, from.Position, seen+limit)
	switch {
	case errors.Is(err, eventlog.ErrNoPosition), err == nil && seen == 1 && markOf(records[0].Hash) != from.Mark:
		return feedPage{}, errLostHistory
	case err != nil:
		return feedPage{}, err
	}
	page := feedPage{NextCursor: new(from.String())}
	for i := seen; i < len(records) && positions[i].Commit <= durable; i++ {
		event, err := view.EventOf(records[i], to)
		if err != nil {
			return feedPage{}, err
		}
		*page.NextCursor = feedCursor{positions[i], markOf(event.Hash)}.String()
		page.Items = append(page.Items, feedItem{event, *page.NextCursor})
	}
	if to.Ceiling {
		err = s.logFeedRead(ctx, caller, page.Items)
	}
	return page, err
}

// readPage is Log.ReadFrom that reads a few at a time, and stops early once the records fill pageBytes.
func (s *Server) readPage(
	ctx context.Context, from eventlog.Position, limit int,
) ([]eventlog.Record, []eventlog.Position, error) {
	var records []eventlog.Record
	var positions []eventlog.Position
	for {
		wanted := min(largeAtOnce, limit-len(records))
		found, at, err := s.Log.ReadFrom(ctx, from, wanted)
		if err != nil {
			return nil, nil, err
		}
		records, positions = append(records, found...), append(positions, at...)
		if fit := fitting(records, eventlog.Record.Bytes); fit < len(records) || fit == limit || len(found) < wanted {
			return records[:fit], positions[:fit], nil
		}
		last := len(records) - 1 // A read starts at an event, so the next one has this again.
		from, records, positions = positions[last], records[:last], positions[:last]
	}
}

// logFeedRead keeps the feed from being a way round the log of who read an open auction's secrets.
func (s *Server) logFeedRead(ctx context.Context, caller auth.Caller, items []feedItem) error {
	open := map[uuid.UUID]bool{}
	for _, item := range items {
		open[item.AuctionID] = true
	}
	delete(open, uuid.Nil)
	auctions, err := s.Live.GetMany(ctx, slices.Collect(maps.Keys(open)), "")
	for _, found := range auctions {
		if !found.Status.Open() {
			delete(open, found.ID)
		}
	}
	if err != nil || len(open) == 0 {
		return err
	}
	read := audit.SecretRead{Time: s.Clock.Now().Time(), KeyID: caller.KeyID, KeyName: caller.KeyName, Route: "feed"}
	logging, err := s.Witness.Begin()
	if err != nil {
		return err
	}
	if err := read.StoreEach(ctx, s.Pool, slices.Collect(maps.Keys(open))); err != nil {
		return err
	}
	return logging.Confirm(ctx)
}
