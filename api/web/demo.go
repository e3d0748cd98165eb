package web

import (
	"io/fs"
	"net/http"

	"outcry/api/wire"
	"outcry/internal/auth"
)

// Demo is what the pages add for `outcry demo`.
type Demo struct {
	Key      string // an admin key of the throwaway database, which the pages give away
	Pictures fs.FS  // served under PicturesPath
}

// PicturesPath is where the demo's lots have their pictures.
const PicturesPath = "/demo/"

func (s *Site) demoRoutes() {
	if s.Demo == nil {
		return
	}
	s.mux.Handle("GET "+PicturesPath, http.StripPrefix(PicturesPath, http.FileServerFS(s.Demo.Pictures)))
	s.handle(bidders, "POST /auctions/{id}/pay", auth.Bid, simulatePayment)
}

// simulatePayment does what a host does once its checkout has taken the money.
func simulatePayment(v *visit) error {
	v.credential = v.site.Demo.Key
	payment := wire.PaymentRequest{BidderID: v.BidderID, Why: wire.Why{Reason: "simulated payment"}}
	paid := post[lot](v, v.subject("auctions", "offer", "pay"), payment)
	return v.redirect("/auctions/" + paid.ID.String())
}
