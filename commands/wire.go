package commands

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/eventlog"
)

// forwardable lists the commands that can cross to another node, by their type's name.
var forwardable = typesByName(
	domain.Create{}, domain.Amend{}, domain.Pause{}, domain.Resume{}, domain.Reschedule{}, domain.Withdraw{},
	domain.LowerReserve{}, domain.Void{}, domain.Pay{}, domain.Decline{}, domain.MakeOffer{}, domain.ExtendOffer{},
	domain.CancelOffer{}, domain.MarkUnsold{}, domain.RemoveStrike{},
	domain.CreateSale{}, domain.AmendSale{}, domain.ChangeLots{}, domain.PublishSale{}, domain.Approve{}, domain.RevokeApproval{},
	domain.LowerReserves{}, domain.PayLots{},
)

func typesByName(values ...any) map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, value := range values {
		types[reflect.TypeOf(value).Name()] = reflect.TypeOf(value)
	}
	return types
}

// A tagged command names its type beside its fields.
type tagged[C any] struct{ command C }

type taggedJSON struct {
	Type   string         `json:"type"`
	Fields jsontext.Value `json:"fields"`
}

func (t tagged[C]) MarshalJSON() ([]byte, error) {
	fields, err := json.Marshal(t.command)
	if err != nil {
		return nil, err
	}
	return json.Marshal(taggedJSON{reflect.TypeOf(t.command).Name(), fields})
}

func (t *tagged[C]) UnmarshalJSON(text []byte) error {
	var raw taggedJSON
	if err := json.Unmarshal(text, &raw); err != nil {
		return err
	}
	kind := forwardable[raw.Type]
	if kind == nil || !kind.Implements(reflect.TypeFor[C]()) {
		return fmt.Errorf("this node does not know the command %q", raw.Type)
	}
	value := reflect.New(kind)
	err := json.Unmarshal(raw.Fields, value.Interface(), json.RejectUnknownMembers(true))
	t.command, _ = reflect.TypeAssert[C](value.Elem())
	return err
}

type forwardedBatch struct {
	Sender uuid.UUID      `json:"sender"`
	Jobs   []forwardedJob `json:"jobs"`
}

type forwardedJob struct {
	Stream     uuid.UUID      `json:"stream"`
	ReceivedAt domain.Instant `json:"received_at"`
	HoldMs     int64          `json:"hold_ms"` // how much longer the sender waits

	Bid     domain.Bid                 `json:"bid,omitzero"`
	Auction tagged[domain.Command]     `json:"auction,omitzero"`
	EachLot tagged[domain.Command]     `json:"each_lot,omitzero"`
	Sale    tagged[domain.SaleCommand] `json:"sale,omitzero"`
	Block   *domain.SetBlock           `json:"block,omitzero"`
}

func forwardedJobOf(j *job) forwardedJob {
	f := forwardedJob{Stream: j.stream, ReceivedAt: j.receivedAt, HoldMs: time.Until(j.expires).Milliseconds(), Bid: j.bid, Block: j.block}
	f.Auction.command = j.auction
	if each, ok := j.sale.(domain.EachLot); ok {
		f.EachLot.command = each.Command
	} else {
		f.Sale.command = j.sale
	}
	return f
}

func (f *forwardedJob) job(sender uuid.UUID, now time.Time, l listener) *job {
	j := &job{sender: sender, order: order{auction: f.Auction.command, sale: f.Sale.command, block: f.Block}}
	j.start(f.Stream, f.ReceivedAt, now.Add(time.Duration(f.HoldMs)*time.Millisecond), l)
	if f.EachLot.command != nil {
		j.sale = domain.EachLot{Command: f.EachLot.command}
	}
	if f.Bid.BidderID != "" {
		j.setBid(f.Bid)
	}
	return j
}

type forwardedAnswer struct {
	Index    int      `json:"index"`
	Decision Decision `json:"decision,omitzero"`
	Result   *Result  `json:"result,omitzero"`
	Failure  *failure `json:"failure,omitzero"`
}

// A failure is an error that keeps its kind across the network.
type failure struct {
	Message string            `json:"message"`
	Invalid *domain.Invalid   `json:"invalid,omitzero"`
	Refusal *domain.Refusal   `json:"refusal,omitzero"`
	Damaged *eventlog.Damaged `json:"damaged,omitzero"`
	Lots    []lotFailure      `json:"lots,omitempty"`
}

type lotFailure struct {
	Index   int      `json:"index"`
	Number  string   `json:"number"`
	Failure *failure `json:"failure"`
}

func failureOf(err error) *failure {
	if err == nil {
		return nil
	}
	f := &failure{Message: err.Error()}
	f.Invalid, _ = errors.AsType[*domain.Invalid](err)
	f.Refusal, _ = errors.AsType[*domain.Refusal](err)
	f.Damaged, _ = errors.AsType[*eventlog.Damaged](err)
	lots, _ := errors.AsType[domain.LotErrors](err)
	for _, lot := range lots {
		f.Lots = append(f.Lots, lotFailure{lot.Index, lot.Number, failureOf(lot.Err)})
	}
	return f
}

func (f *failure) error() error {
	switch {
	case f == nil:
		return nil
	case len(f.Lots) > 0:
		lots := make(domain.LotErrors, len(f.Lots))
		for i, lot := range f.Lots {
			lots[i] = domain.LotError{Index: lot.Index, Number: lot.Number, Err: lot.Failure.error()}
		}
		return lots
	case f.Invalid != nil:
		return f.Invalid
	case f.Refusal != nil:
		return f.Refusal
	case f.Damaged != nil:
		f.Damaged.Cause = errors.New("the node that owns it cannot read it")
		return f.Damaged
	}
	for _, known := range []error{errNotOwner, ErrUnavailable, ErrBusy} {
		if f.Message == known.Error() {
			return known
		}
	}
	return errors.New(f.Message)
}
