package bids

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"outcry/api"
	"outcry/api/wire"
	"outcry/commands"
	"outcry/internal/auth"
)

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
