package view_test

import (
	"pgregory.net/rapid"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/domaintest"
)

// A secret is one row of the table in docs/rules.md. It is written from the rules, and asks no view what is hidden.
type secret struct {
	owner string // the bidder whose secret it is; empty for the host's

	// change returns the second world's version of a request, given the events that the first world's gave.
	change func(ask domaintest.Ask, gave []domain.Event) domaintest.Ask
	// revealed reports whether the rules show it, with the two auctions as they stand.
	revealed func(a, b *domain.Auction) bool
}

const (
	unmetReserve     = "an unmet reserve"
	unreachedMaximum = "an unreached maximum"
)

var secrets = map[string]func(*rapid.T) secret{
	unmetReserve: func(t *rapid.T) secret {
		by := draw[domain.Money](t, 1, -1, -200, 700)
		return secret{
			change: func(ask domaintest.Ask, _ []domain.Event) domaintest.Ask {
				ask.Command = withOtherReserve(ask.Command, by)
				return ask
			},
			revealed: func(a, b *domain.Auction) bool {
				unmet := a.Reserve() == domain.ReserveUnmet && b.Reserve() == domain.ReserveUnmet
				return !unmet && a.BidCount > 0 // or it is met, or gone
			},
		}
	},
	unreachedMaximum: func(t *rapid.T) secret {
		by, lowest := draw[domain.Money](t, 1, 30, 100, 5000), domain.MaxMoney
		s := ofABidder(t, func(bid *domain.Bid, _ *domain.Account, accepted bool) {
			if accepted && bid.MaxAmount != 0 {
				lowest = min(lowest, bid.MaxAmount)
				bid.MaxAmount += by
			}
		})
		s.revealed = func(a, b *domain.Auction) bool { return max(a.Lead.Price, b.Lead.Price) > lowest }
		return s
	},
	"the amounts of sealed bids": func(t *rapid.T) secret {
		by, owner := draw[domain.Money](t, 1, 700, 5000), draw(t, domaintest.Bidders...)
		return secret{
			owner:    owner,
			revealed: func(a, _ *domain.Auction) bool { return a.Outcome != nil },
			change: func(ask domaintest.Ask, gave []domain.Event) domaintest.Ask {
				if command, ok := ask.Command.(domain.PlaceBid); ok && command.BidderID == owner && len(gave) > 0 {
					if eventlog.AttemptOf(gave[0]).Format == domain.Sealed {
						command.Amount = moved(command.Amount, by)
						command.IdempotencyKey += " of the second world"
					}
					ask.Command = command
				}
				return ask
			},
		}
	},
	"a refused bid's amounts": func(t *rapid.T) secret {
		by := draw[domain.Money](t, 1, -1, -7)
		return ofABidder(t, func(bid *domain.Bid, _ *domain.Account, accepted bool) {
			if !accepted {
				bid.Amount, bid.MaxAmount = moved(bid.Amount, by), moved(bid.MaxAmount, by)
			}
		})
	},
	"what a bidder has committed elsewhere": func(t *rapid.T) secret {
		by := draw[domain.Money](t, 1, -1, -300)
		return ofABidder(t, func(_ *domain.Bid, account *domain.Account, _ bool) {
			account.Committed = moved(account.Committed, by)
		})
	},
}

// ofABidder returns a secret that lies in one bidder's bids, and that nothing reveals.
func ofABidder(t *rapid.T, change func(bid *domain.Bid, account *domain.Account, accepted bool)) secret {
	owner := draw(t, domaintest.Bidders...)
	return secret{
		owner: owner, revealed: func(_, _ *domain.Auction) bool { return false },
		change: func(ask domaintest.Ask, gave []domain.Event) domaintest.Ask {
			if command, ok := ask.Command.(domain.PlaceBid); ok && command.BidderID == owner && len(gave) > 0 {
				change(&command.Bid, &ask.Account, decisionOf(gave[0]).Accepted)
				ask.Command = command
			}
			return ask
		},
	}
}

func (s secret) knownTo(caller auth.Caller) bool {
	if s.owner == "" {
		return caller.Role == auth.Audit || caller.Role == auth.Host
	}
	return caller.Role == auth.Audit || caller.BidderID == s.owner
}

// insider reports whether a command comes from someone who knows the secret, and names it.
func (s secret) insider(command domain.Command) bool {
	if bid, ok := command.(domain.PlaceBid); ok {
		return bid.BidderID == s.owner
	}
	switch c := command.(type) {
	case domain.Create, domain.LowerReserve:
		return s.owner == ""
	case domain.Amend:
		return s.owner == "" && (c.Patch.ReservePrice != nil || c.Patch.StartingPrice != nil)
	}
	return false
}

func withOtherReserve(command domain.Command, by domain.Money) domain.Command {
	switch c := command.(type) {
	case domain.Create:
		c.Terms.ReservePrice = moved(c.Terms.ReservePrice, by)
		return c
	case domain.LowerReserve:
		c.ReservePrice = moved(c.ReservePrice, by)
		return c
	case domain.Amend:
		if reserve := c.Patch.ReservePrice; reserve != nil {
			c.Patch.ReservePrice = new(moved(*reserve, by))
		}
		return c
	}
	return command
}

// moved leaves 0, which stands for none, as it is.
func moved(amount, by domain.Money) domain.Money {
	if amount == 0 {
		return 0
	}
	return max(1, amount+by)
}

func draw[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "secret") }
