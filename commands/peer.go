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

	"outcry/internal/cluster"
)

// acceptTimeout bounds the wait for a node to say that it has queued a batch.
const acceptTimeout = 2 * time.Second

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
		for jobs := range slices.Chunk(unexpired(p.outgoing.takeAll(), time.Now()), groupLimit) {
			err := p.send(ctx, jobs)
			if err != nil && !failing && ctx.Err() == nil {
				p.logger.Warn("cannot forward to a node; check its --advertise if this lasts", "url", p.node.URL, "error", err)
			}
			if failing = err != nil; failing {
				p.hold(p.outgoing.takeAll()...) // their owner may have changed meanwhile
			}
		}
	}
}

// send returns once the owner has queued the batch, and reads the answers behind it.
func (p *peer) send(ctx context.Context, jobs []*job) error {
	ctx, cancel := context.WithTimeout(ctx, holdLimit+stepTimeout)
	response, err := p.post(ctx, cancel, jobs)
	if err != nil {
		cancel()
		p.giveBack(jobs, !neverArrived(err))
		return err
	}
	p.workers.Go(func() {
		defer cancel()
		defer response.Close()
		p.giveBack(p.readAnswers(response, jobs), true)
	})
	return nil
}

var errTurnedAway = errors.New("the node turned the batch away")

func (p *peer) post(ctx context.Context, cancel context.CancelFunc, jobs []*job) (io.ReadCloser, error) {
	batch := make([]forwardedJob, len(jobs))
	for i, j := range jobs {
		batch[i] = forwardedJobOf(j)
	}
	body, err := json.Marshal(forwardedBatch{p.member.ID, batch})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.node.URL+ForwardPath, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", credential(p.member.Secret(), p.node.ID))
	defer time.AfterFunc(acceptTimeout+time.Duration(len(body))*100*time.Nanosecond, cancel).Stop()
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
func (p *peer) readAnswers(body io.Reader, jobs []*job) []*job {
	for decoder := jsontext.NewDecoder(body); ; {
		var a forwardedAnswer
		if json.UnmarshalDecode(decoder, &a) != nil || a.Index < 0 || a.Index >= len(jobs) || jobs[a.Index] == nil {
			return slices.DeleteFunc(jobs, func(j *job) bool { return j == nil })
		}
		j := jobs[a.Index]
		jobs[a.Index] = nil
		j.decision, j.result, j.err = a.Decision, a.Result, a.Failure.error()
		if errors.Is(j.err, errNotOwner) || j.isBid() && errors.Is(j.err, ErrUnavailable) {
			p.hold(j)
		} else {
			j.finish()
		}
	}
}

// giveBack holds unanswered jobs for another try. A bid's key makes that safe even if it
// was decided; any other command that may have been decided is its caller's to repeat.
func (p *peer) giveBack(jobs []*job, mayBeDecided bool) {
	for _, j := range jobs {
		if mayBeDecided && !j.isBid() {
			j.fail(ErrUnavailable)
		} else {
			p.hold(j)
		}
	}
}
