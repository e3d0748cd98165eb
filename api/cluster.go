package api

import (
	"context"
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

// ClusterNode is a live node.
type ClusterNode struct {
	ID          uuid.UUID `json:"id" format:"uuid"`
	URL         string    `json:"url"`
	JoinedAt    time.Time `json:"joined_at"`
	HeartbeatAt time.Time `json:"heartbeat_at"`
	Ready       bool      `json:"ready" doc:"False while it joins or drains."`
	Partitions  int       `json:"partitions" doc:"How many of the 64 it owns."`
}

func (s *Server) listNodes(context.Context, auth.Caller, *struct{}) (Page[ClusterNode], error) {
	var page Page[ClusterNode]
	view := s.Engine.Cluster().View()
	for _, n := range view.Nodes {
		page.Items = append(page.Items, ClusterNode{n.ID, n.URL, n.JoinedAt.UTC(), n.HeartbeatAt.UTC(), n.Eligible, view.OwnedBy(n.ID).Count()})
	}
	return page, nil
}

// Outage is a span in which bids could not be taken.
type Outage struct {
	ID         int64              `json:"id"`
	Kind       cluster.OutageKind `json:"kind" enum:"commit_gap,no_owner,node_vanished,declared"`
	StartedAt  domain.Instant     `json:"started_at"`
	EndedAt    domain.Instant     `json:"ended_at"`
	Partitions int                `json:"partitions" doc:"How many of the 64 it concerns."`
	Key        string             `json:"key,omitzero" doc:"The name of the key that declared it."`
	Why
}

func outageOf(o cluster.Outage) Outage {
	return Outage{o.ID, o.Kind, o.Start, o.End, o.Partitions.Count(), o.Cause.Key, Why{o.Cause.Actor, o.Cause.Reason}}
}

func (s *Server) listOutages(_ context.Context, _ auth.Caller, in *Paging) (Page[Outage], error) {
	return paginate(*in, func(last int64, limit int) (outages []Outage, _ error) {
		for _, o := range slices.Backward(s.Engine.Cluster().View().Outages) {
			if (last == 0 || o.ID < last) && len(outages) < limit {
				outages = append(outages, outageOf(o))
			}
		}
		return outages, nil
	}, func(o Outage) int64 { return o.ID })
}

type outageRequest struct {
	StartedAt domain.Instant `json:"started_at"`
	EndedAt   domain.Instant `json:"ended_at,omitzero" doc:"Now by default. A later time covers an outage that is expected to last."`
	Why
}

func (s *Server) declareOutage(ctx context.Context, caller auth.Caller, in *struct{ Body outageRequest }) (Outage, error) {
	declared, err := s.Engine.Cluster().Declare(ctx, in.Body.StartedAt, in.Body.EndedAt, caller.Cause(in.Body.Actor, in.Body.Reason))
	return outageOf(declared), err
}
