package api

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/platform/work"
	"outcry/internal/sheets/spreadsheet"
	"outcry/projections"
)

func (s *Server) analyticsRoutes() {
	analytics := func(id, path, summary string) Route {
		return Route{
			ID: id, Method: http.MethodGet, Path: path, Tag: "Analytics", Needs: auth.ReadAnalytics, Summary: summary,
			Class: work.Reports, Produces: []string{"text/csv"}, Timeout: handlerTimeout,
			Description: "CSV has every line, whatever the limit, with money in major units and the time it is fresh to in as_of.",
		}
	}
	stream[Analysis[projections.Summary]](s,
		analytics("analyse-results", "/v1/analytics/results", "Sum up results by sale, seller, category or period"), s.analyseResults)
	stream[Analysis[projections.Activity]](s,
		analytics("analyse-bids", "/v1/analytics/bids", "Count bids over time"), s.analyseBids)
	stream[Analysis[projections.Refusals]](s,
		analytics("analyse-refusals", "/v1/analytics/refusals", "Count refused bids by code"), s.analyseRefusals)
	stream[priceCurve](s,
		analytics("get-price-curve", "/v1/auctions/{id}/price-curve", "Get the moves of an auction's price"), s.getPriceCurve)
}

// Selecting is embedded in the input of a question about many auctions.
type Selecting struct {
	SaleID   uuid.UUID `query:"sale_id" format:"uuid"`
	SellerID string    `query:"seller_id"`
	Category string    `query:"category"`
	From     string    `query:"from" doc:"A date, which is in UTC, or an RFC 3339 time." example:"2030-01-01"`
	Until    string    `query:"until" doc:"Likewise, and not included." example:"2030-02-01"`
	Format   string    `query:"format" enum:"json,csv" default:"json"`
}

func (in *Selecting) selection() (selection projections.Selection, err error) {
	selection = projections.Selection{SaleID: in.SaleID, SellerID: in.SellerID, Category: in.Category}
	if selection.From, err = dateOrTime("from", in.From); err == nil {
		selection.Until, err = dateOrTime("until", in.Until)
	}
	return selection, err
}

// Analysis is a page of figures, and how fresh they are.
type Analysis[Line any] struct {
	Page[Line]
	Freshness projections.Freshness `json:"freshness"`
}

// A question is how one kind of line is asked for and written as CSV.
type question[Line, Position any] struct {
	name     string
	ask      func(ctx context.Context, selection projections.Selection, after Position, limit int) ([]Line, error)
	position func(Line) Position
	table    func([]Line) spreadsheet.Table
}

// csvLines bounds a CSV reply, which is made in memory.
const csvLines = 100_000

func (q question[Line, Position]) answer(s *Server, c *gin.Context, in *Selecting, paging Paging) error {
	ctx := c.Request.Context()
	selection, err := in.selection()
	if err != nil {
		return err
	}
	freshness, err := s.Reader.Freshness(ctx, s.Clock.Now())
	if err != nil {
		return err
	}
	if in.Format == "csv" {
		paging.Limit = csvLines
	}
	page, err := paginate(paging, func(last Position, limit int) ([]Line, error) { return q.ask(ctx, selection, last, limit) }, q.position)
	switch {
	case err != nil:
		return err
	case in.Format != "csv":
		return writeJSON(c, http.StatusOK, Analysis[Line]{page, freshness})
	case page.NextCursor != nil:
		return invalid("format", fmt.Sprintf("csv holds at most %d lines: narrow the question, or page through it as json", csvLines))
	}
	return writeAnalysis(c, q.name, q.table(page.Items), freshness.AsOf)
}

type resultsQuestion struct {
	Selecting
	Paging
	By       projections.Grouping `query:"by" enum:"total,sale,seller,category,day,week,month,year" default:"total"`
	Currency string               `query:"currency" pattern:"^[A-Z]{3}$" patternDescription:"three capital letters"`
}

func (s *Server) analyseResults(c *gin.Context, _ auth.Caller, in *resultsQuestion) error {
	return question[projections.Summary, projections.SummaryKey]{
		name: "results-by-" + string(in.By),
		ask: func(ctx context.Context, of projections.Selection, after projections.SummaryKey, limit int) ([]projections.Summary, error) {
			return s.Reader.Summaries(ctx, projections.SummaryQuery{
				Selection: of, Currency: in.Currency, By: in.By, After: after, Limit: limit,
			})
		},
		position: func(line projections.Summary) projections.SummaryKey { return line.SummaryKey },
		table:    summaryTable,
	}.answer(s, c, &in.Selecting, in.Paging)
}

type bidsQuestion struct {
	Selecting
	Paging
	Interval projections.Interval `query:"interval" enum:"minute,hour,day" default:"day"`
}

func (s *Server) analyseBids(c *gin.Context, _ auth.Caller, in *bidsQuestion) error {
	return question[projections.Activity, domain.Instant]{
		name: "bids-by-" + string(in.Interval),
		ask: func(ctx context.Context, of projections.Selection, after domain.Instant, limit int) ([]projections.Activity, error) {
			return s.Reader.Activity(ctx, projections.ActivityQuery{Selection: of, Interval: in.Interval, After: after, Limit: limit})
		},
		position: func(line projections.Activity) domain.Instant { return line.Start },
		table:    activityTable,
	}.answer(s, c, &in.Selecting, in.Paging)
}

type refusalsQuestion struct {
	Selecting
	Paging
}

func (s *Server) analyseRefusals(c *gin.Context, _ auth.Caller, in *refusalsQuestion) error {
	return question[projections.Refusals, domain.Code]{
		name: "refusals",
		ask: func(ctx context.Context, of projections.Selection, after domain.Code, _ int) ([]projections.Refusals, error) {
			lines, err := s.Reader.Refusals(ctx, of) // a dozen at most
			last := slices.IndexFunc(lines, func(line projections.Refusals) bool { return line.Code == after })
			return lines[last+1:], err
		},
		position: func(line projections.Refusals) domain.Code { return line.Code },
		table:    refusalTable,
	}.answer(s, c, &in.Selecting, in.Paging)
}
