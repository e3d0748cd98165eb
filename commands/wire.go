package commands

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"outcry/commands/core"
	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// forwardable holds the commands that can cross to another node, by their type's name.
var forwardable = func() map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, command := range domain.Commands {
		types[reflect.TypeOf(command).Name()] = reflect.TypeOf(command)
	}
	for _, command := range domain.SaleCommands {
		types[reflect.TypeOf(command).Name()] = reflect.TypeOf(command)
	}
	return types
}()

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

// A forwardedBatch has each job encoded by itself, so that one that cannot be read fails alone.
type forwardedBatch struct {
	Sender uuid.UUID        `json:"sender"`
	Jobs   []jsontext.Value `json:"jobs"`
}

type forwardedJob struct {
	Stream     uuid.UUID      `json:"stream"`
	ReceivedAt domain.Instant `json:"received_at,omitzero"` // 0: the owner stamps it
	HoldMs     int64          `json:"hold_ms"`              // how much longer the sender waits

	Bid     domain.Bid                 `json:"bid,omitzero"`
	Auction tagged[domain.Command]     `json:"auction,omitzero"`
	EachLot tagged[domain.Command]     `json:"each_lot,omitzero"`
	Sale    tagged[domain.SaleCommand] `json:"sale,omitzero"`
	Block   *domain.SetBlock           `json:"block,omitzero"`
	CatchUp bool                       `json:"catch_up,omitzero"`
}

// encodeBatch fails the jobs that cannot be encoded, and returns the others with their batch.
func encodeBatch(sender uuid.UUID, jobs []*core.Job) (sent []*core.Job, body []byte) {
	batch := forwardedBatch{Sender: sender}
	for _, j := range jobs {
		if text, err := encodeJob(j); err != nil {
			fail(j, fmt.Errorf("forward the command: %w", err))
		} else {
			sent, batch.Jobs = append(sent, j), append(batch.Jobs, text)
		}
	}
	body, _ = json.Marshal(batch) // its parts are JSON already
	return sent, body
}

func encodeJob(j *core.Job) ([]byte, error) {
	f := forwardedJob{
		Stream: j.Stream, HoldMs: (j.Expires - steady()).Milliseconds(),
		Bid: j.Bid, Block: j.Block, CatchUp: j.CatchUp,
	}
	if f.Auction.command = j.Auction; !j.Dropped {
		f.ReceivedAt = j.ReceivedAt
	}
	if each, ok := j.Sale.(domain.EachLot); ok {
		f.EachLot.command = each.Command
	} else {
		f.Sale.command = j.Sale
	}
	return json.Marshal(f)
}

func decodeJob(sender uuid.UUID, text jsontext.Value) (*core.Job, error) {
	var f forwardedJob
	if err := json.Unmarshal(text, &f, json.RejectUnknownMembers(true)); err != nil {
		return &core.Job{}, fmt.Errorf("the node that owns it cannot read the command: %w", err)
	}
	j := &core.Job{
		Stream: f.Stream, ReceivedAt: f.ReceivedAt, Sender: sender,
		Expires: steady() + time.Duration(f.HoldMs)*time.Millisecond,
		Command: core.Command{
			Bid: f.Bid, Auction: f.Auction.command, Sale: f.Sale.command, Block: f.Block, CatchUp: f.CatchUp,
		},
	}
	if f.EachLot.command != nil {
		j.Sale = domain.EachLot{Command: f.EachLot.command}
	}
	return j, nil
}

type forwardedAnswer struct {
	Index    int      `json:"index"`
	Adopted  bool     `json:"adopted,omitzero"` // no answer yet, but the sender can drop its ticket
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
