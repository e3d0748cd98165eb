package wire

import (
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/view"
)

// Correcting is embedded in the body of a write that needs a reason and has a dry run.
type Correcting struct {
	Reason  string `json:"reason" minLength:"1"`
	Actor   string `json:"actor,omitzero" doc:"Your id for the person behind the key."`
	DryRun  bool   `json:"dry_run,omitzero" doc:"Show what would follow, and store nothing."`
	Preview string `json:"preview,omitzero" minLength:"1" doc:"A dry run's token. If the effect would now differ, nothing is done."`
}

// Previewable is a body that embeds Correcting.
type Previewable interface {
	Asking
	Previewed() (dryRun bool, token string)
}

func (r Correcting) Asked() Why { return Why{Actor: r.Actor, Reason: r.Reason} }

func (r Correcting) Previewed() (dryRun bool, token string) { return r.DryRun, r.Preview }

// CorrectionRequest changes who buys a lot that has closed, or for how much.
type CorrectionRequest struct {
	domain.Amends
	Correcting
}

// RelistRequest lists an item again, with any of its terms changed.
type RelistRequest struct {
	SaleID uuid.UUID `json:"sale_id,omitzero" doc:"The sale that it is to be a lot of. By default it stands alone."`
	domain.Patch
	Correcting
}

// UnmarshalJSONFrom reads null as an Amendment does.
func (r *RelistRequest) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type plain RelistRequest
	return decodePatch(decoder, (*plain)(r), &r.Patch)
}

// Corrected is an auction as a correction leaves it, or would.
type Corrected struct {
	view.Auction
	DryRun  bool   `json:"dry_run"`
	Preview string `json:"preview,omitzero" doc:"Of a dry run: send it with the real command."`
}
