package bids

import (
	"bytes"
	"errors"
	"net/http"
	"slices"

	"github.com/gin-gonic/gin"

	"outcry/api"
	"outcry/api/wire"
	"outcry/commands"
	"outcry/internal/auth"
	"outcry/internal/view"
)

type batchReply struct {
	Results []api.Either[view.Decision, wire.Undecided] `json:"results" doc:"One for each bid, in order."`
}

// placeBatch admits before it reads, so that only a key can make the server hold a large body.
func placeBatch(s *api.Server, c *gin.Context) error {
	caller, err := s.Admit(c, auth.BidInBatches)
	if err != nil {
		return err
	}
	body := api.TakeBuffer()
	defer api.ReturnBuffer(body)
	if err := api.ReadBody(c, body, api.MaxJSONBody); err != nil {
		return err
	}
	ticket := s.Engine.Receive()
	defer ticket.Release()

	parsed, err := parseBatch(body.Bytes(), caller)
	if err != nil {
		return err
	}
	decisions := s.Engine.PlaceBids(ticket, parsed.bids...)
	if len(decisions) > 0 {
		if !slices.ContainsFunc(decisions, wasTakenUp) {
			return decisions[0].Err // The whole request is to be sent again, and a status says that best.
		}
		if !slices.ContainsFunc(decisions, func(d commands.Decision) bool { return !d.Replayed }) {
			c.Header(api.ReplayedHeader, "true")
		}
	}
	body.Reset()
	if err := encodeResults(body, parsed.faults, decisions); err != nil {
		return err
	}
	api.WriteEncoded(c, http.StatusOK, body.Bytes())
	return nil
}

func wasTakenUp(d commands.Decision) bool {
	return !errors.Is(d.Err, commands.ErrBusy) && !errors.Is(d.Err, commands.ErrUnavailable)
}

// encodeResults writes a batchReply, with the decisions of the well-formed items back among the others.
func encodeResults(into *bytes.Buffer, faults []error, decisions []commands.Decision) error {
	into.WriteString(`{"results":[`)
	for i, fault := range faults {
		if i > 0 {
			into.WriteByte(',')
		}
		result := commands.Decision{Err: fault}
		if fault == nil {
			result, decisions = decisions[0], decisions[1:]
		}
		if result.Err == nil {
			encodeDecision(into, result)
			continue
		}
		p := api.ProblemFor(result.Err)
		if err := api.EncodeProblem(into, wire.Undecided{Code: p.Code, Detail: p.Detail}); err != nil {
			return err
		}
	}
	into.WriteString(`]}`)
	return nil
}
