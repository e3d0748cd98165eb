package commands

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"outcry/commands/core"
	"outcry/internal/cluster"
	"outcry/internal/platform/clock"
)

// errNotOwner sends a forwarded job back to the node that stamped it. It was not decided.
var errNotOwner = errors.New("the partition is not this node's")

const holdWait = 20 * time.Millisecond

// The router takes each job to its partition's owner, and holds it while there is none.
type router struct {
	member *cluster.Member
	owner  *owner
	client *http.Client
	held   *queue

	mu      sync.Mutex
	peers   map[uuid.UUID]*peer
	stopped atomic.Bool
	workers sync.WaitGroup
}

func newRouter(o *owner) *router {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64, IdleConnTimeout: 30 * time.Second}}
	return &router{member: o.member, owner: o, client: client, held: newQueue(), peers: map[uuid.UUID]*peer{}}
}

// dispatch sends jobs on their way, keeping the order of those with one destination.
func (r *router) dispatch(jobs []*core.Job) {
	owned, view := r.owner.standing.Load().Owned, r.member.View()
	local := jobs[:0]
	for _, j := range jobs {
		if owned.Has(j.Partition()) {
			local = append(local, j)
		} else {
			r.forward(j, view)
		}
	}
	if len(local) > 0 {
		r.owner.inbox.put(local...)
	}
}

func (r *router) forward(j *core.Job, view *cluster.View) {
	node, found := view.Node(view.Owners[j.Partition()])
	if j.Sender != uuid.Nil || !found || node.ID == r.member.ID {
		r.hold(j)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped.Load() {
		fail(j, ErrUnavailable)
		return
	}
	if r.peers[node.ID] == nil {
		r.peers[node.ID] = r.startPeer(node)
	}
	r.peers[node.ID].outgoing.put(j)
}

// hold keeps jobs that were not decided for another try, with their stamps.
func (r *router) hold(jobs ...*core.Job) {
	for _, j := range jobs {
		switch {
		case j.Dropped: // no watermark covers its stamp any more
			fail(j, ErrUnavailable)
		case j.Sender != uuid.Nil:
			fail(j, errNotOwner)
		default:
			r.held.put(j)
		}
	}
}

func (r *router) run(ctx context.Context) {
	for clock.Sleep(ctx, holdWait) {
		r.dropPeers(r.member.View())
		jobs := r.held.takeAll()
		if !r.member.Connected() {
			failAll(jobs, ErrUnavailable)
			continue
		}
		slices.SortStableFunc(jobs, core.ByStamp)
		r.dispatch(r.stillWanted(jobs))
	}
	r.held.close(ErrUnavailable)
	r.stopped.Store(true)
	r.dropPeers(&cluster.View{})
	r.workers.Wait()
	r.client.CloseIdleConnections()
}

// stillWanted fails the jobs that have been held too long, or that this node can no longer vouch for.
func (r *router) stillWanted(jobs []*core.Job) []*core.Job {
	now, view := steady(), r.member.View()
	return slices.DeleteFunc(jobs, func(j *core.Job) bool {
		hopeless := now > j.Expires || !view.Vouches(r.member.ID, j.Partition(), j.ReceivedAt)
		if hopeless {
			fail(j, ErrUnavailable)
		}
		return hopeless
	})
}

func fail(j *core.Job, err error) {
	j.Err = err
	j.Listener.Answered(j)
}

func failAll(jobs []*core.Job, err error) {
	for _, j := range jobs {
		fail(j, err)
	}
}

// dropPeers stops talking to the nodes that a view no longer has.
func (r *router) dropPeers(view *cluster.View) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, p := range r.peers {
		if _, alive := view.Node(id); !alive {
			p.stop()
			delete(r.peers, id)
		}
	}
}
