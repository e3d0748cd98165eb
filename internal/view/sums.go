package view

import "outcry/domain"

// Sums add up the results of some lots of a sale. Only keys may see them.
type Sums struct {
	Lots          int          `json:"lots"`
	Sold          int          `json:"sold" doc:"The lots that have a buyer who is not overdue, as analytics count them."`
	Overdue       int          `json:"overdue" doc:"The lots with a winner who may still pay late. The amounts include them."`
	OverdueTotal  domain.Money `json:"overdue_total" doc:"Their part of the total, which analytics leave out."`
	Price         domain.Money `json:"price" doc:"The same as hammer."`
	Hammer        domain.Money `json:"hammer"`
	Premium       domain.Money `json:"premium"`
	Tax           domain.Money `json:"tax"`
	Total         domain.Money `json:"total"`
	Paid          domain.Money `json:"paid" doc:"The part of the total that has been paid."`
	Due           domain.Money `json:"due" doc:"The rest of it."`
	OwedBack      domain.Money `json:"owed_back" doc:"After corrections to lots that had been paid for."`
	Commission    domain.Money `json:"commission"`
	Payout        domain.Money `json:"payout" doc:"The hammer less the commission, of the lots that are paid for."`
	PendingPayout domain.Money `json:"pending_payout" doc:"The same, of the lots that are due."`
}
