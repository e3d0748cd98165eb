package analytics

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/google/uuid"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/platform/localtime"
	"outcry/internal/sheets/spreadsheet"
	"outcry/projections"
)

// A Question is about many auctions.
type Question struct {
	SaleID   uuid.UUID      `query:"sale_id" format:"uuid"`
	SellerID string         `query:"seller_id"`
	Category string         `query:"category"`
	Currency string         `query:"currency" pattern:"^[A-Z]{3}$" patternDescription:"three capital letters"`
	TimeZone string         `query:"time_zone" default:"UTC" doc:"The IANA zone in which days and hours are cut."`
	From     api.DateOrTime `query:"from" doc:"A date in that zone, or an RFC 3339 time." example:"2030-01-01"`
	Until    api.DateOrTime `query:"until" doc:"Likewise, and not included." example:"2030-02-01"`
	Format   string         `query:"format" enum:"json,csv" default:"json"`
	api.Paging
}

func (q *Question) selection() (projections.Selection, error) {
	zone, err := localtime.Zone(q.TimeZone)
	if err != nil {
		return projections.Selection{}, api.Invalid("time_zone", err.Error())
	}
	calendar := projections.Calendar{Zone: zone}
	instant := func(t api.DateOrTime) domain.Instant {
		if t.IsDate {
			return calendar.StartOfDate(t.Instant)
		}
		return t.Instant
	}
	return projections.Selection{
		SaleID: q.SaleID, SellerID: q.SellerID, Category: q.Category, Currency: q.Currency,
		From: instant(q.From), Until: instant(q.Until), Calendar: calendar,
	}, nil
}

// Analysis is a page of figures, and how fresh they are.
type Analysis[Line any] struct {
	wire.Page[Line]
	Freshness projections.Freshness `json:"freshness"`
}

// csvLines bounds a CSV reply, which is made in memory.
const csvLines = 100_000

// answer writes the lines that ask finds, as a page or as a CSV file with the given name.
func answer[Line, Position any](
	c *api.Call, q *Question, name string, table func([]Line) spreadsheet.Table,
	ask func(of projections.Selection, after Position, limit int) ([]Line, error), position func(Line) Position,
) error {
	selection, err := q.selection()
	if err != nil {
		return err
	}
	freshness, err := c.Reader.Freshness(c, c.Clock.Now())
	if err != nil {
		return err
	}
	if q.Format == "csv" {
		q.Limit = csvLines
	}
	find := func(after Position, limit int) ([]Line, error) { return ask(selection, after, limit) }
	page, err := api.Paginate(q.Paging, find, position)
	switch {
	case err != nil:
		return err
	case q.Format != "csv":
		return api.WriteJSON(c.Gin, http.StatusOK, Analysis[Line]{page, freshness})
	case page.NextCursor != nil:
		const tooMany = "csv holds at most %d lines: narrow the question, or page through it as json"
		return api.Invalid("format", fmt.Sprintf(tooMany, csvLines))
	}
	return writeAnalysis(c.Gin, name, table(page.Items), freshness.AsOf)
}

type resultsQuestion struct {
	Question
	ConsignorID string `query:"consignor_id"`
	BuyerID     string `query:"buyer_id"`
	Repeat      bool   `query:"repeat" doc:"By buyer: only those with more than one occasion."`

	By projections.Grouping `query:"by" enum:"total,sale,seller,consignor,buyer,category,day,week,month,year"`

	Sort projections.Ranking `query:"sort" enum:"key,hammer,total,premium,commission,sold,lots,occasions" default:"key"`
}

func analyseResults(c *api.Call, in *resultsQuestion) error {
	by := cmp.Or(in.By, projections.InTotal)
	ask := func(of projections.Selection, after projections.SummaryPlace, limit int) ([]projections.Summary, error) {
		return c.Reader.Summaries(c, projections.SummaryQuery{
			Selection: of, ConsignorID: in.ConsignorID, BuyerID: in.BuyerID, By: by, Repeat: in.Repeat, Sort: in.Sort,
			After: after, Limit: limit,
		})
	}
	return answer(c, &in.Question, "results-by-"+string(by), summaryTable, ask, projections.Summary.Place)
}

type bidsQuestion struct {
	Question
	Interval projections.Interval `query:"interval" enum:"minute,hour,day" default:"day"`
}

func analyseBids(c *api.Call, in *bidsQuestion) error {
	ask := func(of projections.Selection, after domain.Instant, limit int) ([]projections.Activity, error) {
		query := projections.ActivityQuery{Selection: of, Interval: in.Interval, After: after, Limit: limit}
		return c.Reader.Activity(c, query)
	}
	start := func(line projections.Activity) domain.Instant { return line.Start }
	return answer(c, &in.Question, "bids-by-"+string(in.Interval), activityTable, ask, start)
}

func analyseRefusals(c *api.Call, in *Question) error {
	ask := func(of projections.Selection, after domain.Code, _ int) ([]projections.Refusals, error) {
		lines, err := c.Reader.Refusals(c, of) // a dozen at most
		last := slices.IndexFunc(lines, func(line projections.Refusals) bool { return line.Code == after })
		return lines[last+1:], err
	}
	code := func(line projections.Refusals) domain.Code { return line.Code }
	return answer(c, in, "refusals", refusalTable, ask, code)
}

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
