package watch

import (
	"context"
	"fmt"
	"io"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/view"
)

// script is a Source that a test speaks for, and a transport that notes what was sent and when.
type script struct {
	began       time.Time
	tell        func(view.Change)
	duringFetch func()

	mu    sync.Mutex
	heard []string
}

func at(sequence int64) view.Progress {
	return view.Progress{Status: domain.StatusLive, Sequence: sequence}
}

func (s *script) Follow(_ context.Context, _ uuid.UUID, tell func(view.Change)) (func(), error) {
	s.tell = tell
	return func() {}, nil
}

func (s *script) Snapshot(_ context.Context, _ uuid.UUID, viewer Viewer) (Snapshot, error) {
	if s.duringFetch != nil {
		s.duringFetch()
	}
	return Snapshot{Auction: view.Auction{Progress: at(10)}, Seat: viewer.BidderID}, nil
}

func (*script) Now() domain.Instant      { return 1 }
func (*script) ping(time.Duration) error { return nil }
func (*script) goodbye(Farewell)         {}

func (s *script) send(message *frame) {
	var m Message[view.Progress]
	if err := json.Unmarshal(message.event[len("data: "):], &m); err != nil {
		panic(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heard = append(s.heard, fmt.Sprint(time.Since(s.began), " ", m.Type, " ", m.Auction.Sequence))
}

// play runs on a clock that moves only when every goroutine waits.
func play(t *testing.T, duringFetch, afterwards func(*script), expected ...string) {
	synctest.Test(t, func(t *testing.T) {
		s := &script{began: time.Now()}
		s.duringFetch = func() { duringFetch(s) }
		hub := NewHub(s, Limits{})
		pipe, _ := net.Pipe()
		w, err := hub.connect(t.Context(), Viewer{BidderID: "ann"}, []uuid.UUID{{1}},
			func() (transport, *outlet, error) {
				return s, newOutlet(pipe, time.Second), nil
			})
		require.NoError(t, err)
		afterwards(s)
		advance(time.Second)
		w.leave()
		hub.Close(GoingAway)
		require.Equal(t, expected, s.heard)
	})
}

func nothing(*script) {}

func TestTheFirstUpdateAndOutbidGoAtOnceAndTheLastUpdateAfterOneRest(t *testing.T) {
	play(t, nothing, func(s *script) {
		s.tell(view.Change{Progress: at(11)})
		advance(10 * time.Millisecond)
		s.tell(view.Change{Progress: at(12), Outbid: "ann"})
		s.tell(view.Change{Progress: at(13), Outbid: "bob"})
		s.tell(view.Change{Progress: at(14)})
		advance(490 * time.Millisecond)
		s.tell(view.Change{Progress: at(15)})
	}, "0s snapshot 10", "0s update 11", "10ms outbid 12", "220ms update 14", "500ms update 15")
}

func TestWhatHappensWhileASnapshotIsFetchedIsNotLost(t *testing.T) {
	play(t, func(s *script) {
		s.tell(view.Change{Progress: at(9), Outbid: "ann"}) // The snapshot has this one.
		s.tell(view.Change{Progress: at(11), Outbid: "ann"})
		s.tell(view.Change{Progress: at(12), Outbid: "bob"})
	}, nothing, "0s snapshot 12", "0s outbid 12")
}

func TestRepeatedAndLateChangesNeverTakeTheSequenceBack(t *testing.T) {
	play(t, nothing, func(s *script) {
		s.tell(view.Change{Progress: at(10), Outbid: "ann"})
		advance(time.Second)
		s.tell(view.Change{Progress: at(20)})
		advance(time.Second)
		s.tell(view.Change{Progress: at(15), Outbid: "ann"})
		s.tell(view.Change{Progress: at(15), Outbid: "ann"})
		s.tell(view.Change{Progress: at(20)})
	}, "0s snapshot 10", "1s update 20", "2s outbid 20")
}

func TestAnOutletKeepsOrderThroughItsBacklogAndDropsAReaderPastTheLimit(t *testing.T) {
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer socket.Close()
	client, err := net.Dial("tcp", socket.Addr().String())
	require.NoError(t, err)
	defer client.Close()
	server, err := socket.Accept()
	require.NoError(t, err)
	o := newOutlet(server, time.Hour)

	var sent []byte
	for i := 0; len(sent) < maxBacklog; i++ {
		line := fmt.Appendf(nil, "%999d\n", i)
		_, err := o.Write(line)
		require.NoError(t, err)
		sent = append(sent, line...)
	}
	received := make([]byte, len(sent))
	_, err = io.ReadFull(client, received)
	require.NoError(t, err)
	require.Equal(t, sent, received)

	for written := 0; err == nil; written += len(sent) {
		require.Less(t, written, 100*maxBacklog)
		_, err = o.Write(sent)
	}
	require.True(t, o.finish())
}

// advance moves the clock of play's bubble.
func advance(d time.Duration) {
	time.Sleep(d) //nolint:forbidigo // Under synctest, no real time passes.
}
