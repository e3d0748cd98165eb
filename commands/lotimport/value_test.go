package lotimport_test

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"outcry/commands/lotimport"
)

func TestAValueIsThePlainJSONOfWhatItHolds(t *testing.T) {
	for text, value := range map[string]lotimport.Value{
		`null`:             {},
		`"12"`:             {Text: "12"},
		`1000000000000000`: {Amount: 1e15},
		`[]`:               {Images: &[]string{}},
		`["https://a/1"]`:  {Images: &[]string{"https://a/1"}},
	} {
		written, err := json.Marshal(value)
		require.NoError(t, err)
		require.Equal(t, text, string(written))
		var read lotimport.Value
		require.NoError(t, json.Unmarshal(written, &read))
		require.Equal(t, value, read)
	}
}
