package watch

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestATextFrameStatesItsLengthInTheFewestBytes(t *testing.T) {
	for length, header := range map[int][]byte{
		125:   {0x81, 125},
		126:   {0x81, 126, 0, 126},
		65535: {0x81, 126, 0xff, 0xff},
		65536: {0x81, 127, 0, 0, 0, 0, 0, 1, 0, 0},
	} {
		text := bytes.Repeat([]byte("x"), length)
		require.Equal(t, append(header, text...), textFrame(text), length)
	}
}
