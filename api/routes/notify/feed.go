package notify

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/platform/work"
	"outcry/projections/stored"
)

const longestFeedWait = 30 * time.Second

type feedInput struct {
	Cursor string        `query:"cursor" maxLength:"2048" doc:"Of the last event that you handled. Leave it out to start at the first event, or send now to skip all so far."`
	Limit  int           `query:"limit" minimum:"1" maximum:"1000" default:"100"`
	Wait   domain.Millis `query:"wait_ms" minimum:"0" maximum:"30000" doc:"How long to wait for an event if there is none."`
}

func readFeed(c *api.Call, in *feedInput) (wire.FeedPage, error) {
	from, err := c.Stored.FeedCursor(c, in.Cursor)
	if err != nil {
		return wire.FeedPage{}, err
	}
	page, err := feedAfter(c, from, in.Limit)
	if err != nil || len(page.Items) > 0 {
		return page, err
	}
	if in.Wait == 0 {
		if in.Cursor != stored.FeedEnd {
			page.NextCursor = nil // so that paging ends, as in every list
		}
		return page, nil
	}
	work.Yield(c)
	waiting, cancel := context.WithTimeout(c, in.Wait.Duration())
	defer cancel()
	if _, err := c.Follower.Wait(waiting, from.Commit); err != nil {
		return page, c.Err()
	}
	return feedAfter(c, from, in.Limit)
}

func feedAfter(c *api.Call, from stored.Cursor, limit int) (wire.FeedPage, error) {
	to := c.Caller.Audience()
	to.Ceiling = c.Caller.Can(auth.ReadSecrets)
	events, err := c.Stored.Feed(c, from, limit, api.PageBytes, to)
	page := wire.FeedPage{NextCursor: new(from.String())}
	for _, event := range events {
		*page.NextCursor = event.Cursor.String()
		page.Items = append(page.Items, wire.FeedItem{Event: event.Event, Cursor: *page.NextCursor})
	}
	if err == nil && to.Ceiling {
		err = logFeedRead(c, events)
	}
	return page, err
}

// logFeedRead keeps the feed from being a way round the log of who read an open auction's secrets.
func logFeedRead(c *api.Call, events []stored.Event) error {
	open := map[uuid.UUID]bool{}
	for _, event := range events {
		open[event.AuctionID] = true
	}
	delete(open, uuid.Nil)
	auctions, err := c.Live.GetMany(c, slices.Collect(maps.Keys(open)), "")
	for _, found := range auctions {
		if !found.Status.Open() {
			delete(open, found.ID)
		}
	}
	if err != nil || len(open) == 0 {
		return err
	}
	return c.Stored.LogSecretReads(c, c.SecretRead("feed"), slices.Collect(maps.Keys(open)))
}
