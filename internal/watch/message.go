package watch

import (
	"bytes"
	"log/slog"

	"github.com/go-json-experiment/json"

	"outcry/internal/view"
)

// A Kind is the type of a message about an auction.
type Kind string

// The kinds.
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

// A frame is a message encoded once for both transports: it is a server-sent event, with a WebSocket's message inside.
type frame []byte

const eventStart, eventEnd = "data: ", "\n\n"

func encode[T any](message T) frame {
	buffer := bytes.NewBuffer(append(make([]byte, 0, 512), eventStart...))
	if err := json.MarshalWrite(buffer, message); err != nil {
		slog.Error("a watcher's message cannot be encoded", "error", err)
		return nil
	}
	return append(buffer.Bytes(), eventEnd...)
}

func (f frame) json() []byte { return f[len(eventStart) : len(f)-len(eventEnd)] }

func encodeState(kind Kind, progress view.Progress, amended *view.Listing) frame {
	if amended != nil {
		return encode(Message[view.Auction]{kind, view.Auction{Listing: *amended, Progress: progress}})
	}
	return encode(Message[view.Progress]{kind, progress})
}

func encodeSnapshot(auction view.Auction) frame {
	return encode(Message[view.Auction]{KindSnapshot, auction})
}
