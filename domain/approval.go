package domain

import "cmp"

// Approve lets a bidder bid in the sale, up to a spending limit if that is above 0.
type Approve struct {
	BidderID  string `json:"bidder_id"`
	Limit     Money  `json:"limit,omitzero"`
	Cause     `json:"cause,omitzero"`
	TaxExempt bool `json:"tax_exempt,omitzero"`
}

// BidderApproved sets a bidder's approval and limit.
type BidderApproved Approve

func (*BidderApproved) Type() EventType { return "BidderApproved" }

func (e *BidderApproved) evolve(s *Sale, _ Instant) {
	if s.Approvals == nil {
		s.Approvals = map[string]Approval{}
	}
	s.Approvals[e.BidderID] = Approval{e.Limit, e.TaxExempt}
}

func (c Approve) decideSale(s *Sale, lots []*State, f Facts) ([]Change, error) {
	if err := cmp.Or(ValidateID("bidder_id", c.BidderID), within("limit", c.Limit, 0, MaxMoney)); err != nil {
		return nil, err
	}
	if has, approved := s.Approvals[c.BidderID]; approved && has == (Approval{c.Limit, c.TaxExempt}) {
		return nil, nil
	}
	if !s.NeedsLots(c) {
		lots = nil
	}
	approved := &BidderApproved{c.BidderID, c.Limit, c.stamped(f), c.TaxExempt}
	return s.follow(approved, lots, ExemptFromTax{c.BidderID, c.Cause}, f)
}

// RevokeApproval removes a bidder's approval and limit. Their bids stand.
type RevokeApproval struct {
	BidderID string `json:"bidder_id"`
	Cause    `json:"cause,omitzero"`
}

// ApprovalRevoked undoes a BidderApproved.
type ApprovalRevoked RevokeApproval

func (*ApprovalRevoked) Type() EventType { return "ApprovalRevoked" }

func (e *ApprovalRevoked) evolve(s *Sale, _ Instant) { delete(s.Approvals, e.BidderID) }

func (c RevokeApproval) decideSale(s *Sale, _ []*State, f Facts) ([]Change, error) {
	if _, approved := s.Approvals[c.BidderID]; !approved {
		return nil, nil
	}
	return s.change(&ApprovalRevoked{c.BidderID, c.stamped(f)}), nil
}
