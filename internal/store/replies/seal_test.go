package replies

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALargeReplyIsStoredSmallAndComesBackWhole(t *testing.T) {
	t.Parallel()
	request := Request{Key: "k", Secret: "s"}
	body := bytes.Repeat([]byte(`{"action":"add"},`), 100_000)
	reply := Reply{Status: 200, ContentType: "application/json", Body: body}
	sealed, err := request.seal(reply)
	require.NoError(t, err)
	require.Less(t, len(sealed), len(reply.Body)/10)
	opened, err := request.unseal(sealed)
	require.NoError(t, err)
	require.Equal(t, reply, opened)
}
