package eventlog

import (
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func dialPair(t *testing.T) (prompt, far net.Conn) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	prompt, err = dialPrompt(new(net.Dialer).DialContext)(t.Context(), "tcp", listener.Addr().String())
	require.NoError(t, err)
	far, err = listener.Accept()
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = prompt.Close(), far.Close() })
	return prompt, far
}

func TestAPromptConnectionWaitsAsLongAsItsReplyTakes(t *testing.T) {
	prompt, far := dialPair(t)
	time.AfterFunc(10*pollInterval, func() {
		_, _ = io.WriteString(far, "late")
		_ = far.Close()
	})

	reply, err := io.ReadAll(prompt)

	require.NoError(t, err)
	require.Equal(t, "late", string(reply))
}

func TestADeadlineEndsAPromptConnectionsReadThatIsUnderWay(t *testing.T) {
	prompt, _ := dialPair(t)
	time.AfterFunc(5*pollInterval, func() { _ = prompt.SetDeadline(time.Now()) })

	_, err := prompt.Read(make([]byte, 1))

	require.ErrorIs(t, err, os.ErrDeadlineExceeded)
}
