package commands

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"outcry/commands/core"
	"outcry/internal/cluster"
)

const (
	// acceptTimeout bounds the wait for a node to say that it has queued a batch.
	acceptTimeout = 2 * time.Second
	// answerTimeout outlasts the owner's holding a job and then committing it.
	answerTimeout = holdLimit + 5*time.Second

	batchLength = 4096
)

// A peer forwards jobs to one other node. A batch is what gathered while the last was
// being accepted, so batches keep their order.
type peer struct {
	*router
	node     cluster.Node
	outgoing *queue
	stop     context.CancelFunc
}

func (r *router) startPeer(node cluster.Node) *peer {
	ctx, stop := context.WithCancel(context.Background())
	p := &peer{router: r, node: node, outgoing: newQueue(), stop: stop}
	r.workers.Go(func() { p.sendBatches(ctx) })
	return p
}

func (p *peer) sendBatches(ctx context.Context) {
	for failing := false; ; {
		select {
		case <-ctx.Done():
			p.hold(p.outgoing.takeAll()...)
			return
		case <-p.outgoing.ready:
		}
		jobs := p.stillWanted(p.outgoing.takeAll())
		jobs = slices.DeleteFunc(jobs, func(j *core.Job) bool { return p.sendApart(ctx, j) })
		for jobs := range slices.Chunk(jobs, batchLength) {
			err := p.send(ctx, jobs)
			if err != nil && !failing && ctx.Err() == nil {
				p.owner.logger.Warn("cannot forward to a node; check its --advertise if this lasts",
					"url", p.node.URL, "error", err)
			}
			if failing = err != nil; failing {
				p.hold(p.outgoing.takeAll()...) // their owner may have changed meanwhile
			}
		}
	}
}

// sendApart sends a large command by itself, so that no bid waits behind it, and reports whether it did.
// The owner stamps it, so that no close waits for its ticket meanwhile.
func (p *peer) sendApart(ctx context.Context, j *core.Job) bool {
	if !j.IsLarge() {
		return false
	}
	j.Listener.Adopted(j)
	p.workers.Go(func() { _ = p.send(ctx, []*core.Job{j}) }) // its job has the error
	return true
}

// send returns once the owner has queued the batch, and reads the answers behind it.
func (p *peer) send(ctx context.Context, jobs []*core.Job) error {
	jobs, body := encodeBatch(p.member.ID, jobs)
	ctx, cancel := context.WithCancel(ctx)
	limit := time.AfterFunc(acceptTimeout+time.Duration(len(body))*100*time.Nanosecond, cancel)
	done := func() {
		limit.Stop()
		cancel()
	}
	response, err := p.post(ctx, body)
	if err != nil {
		done()
		p.giveBack(jobs, !neverArrived(err))
		return err
	}
	limit.Reset(answerTimeout)
	p.workers.Go(func() {
		defer done()
		defer response.Close()
		p.giveBack(p.readAnswers(response, jobs, limit), true)
	})
	return nil
}

var errTurnedAway = errors.New("the node turned the batch away")

func (p *peer) post(ctx context.Context, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.node.URL+ForwardPath, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", credential(p.member.Secret, p.node.ID))
	response, err := p.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.Join(fmt.Errorf("%w: %s", errTurnedAway, response.Status), response.Body.Close())
	}
	return response.Body, nil
}

func neverArrived(err error) bool {
	network, ok := errors.AsType[*net.OpError](err)
	return ok && network.Op == "dial" || errors.Is(err, errTurnedAway)
}

// readAnswers finishes each job as its answer comes, and returns those that got none.
func (p *peer) readAnswers(body io.Reader, jobs []*core.Job, limit *time.Timer) []*core.Job {
	for decoder := jsontext.NewDecoder(body); ; {
		var a forwardedAnswer
		if json.UnmarshalDecode(decoder, &a) != nil || a.Index < 0 || a.Index >= len(jobs) || jobs[a.Index] == nil {
			return slices.DeleteFunc(jobs, func(j *core.Job) bool { return j == nil })
		}
		j := jobs[a.Index]
		if a.Adopted {
			limit.Reset(core.LongestAdoption + answerTimeout)
			j.Listener.Adopted(j)
			p.member.Hurry()
			continue
		}
		jobs[a.Index] = nil
		j.Decision, j.Result, j.Err = a.Decision, a.Result, a.Failure.error()
		if errors.Is(j.Err, errNotOwner) || j.IsBid() && errors.Is(j.Err, ErrUnavailable) {
			p.hold(j)
		} else {
			j.Listener.Answered(j)
		}
	}
}

// giveBack holds unanswered jobs for another try. A bid's key makes that safe even if it was decided, and
// catching up twice does no harm. Any other command that may have been decided is its caller's to repeat.
func (p *peer) giveBack(jobs []*core.Job, mayBeDecided bool) {
	for _, j := range jobs {
		if mayBeDecided && !j.IsBid() && !j.CatchUp {
			fail(j, ErrUnavailable)
		} else {
			p.hold(j)
		}
	}
}
