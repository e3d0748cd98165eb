package sales

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/view"
	"outcry/projections/results"
)

type approvalInput[Body any] struct {
	api.OptionalBody[Body]
	BidderID string `path:"bidder_id"`
}

func approveBidder(c *api.Call, in *approvalInput[wire.ApprovalRequest]) (wire.Approval, error) {
	sale, err := c.Stored.Sale(c, in.ID)
	if err != nil {
		return wire.Approval{}, err
	}
	limit, exempt := *cmp.Or(in.Body.Limit, new(domain.Money)), in.Body.TaxExempt
	command := domain.Approve{BidderID: in.BidderID, Limit: limit, TaxExempt: exempt, Cause: c.Cause}
	_, err = c.Engine.ExecuteSale(c, in.ID, command)
	return approvalOf(sale, in.BidderID, domain.Approval{Limit: limit, TaxExempt: exempt}), err
}

func approvalOf(sale *domain.Sale, bidderID string, a domain.Approval) wire.Approval {
	return wire.Approval{
		BidderID: bidderID, Limit: view.OrNull(a.Limit), TaxExempt: a.TaxExempt, Currency: sale.Terms.Currency,
	}
}

func getStanding(c *api.Call, in *ByBidder) (standing wire.SaleStanding, _ error) {
	if _, err := c.Caller.ActingFor(in.BidderID); err != nil {
		return standing, err
	}
	sale, err := c.Stored.Sale(c, in.ID)
	if err != nil {
		return standing, err
	}
	approval, approved := sale.Approvals[in.BidderID]
	standing.Approval = approvalOf(sale, in.BidderID, approval)
	standing.Approved, standing.MayBid = approved, !sale.Account(in.BidderID).Unapproved
	switch {
	case c.Caller.IsKey(): // what is committed would give away a secret maximum
		return standing, nil
	case sale.PublishedAt == 0:
		return standing, domain.ErrNoSale
	}
	committed, err := committedBy(c, in)
	if standing.Committed = &committed; approval.Limit != 0 {
		standing.Remaining = new(max(0, approval.Limit-committed))
	}
	return standing, err
}

// committedBy adds up what counts against a bidder's limit.
func committedBy(c *api.Call, in *ByBidder) (sum domain.Money, _ error) {
	lots, err := c.Reader.LotsAtStake(c, in.ID, in.BidderID)
	if err != nil {
		return 0, err
	}
	var tooLarge error
	err = c.Stored.EachAuction(c, lots, func(lot *domain.State) {
		tooLarge = cmp.Or(tooLarge, results.AddTo(&sum, lot.StakeOf(in.BidderID)))
	})
	return sum, cmp.Or(err, tooLarge)
}

func revokeApproval(c *api.Call, in *approvalInput[wire.Why]) (api.None, error) {
	_, err := c.Engine.ExecuteSale(c, in.ID, domain.RevokeApproval{BidderID: in.BidderID, Cause: c.Cause})
	return api.None{}, err
}

type approvalsInput struct {
	api.PagedByID
	BidderID string `query:"bidder_id" doc:"Only this bidder's."`
}

func listApprovals(c *api.Call, in *approvalsInput) (wire.Page[wire.Approval], error) {
	sale, err := c.Stored.Sale(c, in.ID)
	if err != nil {
		return wire.Page[wire.Approval]{}, err
	}
	bidders := slices.Sorted(maps.Keys(sale.Approvals))
	bidders = slices.DeleteFunc(bidders, func(id string) bool { return id != cmp.Or(in.BidderID, id) })
	page, err := api.PaginateSorted(in.Paging, bidders, func(id string) string { return id }, strings.Compare)
	return api.ShownAs(page, func(id string) wire.Approval { return approvalOf(sale, id, sale.Approvals[id]) }), err
}
