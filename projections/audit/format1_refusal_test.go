package audit_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/domain"
)

// Ann leads with a maximum of 5000, the reserve has been lowered to 4000, and she sends a maximum again.
func TestARefusalVerifiesUnderEitherRuleAndUnderNoOther(t *testing.T) {
	t.Parallel()
	const notRaised, overLimit = domain.CodeMaximumNotRaised, domain.CodeOverSpendingLimit
	for name, c := range map[string]struct {
		maximum, limit domain.Money
		recorded       domain.Code
		verifies       bool
	}{
		"today's rule":                  {4000, 100, notRaised, true},
		"format 1's rule":               {4000, 100, overLimit, true},
		"under the reserve":             {3999, 100, overLimit, false},
		"under the reserve and a limit": {3999, 9000, overLimit, false},
		"another code":                  {4000, 100, domain.CodeBidTooHigh, false},
		"a raise":                       {5001, 100, notRaised, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := given(t, domain.PresetStandard, 9000)
			s.Bid("ann", 0, 5000)
			s.Do(domain.LowerReserve{ReservePrice: 4000})
			s.Account.Limit = c.limit
			s.Bid("ann", 0, c.maximum)[0].(*domain.BidRejected).Code = c.recorded
			if _, err := verify(exported(t, s)); c.verifies {
				require.NoError(t, err)
			} else {
				requireFault(t, err, 4, "the rules give code")
			}
		})
	}
}
