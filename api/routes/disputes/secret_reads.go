package disputes

import (
	"github.com/google/uuid"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/view"
	"outcry/projections/audit"
)

// seesAll is the audience of a route that needs auth.ReadSecrets, and logs the read.
var seesAll = view.Audience{IDs: true, Reserve: true, Ceiling: true, TakenDown: true}

// openHistory returns an auction's history for a reader, having logged the read if it will show secrets.
func openHistory(c *api.Call, id uuid.UUID, route string) (*audit.History, error) {
	history, err := c.Stored.History(c, id)
	switch {
	case err != nil:
		return nil, err
	case !history.Now.Public() && !c.Caller.IsKey():
		return nil, domain.ErrNoAuction
	case history.Now.Status.Open() && c.Caller.Can(auth.ReadSecrets):
		err = logSecretRead(c, id, route)
	}
	return history, err
}

func logSecretRead(c *api.Call, auction uuid.UUID, route string) error {
	read := c.SecretRead(route)
	read.AuctionID = &auction
	return c.Stored.LogSecretRead(c, read)
}

type secretReadsInput struct {
	api.Paging
	AuctionID uuid.UUID `query:"auction_id" format:"uuid"`
	BidderID  string    `query:"bidder_id" doc:"Only the mintings of this bidder's tokens."`
}

func listSecretReads(c *api.Call, in *secretReadsInput) (wire.Page[audit.SecretRead], error) {
	return api.Paginate(in.Paging, func(last int64, limit int) ([]audit.SecretRead, error) {
		return c.Stored.SecretReads(c, in.AuctionID, in.BidderID, last, limit)
	}, func(read audit.SecretRead) int64 { return read.ID })
}
