package api

import (
	"context"
	"math/bits"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/cluster"
)

func (s *Server) clusterRoutes() {
	route(s, Route{
		ID: "list-nodes", Method: http.MethodGet, Path: "/v1/nodes", Tag: "Operations", Needs: auth.ReadOperations,
		Summary: "List the cluster's live nodes",
	}, s.listNodes)
	route(s, Route{
		ID: "list-outages", Method: http.MethodGet, Path: "/v1/outages", Tag: "Operations", Needs: auth.ReadTimelines,
		Summary: "List outages, the latest first",
	}, s.listOutages)
	route(s, Route{
		ID: "declare-outage", Method: http.MethodPost, Path: "/v1/outages", Tag: "Operations", Needs: auth.Pause,
		Status: http.StatusCreated, Summary: "Declare an outage that the engine could not see",
	}, s.declareOutage)
}

type clusterNode struct {
	ID          uuid.UUID `json:"id" format:"uuid"`
	URL         string    `json:"url"`
	JoinedAt    time.Time `json:"joined_at"`
	HeartbeatAt time.Time `json:"heartbeat_at"`
	Ready       bool      `json:"ready" doc:"False while it joins or drains."`
	Partitions  int       `json:"partitions" doc:"How many of the 64 it owns."`
}

func (s *Server) listNodes(context.Context, auth.Caller, *struct{}) (Page[clusterNode], error) {
	var page Page[clusterNode]
	view := s.Engine.Cluster().View()
	for _, n := range view.Nodes {
		owned := bits.OnesCount64(uint64(view.OwnedBy(n.ID)))
		page.Items = append(page.Items, clusterNode{n.ID, n.URL, n.JoinedAt.UTC(), n.HeartbeatAt.UTC(), n.Eligible, owned})
	}
	return page, nil
}

type outage struct {
	ID         int64              `json:"id"`
	Kind       cluster.OutageKind `json:"kind" enum:"commit_gap,no_owner,node_vanished,declared"`
	StartedAt  domain.Instant     `json:"started_at"`
	EndedAt    domain.Instant     `json:"ended_at"`
	Partitions int                `json:"partitions" doc:"How many of the 64 it concerns."`
	Key        string             `json:"key,omitzero" doc:"The name of the key that declared it."`
	Why
}

func outageOf(o cluster.Outage) outage {
	return outage{o.ID, o.Kind, o.Start, o.End, bits.OnesCount64(uint64(o.Partitions)), o.Cause.Key, Why{o.Cause.Actor, o.Cause.Reason}}
}

func (s *Server) listOutages(_ context.Context, _ auth.Caller, in *Paging) (Page[outage], error) {
	last, err := after[int64](*in)
	if err != nil {
		return Page[outage]{}, err
	}
	var items []outage
	for _, o := range slices.Backward(s.Engine.Cluster().View().Outages) {
		if (last == 0 || o.ID < last) && len(items) <= in.Limit {
			items = append(items, outageOf(o))
		}
	}
	return pageOf(items, in.Limit, func(o outage) int64 { return o.ID })
}

type outageRequest struct {
	StartedAt domain.Instant `json:"started_at"`
	EndedAt   domain.Instant `json:"ended_at,omitzero" doc:"Now by default. A later time covers an outage that is expected to last."`
	Why
}

func (s *Server) declareOutage(ctx context.Context, caller auth.Caller, in *struct{ Body outageRequest }) (outage, error) {
	declared, err := s.Engine.Cluster().Declare(ctx, in.Body.StartedAt, in.Body.EndedAt, caller.Cause(in.Body.Actor, in.Body.Reason))
	return outageOf(declared), err
}
