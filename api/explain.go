package api

import (
	"io"
	"net/http"

	"github.com/gin-gonic/gin"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/store/eventlog"
)

type explainInput struct {
	ByID
	BidderID string `query:"bidder_id" doc:"A token may leave it out."`
	Format   string `query:"format" enum:"json,text" doc:"JSON, unless the request accepts only text/plain."`
}

func (s *Server) explain(c *gin.Context, caller auth.Caller, in *explainInput) error {
	ctx := c.Request.Context()
	bidderID, err := caller.ActingFor(in.BidderID)
	if err != nil {
		return err
	}
	history, err := s.openHistory(ctx, caller, in.ID, "explain")
	if err != nil {
		return err
	}
	var outages []domain.Outage
	for _, outage := range s.Engine.Cluster().View().Outages {
		if outage.Partitions.Has(eventlog.PartitionOf(in.ID)) {
			outages = append(outages, outage.Outage)
		}
	}
	statement, err := history.Explain(ctx, bidderID, outages, !caller.IsKey() || caller.Can(auth.ReadSecrets))
	if err != nil {
		return err
	}
	if in.Format == "json" || in.Format == "" && c.GetHeader("Accept") != "text/plain" {
		return writeJSON(c, http.StatusOK, statement)
	}
	c.Header("Content-Type", "text/plain; charset=utf-8")
	_, err = io.WriteString(c.Writer, statement.Text)
	return err
}
