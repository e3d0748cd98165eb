package commands

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/clock"
	"outcry/internal/cluster"
	"outcry/internal/eventlog"
)

// errNotOwner sends a forwarded job back to the node that stamped it. It was not decided.
var errNotOwner = errors.New("the partition is not this node's")

const holdWait = 20 * time.Millisecond

// The router takes each job to its partition's owner, and holds it while there is none.
type router struct {
	member *cluster.Member
	owner  *owner
	log    *eventlog.Log
	client *http.Client
	logger *slog.Logger
	held   *queue

	mu      sync.Mutex
	peers   map[uuid.UUID]*peer // nil once the router has stopped
	workers sync.WaitGroup
}

func newRouter(member *cluster.Member, o *owner, log *eventlog.Log, logger *slog.Logger) *router {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64, IdleConnTimeout: 30 * time.Second}}
	return &router{member: member, owner: o, log: log, client: client, logger: logger, held: newQueue(), peers: map[uuid.UUID]*peer{}}
}

// dispatch sends jobs on their way, keeping the order of those with one destination.
func (r *router) dispatch(jobs []*job) {
	owned, view := r.owner.partitions(), r.member.View()
	local := jobs[:0]
	for _, j := range jobs {
		void, voiding := j.auction.(domain.Void)
		switch {
		case !owned.Has(j.partition()):
			r.forward(j, view)
		case voiding:
			go func() {
				startRecount(context.Background(), r.log, j, void)
				r.owner.inbox.put(j)
			}()
		default:
			local = append(local, j)
		}
	}
	if len(local) > 0 {
		r.owner.inbox.put(local...)
	}
}

func (r *router) forward(j *job, view *cluster.View) {
	node, found := view.Node(view.Owners[j.partition()])
	if j.forwarded() || !found || node.ID == r.member.ID {
		r.hold(j)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.peers == nil {
		j.fail(ErrUnavailable)
		return
	}
	if r.peers[node.ID] == nil {
		r.peers[node.ID] = r.startPeer(node)
	}
	r.peers[node.ID].outgoing.put(j)
}

// hold keeps jobs that were not decided for another try, with their stamps.
func (r *router) hold(jobs ...*job) {
	for _, j := range jobs {
		if j.forwarded() {
			j.fail(errNotOwner)
		} else {
			r.held.put(j)
		}
	}
}

func (r *router) run(ctx context.Context) {
	for clock.Sleep(ctx, holdWait) {
		r.dropPeers(r.member.View())
		jobs := r.held.take(nil, math.MaxInt)
		if !r.member.Connected() {
			failAll(jobs, ErrUnavailable)
			continue
		}
		slices.SortStableFunc(jobs, byStamp)
		r.dispatch(vouchedFor(unexpired(jobs, time.Now()), r.member.View(), r.member.ID))
	}
	r.held.close(ErrUnavailable)
	r.dropPeers(nil)
	r.workers.Wait()
	r.client.CloseIdleConnections()
}

// dropPeers stops talking to the nodes that a view no longer has, or to all for good.
func (r *router) dropPeers(view *cluster.View) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, p := range r.peers {
		if view != nil {
			if _, alive := view.Node(id); alive {
				continue
			}
		}
		p.stop()
		delete(r.peers, id)
	}
	if view == nil {
		r.peers = nil
	}
}
