package docs_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryRefusalCodeHasAHeading(t *testing.T) {
	find := func(path, pattern string) (codes []string) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
			codes = append(codes, string(match[1]))
		}
		require.NotEmpty(t, codes)
		return codes
	}
	require.ElementsMatch(t, find("../domain/errors.go", `Code = "(\w+)"`), find("rules.md", `(?m)^### ([A-Z_]+)$`))
}
