package load

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net/http/httputil"
)

// parseReply reads one HTTP reply as Go's server spells it. Size 0 means it is not all here.
func parseReply(data []byte) (status int, body []byte, size int, err error) {
	const statusLine = len("HTTP/1.1 ")
	end := bytes.Index(data, []byte("\r\n\r\n"))
	if end < 0 {
		return 0, nil, 0, nil
	}
	head, rest := data[:end], data[end+4:]
	if len(head) < statusLine || !bytes.HasPrefix(head, []byte("HTTP/1.")) {
		return 0, nil, 0, fmt.Errorf("the reply is not HTTP: %.40q", data)
	}
	status = int(digits(head[statusLine:]))
	if bytes.Contains(head, []byte("Transfer-Encoding: chunked")) {
		if !bytes.HasSuffix(rest, []byte("\r\n0\r\n\r\n")) {
			return status, nil, 0, nil
		}
		body, err = io.ReadAll(httputil.NewChunkedReader(bytes.NewReader(rest)))
		return status, body, len(data), err
	}
	length := int(Number(head, "Content-Length: "))
	if length > len(rest) {
		return status, nil, 0, nil
	}
	return status, rest[:length], end + 4 + length, nil
}

// Number returns the digits that follow the first marker in data, or 0.
func Number(data []byte, marker string) int64 {
	_, after, _ := bytes.Cut(data, []byte(marker))
	return digits(after)
}

func digits(data []byte) (n int64) {
	const most = 18 // that fit an int64
	for i := 0; i < min(len(data), most) && '0' <= data[i] && data[i] <= '9'; i++ {
		n = n*10 + int64(data[i]-'0')
	}
	return n
}

// The opcodes of RFC 6455.
const opText, opClose, opPing, opPong byte = 1, 8, 9, 10

const (
	finalBit, maskBit          = 0x80, 0x80
	twoByteSize, eightByteSize = 126, 127
)

func handshake(path, headers string) []byte {
	return fmt.Appendf(nil, "GET %s HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"+
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: b3V0Y3J5IGJlbmNobWFyaw==\r\n%s\r\n", path, headers)
}

type frame struct {
	op      byte
	final   bool
	payload []byte
}

// parseFrame reads one frame from a server. Size 0 means it is not all here.
func parseFrame(data []byte) (f frame, size int) {
	if len(data) < 2 {
		return frame{}, 0
	}
	start, length := 2, uint64(data[1]&^maskBit)
	switch {
	case length == twoByteSize && len(data) >= 4:
		start, length = 4, uint64(binary.BigEndian.Uint16(data[2:]))
	case length == eightByteSize && len(data) >= 10:
		start, length = 10, binary.BigEndian.Uint64(data[2:])
	}
	if length > uint64(len(data)-start) {
		return frame{}, 0
	}
	size = start + int(length)
	return frame{op: data[0] & 0x0f, final: data[0]&finalBit != 0, payload: data[start:size]}, size
}

// appendFrame takes a payload under 64 KB. The mask is fixed, as no proxy is in the way.
func appendFrame(b []byte, op byte, payload []byte) []byte {
	if len(payload) < twoByteSize {
		b = append(b, finalBit|op, maskBit|byte(len(payload)))
	} else {
		b = binary.BigEndian.AppendUint16(append(b, finalBit|op, maskBit|twoByteSize), uint16(len(payload)))
	}
	const mask = 0x5a
	b = append(b, mask, mask, mask, mask)
	for _, c := range payload {
		b = append(b, c^mask)
	}
	return b
}
