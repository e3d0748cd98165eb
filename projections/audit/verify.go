package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/projections/audit/auditor"
)

// A Fault is the first event of a stream that does not hold up.
type Fault struct {
	Stream   uuid.UUID `json:"stream,omitzero"`
	Sequence int64     `json:"sequence"`
	Problem  string    `json:"problem"`
}

func (f *Fault) Error() string {
	if f.Stream == uuid.Nil {
		return fmt.Sprintf("bad event at sequence %d: %s", f.Sequence, f.Problem)
	}
	return fmt.Sprintf("bad event at sequence %d of %s: %s", f.Sequence, f.Stream, f.Problem)
}

// A Receipt is the sequence and hash that a bidder was given with a decision.
type Receipt struct {
	Sequence int64
	Hash     domain.Digest
}

// UnmarshalText reads SEQUENCE:HASH.
func (r *Receipt) UnmarshalText(text []byte) error {
	number, hash, _ := strings.Cut(strings.TrimSpace(string(text)), ":")
	sequence, err := strconv.ParseInt(number, 10, 32)
	if err != nil || sequence < 1 {
		return errors.New("a receipt is SEQUENCE:HASH, both from the answer to a bid")
	}
	r.Sequence = sequence
	return r.Hash.UnmarshalText([]byte(hash))
}

// A Verified is a history in which nothing was found wrong.
type Verified struct {
	AuctionID uuid.UUID     `json:"auction_id"`
	Events    int64         `json:"events"`
	Hash      domain.Digest `json:"hash"`
	Erasure   *Erasure      `json:"erasure,omitzero"`
}

// VerifyExport checks an export and some receipts for its auction, and needs nothing else.
// What is wrong with the history is a *Fault.
func VerifyExport(ctx context.Context, file io.Reader, receipts []Receipt) (Verified, error) {
	return verifyAuction(ctx, readExport(file), receipts)
}

// VerifyStored makes the checks of VerifyExport on an auction's stored events.
func VerifyStored(ctx context.Context, log *eventlog.Log, auction uuid.UUID, receipts []Receipt) (Verified, error) {
	if _, err := log.Auction(ctx, auction); errors.Is(err, domain.ErrNoAuction) {
		return Verified{}, err
	}
	verified, err := verifyAuction(ctx, log.Scan(ctx, auction, 0, eventlog.Latest), receipts)
	if damaged, ok := errors.AsType[*eventlog.Damaged](err); ok {
		err = &Fault{damaged.Stream, damaged.Sequence, damaged.Cause.Error()}
	}
	return verified, err
}

// VerifyRecords makes the checks of VerifyExport on the whole of any stream.
func VerifyRecords(history []eventlog.Record) error {
	var v verifier
	for _, r := range history {
		if err := v.add(r); err != nil {
			return err
		}
	}
	return v.finish()
}

func verifyAuction(ctx context.Context, history records, receipts []Receipt) (Verified, error) {
	v := verifier{receipts: receipts}
	for r, err := range readAhead(history) {
		if err == nil {
			err = v.add(r)
		}
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return Verified{}, err
		}
	}
	if v.stream.Auction == nil {
		return Verified{}, &Fault{v.stream.ID, 1, "the history does not start with AuctionCreated"}
	}
	return Verified{v.stream.ID, v.stream.Sequence, v.chain.Last, v.erasure.found}, v.finish()
}

// A verifier checks one stream, record by record. The zero value is ready.
type verifier struct {
	receipts []Receipt
	stream   eventlog.Stream
	chain    eventlog.Chain
	erasure  erasureCheck
	rules    redecider
	auditor  auditor.Auditor
}

func (v *verifier) add(r eventlog.Record) error {
	if v.stream.Sequence == 0 {
		v.stream.ID = r.Stream
	}
	if err := v.check(r); err != nil {
		return &Fault{v.stream.ID, v.stream.Sequence + 1, err.Error()}
	}
	if erased, ok := r.Event.(*domain.AuctionErased); ok {
		if err := v.erasure.settle(r, erased); err != nil {
			return err
		}
	}
	return v.stream.Apply(r)
}

func (v *verifier) check(r eventlog.Record) error {
	switch next := v.stream.Sequence + 1; {
	case r.Sequence < 1:
		return errors.New("its line has no sequence")
	case r.Sequence > next:
		return fmt.Errorf("it is missing or out of order: event %d stands in its place", r.Sequence)
	case r.Sequence < next:
		return fmt.Errorf("event %d is repeated in its place", r.Sequence)
	}
	if damaged, ok := r.Event.(*eventlog.Damaged); ok {
		return damaged.Cause
	}
	hash, err := v.chain.Link(r)
	erased := v.erasure.excuses(r, hash)
	if erased {
		v.chain.Last = r.Hash // which satisfies no receipt, or a bid could be passed off as an erased amendment
	}
	contradicts := func(receipt Receipt) bool { return receipt.Sequence == r.Sequence && receipt.Hash != hash }
	switch {
	case err != nil:
		return err
	case hash != r.Hash && !erased || r.Stream != v.stream.ID:
		return errors.New("it does not match its hash, so it was changed after it was stored")
	case slices.ContainsFunc(v.receipts, contradicts):
		return errors.New("it does not match the receipt: the history up to here is not the one that the bidder was " +
			"answered from")
	}
	return v.checkRules(r, erased)
}

func (v *verifier) checkRules(r eventlog.Record, erased bool) error {
	state := v.stream.Auction
	if _, created := r.Event.(*domain.AuctionCreated); created && r.Sequence == 1 {
		state = &domain.State{Auction: domain.Auction{ID: r.Stream}}
	}
	if state == nil {
		return redecideOther(&v.stream, r)
	}
	if err := v.rules.check(state, r, erased); err != nil {
		return err
	}
	if err := v.auditor.Check(r.Event, r.Time); err != nil {
		return fmt.Errorf("the auditor objects: %w", err)
	}
	return nil
}

func (v *verifier) finish() error {
	if err := v.erasure.finish(v.stream.ID); err != nil {
		return err
	}
	if owed := v.rules.owed; len(owed) > 0 {
		problem := fmt.Sprintf("it is missing: the rules give %s here", owed[0].Type())
		return &Fault{v.stream.ID, v.stream.Sequence + 1, problem}
	}
	for _, receipt := range v.receipts {
		if receipt.Sequence > v.stream.Sequence {
			problem := fmt.Sprintf("a receipt names it, but the history ends at %d", v.stream.Sequence)
			return &Fault{v.stream.ID, receipt.Sequence, problem}
		}
	}
	return nil
}
