package auditor_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/testing/domaintest"
	"outcry/projections/audit/auditor"
)

type steps = []domaintest.Step

// life has the events: 0 created, 1 to 3 bids, 4 a void, 5 a bid, 6 extended, 7 closed,
// 8 offered, 9 expired, 10 a strike, 11 offered to the runner-up, 12 paid.
func life(t *testing.T) steps {
	s := domaintest.New(t, domaintest.Terms(domain.PresetFlash))
	s.Bid("ann", 1000, 0)
	s.Bid("ben", 1500, 0)
	s.Bid("cyd", 2000, 0)
	s.Do(domain.Void{BidSequence: 4, Cause: domain.Cause{Reason: "slip"}})
	s.Now = s.EndsAt.Add(-time.Second)
	s.Bid("dee", 1600, 0)
	s.RunTo(s.EndsAt)
	s.RunTo(s.Offer.ExpiresAt)
	s.Do(domain.Pay{BidderID: "ben"})
	return s.Steps
}

func bid(s steps, i int) *domain.BidPlaced { return s[i].Event.(*domain.BidPlaced) }

func TestTheAuditorAloneCatchesEachBrokenPromise(t *testing.T) {
	for objection, spoil := range map[string]func(steps) steps{
		"":                         func(s steps) steps { return s },
		"where the bids give 1500": func(s steps) steps { bid(s, 2).Price = 1100; return s },
		"highest bidder does not":  func(s steps) steps { bid(s, 2).Leading = false; return s },
		"under the next step":      func(s steps) steps { bid(s, 2).Amount = 1099; return s },
		"seller's own bid":         func(s steps) steps { bid(s, 1).BidderID = "seller"; return s },
		"over a spending limit":    func(s steps) steps { bid(s, 1).Account.Limit = 999; return s },
		"bidding was not open":     func(s steps) steps { s[5].Time = s[5].Time.Add(time.Second); return s },
		"time runs backwards":      func(s steps) steps { s[2].Time--; return s },
		"highest remaining bidder": func(s steps) steps {
			s[4].Event.(*domain.BidVoided).Lead.BidderID = "ann"
			return s
		},
		"soft close did not extend": func(s steps) steps { return slices.Delete(s, 6, 7) },
		"before its deadline":       func(s steps) steps { s[7].Time--; return s },
		"winner is not the leader": func(s steps) steps {
			s[7].Event.(*domain.AuctionClosed).WinnerID = "cyd"
			return s
		},
		"closed twice":            func(s steps) steps { return slices.Insert(s, 7, s[7]) },
		"expired early":           func(s steps) steps { s[9].Time--; return s },
		"only one":                func(s steps) steps { return slices.Insert(s, 10, s[10]) },
		"not go to the runner-up": func(s steps) steps { s[11].Event.(*domain.OfferMade).BidderID = "cyd"; return s },
		"matches no offer":        func(s steps) steps { s[12].Event.(*domain.OfferPaid).BidderID = "dee"; return s },
		"paid for twice":          func(s steps) steps { return append(s, s[12]) },
	} {
		var a auditor.Auditor
		var err error
		for _, step := range spoil(life(t)) {
			err = a.Check(step.Event, step.Time)
		}
		if objection == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, objection)
		}
	}
}

func TestTheAuditorHoldsAVoidToTheLimitsThatItRecords(t *testing.T) {
	void := func(s steps, i int) *domain.BidVoided { return s[i].Event.(*domain.BidVoided) }
	for objection, spoil := range map[string]func(steps){
		"":                         func(steps) {},
		"highest remaining bidder": func(s steps) { void(s, 4).Lead.Ceiling = 1500 },
		"left a bid standing":      func(s steps) { void(s, 5).OverLimit = false },
		"disagree on the lead":     func(s steps) { void(s, 5).Lead.Price++ },
		"limit that covers it":     func(s steps) { void(s, 4).OverLimit = true },
	} {
		s := domaintest.New(t, domaintest.Terms(domain.PresetStandard))
		s.Bid("ann", 0, 1500)
		s.Bid("ben", 2000, 0)
		s.Bid("cyd", 3000, 0)
		s.Account.Limit = 1200
		s.Do(domain.Void{BidderID: "cyd", Cause: domain.Cause{Reason: "slip"}})
		spoil(s.Steps)

		var a auditor.Auditor
		var err error
		for _, step := range s.Steps {
			err = a.Check(step.Event, step.Time)
		}
		if objection == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, objection)
		}
	}
}

func inspect(t *testing.T, pattern string, visit func(ast.Node)) {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range slices.DeleteFunc(paths, func(path string) bool {
		return strings.HasSuffix(path, "_test.go")
	}) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			visit(node)
		}
	}
}

func TestTheAuditorCallsNothingOfTheDomains(t *testing.T) {
	theirs := map[string]bool{}
	inspect(t, "../../../domain/*.go", func(node ast.Node) {
		if function, ok := node.(*ast.FuncDecl); ok && function.Name.IsExported() {
			theirs[function.Name.Name] = true
		}
	})
	require.True(t, theirs["Decide"] && theirs["Step"])
	inspect(t, "*.go", func(node ast.Node) {
		if call, ok := node.(*ast.CallExpr); ok {
			if called, ok := call.Fun.(*ast.SelectorExpr); ok {
				require.False(t, theirs[called.Sel.Name], "it calls %s", called.Sel.Name)
			}
		}
	})
}
