package replies

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALargeReplyIsStoredSmallAndComesBackWhole(t *testing.T) {
	t.Parallel()
	request := Request{Key: "k", Secret: "s"}
	body := bytes.Repeat([]byte(`{"action":"add"},`), 100_000)
	var recorder Recorder
	for piece := range slices.Chunk(body, 5000) {
		_, _ = recorder.Write(piece)
	}
	reply := recorder.Reply(200, "application/json")
	sealed, err := request.seal(reply)
	require.NoError(t, err)
	require.Less(t, len(sealed), len(body)/10)
	opened, err := request.unseal(sealed)
	require.NoError(t, err)
	require.Equal(t, reply, opened)
	var sent bytes.Buffer
	require.NoError(t, opened.WriteBody(&sent))
	require.Equal(t, body, sent.Bytes())
}
