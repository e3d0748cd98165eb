package analytics

import (
	"cmp"
	"net/http"

	"outcry/api"
	"outcry/api/wire"
	"outcry/projections"
)

// PriceCurve is a page of the moves of an auction's price.
type PriceCurve struct {
	Currency string `json:"currency"`
	Sampled  bool   `json:"sampled" doc:"The auction is long, so these are its prices at evenly spaced events."`
	wire.Page[projections.PricePoint]
	Freshness projections.Freshness `json:"freshness"`
}

type curveQuestion struct {
	api.ByID
	api.OptionalPaging
	Format string `query:"format" enum:"json,csv" default:"json"`
}

// The curve is read from the stream, so it never lags.
func getPriceCurve(c *api.Call, in *curveQuestion) error {
	freshness := projections.Freshness{Commit: c.Follower.Head(), AsOf: c.Clock.Now()}
	auction, err := c.Stored.Auction(c, in.ID)
	if err != nil {
		return err
	}
	points, sampled, err := c.Reader.PriceCurve(c, &auction.Auction)
	if err != nil {
		return err
	}
	if in.Format == "csv" {
		table := curveTable(points, auction.Terms.Currency)
		return writeAnalysis(c.Gin, "price-curve-"+in.ID.String(), table, freshness.AsOf)
	}
	sequence := func(p projections.PricePoint) int64 { return p.Sequence }
	page, err := api.PaginateSorted(in.Of(len(points)), points, sequence, cmp.Compare)
	if err != nil {
		return err
	}
	return api.WriteJSON(c.Gin, http.StatusOK, PriceCurve{auction.Terms.Currency, sampled, page, freshness})
}
