package watch

import (
	"encoding/binary"
	"log/slog"
	"math"
	"slices"

	"github.com/go-json-experiment/json"

	"outcry/internal/view"
)

// A Kind is the type of a message about an auction.
type Kind string

const (
	KindSnapshot Kind = "snapshot"
	KindUpdate   Kind = "update"
	KindClosed   Kind = "closed"
	KindOutbid   Kind = "outbid"
)

// A Message is what a watcher is told of an auction.
type Message[A view.Auction | view.Progress] struct {
	Type    Kind `json:"type" enum:"snapshot,update,closed,outbid"`
	Auction A    `json:"auction" doc:"Whole in a snapshot and after an amendment; otherwise only the fields that change."`
}

// A frame is a message, encoded once for everyone who gets it, as each transport sends it.
type frame struct{ event, socket []byte }

func encode[T any](message T) *frame {
	text, err := json.Marshal(message)
	if err != nil {
		slog.Error("a watcher's message cannot be encoded", "error", err)
		return nil
	}
	return &frame{event: slices.Concat([]byte("data: "), text, []byte("\n\n")), socket: textFrame(text)}
}

// textFrame wraps text as a server's WebSocket frame (RFC 6455, section 5.2). That has no mask, so the same bytes suit
// every socket, whereas the library would frame and copy them again for each.
func textFrame(text []byte) []byte {
	const finalText, twoByteLength, eightByteLength = 0x81, 126, 127
	b := append(make([]byte, 0, 10+len(text)), finalText)
	switch n := len(text); {
	case n < twoByteLength:
		b = append(b, byte(n))
	case n <= math.MaxUint16:
		b = binary.BigEndian.AppendUint16(append(b, twoByteLength), uint16(n))
	default:
		b = binary.BigEndian.AppendUint64(append(b, eightByteLength), uint64(n))
	}
	return append(b, text...)
}

func encodeState(kind Kind, progress view.Progress, amended *view.Listing) *frame {
	if amended != nil {
		return encode(Message[view.Auction]{kind, view.Auction{Listing: *amended, Progress: progress}})
	}
	return encode(Message[view.Progress]{kind, progress})
}
