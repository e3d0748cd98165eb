package bids

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json/jsontext"

	"outcry/api"
	"outcry/api/wire"
	"outcry/commands"
	"outcry/internal/auth"
	"outcry/internal/view"
)

type batchReply struct {
	Results []api.Either[view.Decision, wire.Undecided] `json:"results" doc:"One for each bid, in order."`
}

// placeBatch admits before it reads, so that only a key can make the server hold a large body.
func placeBatch(s *api.Server, c *gin.Context) error {
	caller, err := s.Admit(c, auth.BidInBatches)
	if err != nil {
		return err
	}
	body := api.TakeBuffer()
	defer api.ReturnBuffer(body)
	if err := api.ReadBody(c, body, api.MaxJSONBody); err != nil {
		return err
	}
	ticket := s.Engine.Receive()
	defer ticket.Release()

	parsed, err := parseBatch(body.Bytes(), caller)
	if err != nil {
		return err
	}
	decisions := s.Engine.PlaceBids(ticket, parsed.bids...)
	if len(decisions) > 0 {
		if !slices.ContainsFunc(decisions, wasTakenUp) {
			return decisions[0].Err // The whole request is to be sent again, and a status says that best.
		}
		if !slices.ContainsFunc(decisions, func(d commands.Decision) bool { return !d.Replayed }) {
			c.Header(api.ReplayedHeader, "true")
		}
	}
	body.Reset()
	if err := encodeResults(body, parsed.faults, decisions); err != nil {
		return err
	}
	api.WriteEncoded(c, http.StatusOK, body.Bytes())
	return nil
}

func wasTakenUp(d commands.Decision) bool {
	return !errors.Is(d.Err, commands.ErrBusy) && !errors.Is(d.Err, commands.ErrUnavailable)
}

// encodeResults writes a batchReply, with the decisions of the well-formed items back among the others.
func encodeResults(into *bytes.Buffer, faults []error, decisions []commands.Decision) error {
	into.WriteString(`{"results":[`)
	for i, fault := range faults {
		if i > 0 {
			into.WriteByte(',')
		}
		result := commands.Decision{Err: fault}
		if fault == nil {
			result, decisions = decisions[0], decisions[1:]
		}
		if result.Err == nil {
			encodeDecision(into, result)
			continue
		}
		p := api.ProblemFor(result.Err)
		if err := api.EncodeProblem(into, wire.Undecided{Code: p.Code, Detail: p.Detail}); err != nil {
			return err
		}
	}
	into.WriteString(`]}`)
	return nil
}

const maxBatch = 1000

var errBatchSize = api.Invalid("bids", fmt.Sprintf("must be an array of 1 to %d bids", maxBatch))

// A batch is read an item at a time, so that one bidder's malformed bid does not cost the others theirs.
type batch struct {
	caller auth.Caller
	faults []error        // for each item; nil if it is well formed
	bids   []commands.Bid // the well-formed items
}

func parseBatch(body []byte, caller auth.Caller) (batch, error) {
	request := struct {
		Bids batch `json:"bids"`
	}{batch{caller: caller}}
	err := api.DecodeJSON(body, &request)
	if err == nil && len(request.Bids.faults) == 0 {
		err = errBatchSize
	}
	return request.Bids, err
}

func (b *batch) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if opening, err := decoder.ReadToken(); err != nil || opening.Kind() != '[' {
		return cmp.Or(err, error(errBatchSize))
	}
	var item wire.BatchItem
	for decoder.PeekKind() != ']' {
		value, err := decoder.ReadValue()
		if err != nil || len(b.faults) == maxBatch {
			return cmp.Or(err, error(errBatchSize))
		}
		item = wire.BatchItem{}
		b.faults = append(b.faults, b.add(value, &item))
	}
	_, err := decoder.ReadToken()
	return err
}

func (b *batch) add(value []byte, item *wire.BatchItem) error {
	if err := api.DecodeJSON(value, item); err != nil {
		return err
	}
	bid, err := Of(item, b.caller)
	if err == nil {
		b.bids = append(b.bids, bid)
	}
	return err
}
