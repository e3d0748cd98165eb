package disputes

import (
	"errors"

	"outcry/api"
	"outcry/internal/auth"
	"outcry/projections/audit"
)

type verifyInput struct {
	api.ByID
	Receipt string `query:"receipt" doc:"SEQUENCE:HASH, from the answer to a bid."`
}

// Verification is the verdict on an auction's history.
type Verification struct {
	OK     bool         `json:"ok"`
	Events int64        `json:"events,omitzero"`
	Hash   string       `json:"hash,omitzero" doc:"Of the last event."`
	Fault  *audit.Fault `json:"fault,omitzero" doc:"The first bad event."`
}

func verify(c *api.Call, in *verifyInput) (Verification, error) {
	var receipts []audit.Receipt
	if in.Receipt != "" {
		receipts = make([]audit.Receipt, 1)
		if receipts[0].UnmarshalText([]byte(in.Receipt)) != nil {
			return Verification{}, api.Invalid("receipt", "must be SEQUENCE:HASH, both from the answer to a bid")
		}
	}
	verified, err := c.Stored.Verify(c, in.ID, receipts)
	fault, found := errors.AsType[*audit.Fault](err)
	if !found {
		return Verification{OK: true, Events: verified.Events, Hash: verified.Hash.String()}, err
	}
	if !c.Caller.Can(auth.ReadSecrets) { // the details may quote an amount
		fault.Problem = "it does not hold up; an audit key can see why"
	}
	return Verification{Fault: fault}, nil
}
