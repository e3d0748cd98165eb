// Package stored is what a route may read straight from the database: the event log, which shows every write that has
// been answered, and the tables beside it. All that it writes is the log of who read a secret.
package stored

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/platform/work"
	"outcry/internal/store/eventlog"
	"outcry/outbox"
	"outcry/projections"
	"outcry/projections/audit"
	"outcry/projections/notices"
)

// streams are the reads of the event log that a route may make as they are.
type streams interface {
	Auction(context.Context, uuid.UUID) (*domain.State, error)
	EachAuction(context.Context, []uuid.UUID, func(*domain.State)) error
	Sale(context.Context, uuid.UUID) (*domain.Sale, error)
	Last(context.Context, uuid.UUID) (int64, error)
	Overdue(context.Context, domain.Instant) (time.Duration, error)
}

// A Reader reads one database.
type Reader struct {
	streams
	log     *eventlog.Log
	pool    work.DB
	witness *eventlog.Witness

	lastOfFormat1 atomic.Pointer[uuid.UUID] // nil until BidKey has read it
}

func NewReader(log *eventlog.Log, pool work.DB, witness *eventlog.Witness) *Reader {
	return &Reader{streams: log, log: log, pool: pool, witness: witness}
}

// AuctionBytes is about the memory that an auction takes, which bounds a page of them.
func AuctionBytes(a *domain.Auction) int { return eventlog.AuctionBytes(a) }

// IsDamaged reports whether a read failed on an event that cannot be decoded.
func IsDamaged(err error) bool { return errors.As(err, new(*eventlog.Damaged)) }

func (r *Reader) History(ctx context.Context, id uuid.UUID) (*audit.History, error) {
	return audit.Open(ctx, r.log, id)
}

// Verify checks an auction's history, and that it holds the receipts.
func (r *Reader) Verify(ctx context.Context, id uuid.UUID, receipts []audit.Receipt) (audit.Verified, error) {
	return audit.VerifyStored(ctx, r.log, id, receipts)
}

// PastPrices says which of an auction's past prices may still be shown.
func (r *Reader) PastPrices(ctx context.Context, a *domain.Auction) (domain.PastPrices, error) {
	return projections.PastPricesOf(ctx, r.log, a)
}

// Inbox lists a bidder's notices before a position, the newest first.
func (r *Reader) Inbox(ctx context.Context, bidder string, before notices.Position, n int) ([]notices.Entry, error) {
	entries, err := notices.Inbox(ctx, r.pool, bidder, before, n)
	if err != nil {
		return nil, err
	}
	return entries, notices.AddBills(ctx, r.log, entries)
}

// Block returns who blocked a bidder, when and why. It is nil unless they are blocked.
func (r *Reader) Block(ctx context.Context, bidderID string) (*domain.BidderBlocked, error) {
	last, err := r.log.Read(ctx, eventlog.BidderStream(bidderID), eventlog.Page{Newest: true, Limit: 1})
	if len(last) == 0 {
		return nil, err
	}
	block, _ := last[0].Event.(*domain.BidderBlocked)
	return block, err
}

// Lags says how far each consumer of the outbox is behind.
func (r *Reader) Lags(ctx context.Context) ([]outbox.Lag, error) { return outbox.Lags(ctx, r.pool) }

// SecretReads lists the logged reads, as audit.SecretReads does.
func (r *Reader) SecretReads(
	ctx context.Context, auction uuid.UUID, bidderID string, before int64, limit int,
) ([]audit.SecretRead, error) {
	return audit.SecretReads(ctx, r.pool, auction, bidderID, before, limit)
}

// LogSecretRead logs one read. Show nothing unless it succeeds.
func (r *Reader) LogSecretRead(ctx context.Context, read audit.SecretRead) error {
	return read.Store(ctx, r.pool)
}

// LogSecretReads logs a read of many auctions, and returns once no failover can lose that.
func (r *Reader) LogSecretReads(ctx context.Context, read audit.SecretRead, auctions []uuid.UUID) error {
	logging, err := r.witness.Begin()
	if err != nil {
		return err
	}
	if err := read.StoreEach(ctx, r.pool, auctions); err != nil {
		return err
	}
	return logging.Confirm(ctx)
}

// BidKey returns the key under which to place a bid, given the header as it was sent. Format 1 stored a key with its
// quotes, and a retry of such a bid must still find it. Only a quoted key on an auction of that time is looked up.
func (r *Reader) BidKey(ctx context.Context, auction uuid.UUID, bid domain.Bid, header string) (string, error) {
	if header == bid.IdempotencyKey {
		return header, nil
	}
	last := r.lastOfFormat1.Load()
	if last == nil {
		last = new(uuid.UUID)
		if err := r.pool.QueryRow(ctx, `SELECT last_id FROM format_1`).Scan(last); err != nil {
			return "", fmt.Errorf("read the last id of format 1: %w", err)
		}
		r.lastOfFormat1.Store(last)
	}
	if domain.CompareIDs(auction, *last) > 0 {
		return bid.IdempotencyKey, nil
	}
	found, err := r.log.FindKeys(ctx, []eventlog.Key{eventlog.KeyOf(auction, bid.BidderID, header)})
	if len(found) > 0 {
		return header, err
	}
	return bid.IdempotencyKey, err
}
