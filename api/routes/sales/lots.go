package sales

import (
	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/view"
)

func addLots(c *api.Call, in *api.WithBody[wire.LotsRequest]) (page wire.Page[view.Auction], _ error) {
	lots := make([]domain.LotChange, len(in.Body.Lots))
	for i, lot := range in.Body.Lots {
		lots[i] = domain.LotChange{ExternalID: lot.ExternalID, Patch: lot.Patch}
	}
	ids, err := c.Editor.AddLots(c, in.ID, c.NewID(), lots, c.Cause)
	if err != nil {
		return page, api.NamingLots(err, "lots")
	}
	err = c.Stored.EachAuction(c, ids, func(lot *domain.State) {
		page.Items = append(page.Items, c.View(&lot.Auction))
	})
	return page, err
}
