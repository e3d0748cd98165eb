package api

import (
	"bytes"
	"errors"
	"net/http"
	"slices"

	"github.com/gin-gonic/gin"

	"outcry/commands"
	"outcry/internal/auth"
	"outcry/internal/view"
)

type batchReply struct {
	Results []either[view.Decision, undecided] `json:"results" doc:"One for each bid, in order."`
}

// undecided is the result of a bid that is not an event.
type undecided struct {
	Accepted bool   `json:"accepted" enum:"false"`
	Code     string `json:"code" doc:"That of the problem which this bid would have got alone."`
	Detail   string `json:"detail"`
}

// placeBids admits before it reads, so that only a key can make the server hold a large body.
func (s *Server) placeBids(c *gin.Context) error {
	caller, err := s.admit(c, auth.BidInBatches)
	if err != nil {
		return err
	}
	body := takeBuffer()
	defer returnBuffer(body)
	if err := readBody(c, body, maxJSONBody); err != nil {
		return err
	}
	ticket := s.Engine.Receive()
	defer ticket.Release()

	items, err := parseBatch(body.Bytes(), caller)
	if err != nil {
		return err
	}
	decisions := s.Engine.PlaceBids(ticket, wellFormed(items)...)
	if len(decisions) > 0 {
		if !slices.ContainsFunc(decisions, wasTakenUp) {
			return decisions[0].Err // The whole request is to be sent again, and a status says that best.
		}
		if !slices.ContainsFunc(decisions, func(d commands.Decision) bool { return !d.Replayed }) {
			c.Header(replayedHeader, "true")
		}
	}
	body.Reset()
	if err := encodeResults(body, items, decisions); err != nil {
		return err
	}
	writeEncoded(c, http.StatusOK, body.Bytes())
	return nil
}

func wasTakenUp(d commands.Decision) bool {
	return !errors.Is(d.Err, commands.ErrBusy) && !errors.Is(d.Err, commands.ErrUnavailable)
}

func wellFormed(items []parsedBid) []commands.Bid {
	bids := make([]commands.Bid, 0, len(items))
	for _, item := range items {
		if item.err == nil {
			bids = append(bids, commands.Bid{AuctionID: item.auction, Bid: item.bid})
		}
	}
	return bids
}

// encodeResults writes a batchReply, with the decisions of the well-formed items back among the others.
func encodeResults(into *bytes.Buffer, items []parsedBid, decisions []commands.Decision) error {
	into.WriteString(`{"results":[`)
	for i, item := range items {
		if i > 0 {
			into.WriteByte(',')
		}
		result := commands.Decision{Err: item.err}
		if item.err == nil {
			result, decisions = decisions[0], decisions[1:]
		}
		if result.Err == nil {
			encodeDecision(into, result)
			continue
		}
		p := problemFor(result.Err)
		if err := encodeProblem(into, undecided{Code: p.Code, Detail: p.Detail}); err != nil {
			return err
		}
	}
	into.WriteString(`]}`)
	return nil
}
