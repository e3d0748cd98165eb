package commands

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"outcry/commands/core"
	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// tagging has a command that stands in an interface cross to another node with its type's name.
var tagging = json.JoinOptions(
	json.RejectUnknownMembers(true),
	json.WithMarshalers(json.JoinMarshalers(
		json.MarshalToFunc(encodeTagged[domain.Command]), json.MarshalToFunc(encodeTagged[domain.SaleCommand]))),
	json.WithUnmarshalers(json.JoinUnmarshalers(decodeTagged(domain.Commands), decodeTagged(domain.SaleCommands))),
)

type tagged struct {
	Type   string         `json:"type"`
	Fields jsontext.Value `json:"fields"`
}

func encodeTagged[C any](encoder *jsontext.Encoder, command *C) error {
	fields, err := json.Marshal(*command, encoder.Options())
	if err != nil {
		return err
	}
	return json.MarshalEncode(encoder, tagged{reflect.TypeOf(*command).Name(), fields})
}

func decodeTagged[C any](known []C) *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, command *C) error {
		var sent tagged
		if err := json.UnmarshalDecode(decoder, &sent); err != nil {
			return err
		}
		i := slices.IndexFunc(known, func(c C) bool { return reflect.TypeOf(c).Name() == sent.Type })
		if i < 0 {
			return fmt.Errorf("this node does not know the command %q", sent.Type)
		}
		value := reflect.New(reflect.TypeOf(known[i]))
		err := json.Unmarshal(sent.Fields, value.Interface(), decoder.Options())
		*command, _ = reflect.TypeAssert[C](value.Elem())
		return err
	})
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
	core.Command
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
	f := forwardedJob{Stream: j.Stream, HoldMs: (j.Expires - steady()).Milliseconds(), Command: j.Command}
	if !j.Dropped {
		f.ReceivedAt = j.ReceivedAt
	}
	return json.Marshal(f, tagging)
}

func decodeJob(sender uuid.UUID, text jsontext.Value) (*core.Job, error) {
	var f forwardedJob
	if err := json.Unmarshal(text, &f, tagging); err != nil {
		return &core.Job{}, fmt.Errorf("the node that owns it cannot read the command: %w", err)
	}
	j := &core.Job{Stream: f.Stream, ReceivedAt: f.ReceivedAt, Sender: sender, Command: f.Command}
	j.Expires = steady() + time.Duration(f.HoldMs)*time.Millisecond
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
