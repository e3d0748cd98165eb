package web

import (
	"cmp"

	"outcry/api/wire"
	"outcry/projections/results"
)

// documents are a sale's invoices or payouts: one party's, or a page of them all.
type documents[Document any] struct {
	wire.Page[Document]
	File string // the address from which the same can be downloaded
	All  bool
}

func readDocuments[Document any](v *visit, kind, party string) documents[Document] {
	if party == "" {
		path := v.subject("sales", kind)
		return documents[Document]{rows[Document](v, path, "cursor", "100"), v.Area.Bridge + path, true}
	}
	path := v.subject("sales", kind, party)
	one := []Document{get[Document](v, path, nil)}
	return documents[Document]{Page: wire.Page[Document]{Items: one}, File: v.Area.Bridge + path}
}

// invoices is the same page for a bidder and for the staff.
func invoices(v *visit) error {
	return show(v, "invoices", readDocuments[results.Invoice](v, "invoices", cmp.Or(v.BidderID, v.Param("bidder"))))
}

func payouts(v *visit) error {
	return show(v, "console/payouts", readDocuments[results.Payout](v, "payouts", v.Param("consignor")))
}
