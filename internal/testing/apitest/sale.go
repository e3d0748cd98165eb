package apitest

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"outcry/internal/testing/outcrytest"
)

// Sale is a sale in euros whose first lot closes in an hour, and the others 10 s apart.
type Sale struct {
	*outcrytest.Server
	Path string
}

// SaleTerms is a request for a Sale, with some fields replaced.
func SaleTerms(s *outcrytest.Server, fields object) object {
	body := object{
		"title": "Spring sale", "seller_id": "house", "currency": "EUR", "time_zone": "Europe/Berlin",
		"first_close_at": s.In(time.Hour), "stagger_ms": 10_000,
	}
	maps.Copy(body, fields)
	return body
}

// DraftSale creates a sale without lots.
func DraftSale(s *outcrytest.Server, fields object) Sale {
	return Sale{s, "/v1/sales/" + s.Post("/v1/sales", SaleTerms(s, fields)).Expect(201).String("id")}
}

// LiveSale publishes a sheet, and returns the lots' ids by number.
func LiveSale(s *outcrytest.Server, fields object, sheet string) (Sale, map[string]string) {
	sale := DraftSale(s, fields)
	sale.Upload("", sheet).Expect(200)
	s.Post(sale.Path+"/publish", nil).Expect(200)
	return sale, sale.IDs()
}

// DraftLot returns the ids of a draft sale and its one lot.
func DraftLot(s *outcrytest.Server) (sale, lot string) {
	draft := DraftSale(s, nil)
	draft.Upload("", "lot,title,starting price\n1,Clock,10\n").Expect(200)
	s.CatchUp()
	return strings.TrimPrefix(draft.Path, "/v1/sales/"), draft.IDs()["1"]
}

// Upload imports a CSV file.
func (f Sale) Upload(query, sheet string) outcrytest.Reply {
	return f.WithHeader("Content-Type", "text/csv").Post(f.Path+"/import"+query, sheet)
}

// Lots lists the lots in closing order.
func (f Sale) Lots() []object { return f.Get(f.Path + "/lots?limit=1000").Items() }

// IDs returns the lots' ids by number.
func (f Sale) IDs() map[string]string {
	ids := map[string]string{}
	for _, lot := range f.Lots() {
		ids[lot["lot_number"].(string)] = lot["id"].(string)
	}
	return ids
}

// Lot reads one lot.
func (f Sale) Lot(id string) outcrytest.Reply { return f.Get("/v1/auctions/" + id).Expect(200) }

// NumberedLots is a sheet of lots numbered from 1.
func NumberedLots(count int) string {
	var sheet strings.Builder
	sheet.WriteString("Lot,Title,Start\n")
	for n := range count {
		fmt.Fprintf(&sheet, "%d,Chair,10\n", n+1)
	}
	return sheet.String()
}

// Closes lists when the lots close.
func (f Sale) Closes() map[string]string {
	closes := map[string]string{}
	for _, lot := range f.Lots() {
		closes[lot["lot_number"].(string)] = lot["ends_at"].(string)
	}
	return closes
}
