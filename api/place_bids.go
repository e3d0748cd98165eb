package api

import (
	"errors"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"outcry/commands"
	"outcry/internal/auth"
	"outcry/internal/view"
)

type batchReply struct {
	Results []bidResult `json:"results" doc:"One for each bid, in order."`
}

// bidResult is a decision, or why there was none.
type bidResult struct{ decision commands.Decision }

type undecided struct {
	Accepted bool   `json:"accepted" enum:"false"`
	Code     string `json:"code" doc:"That of the problem which this bid would have got alone."`
	Detail   string `json:"detail"`
}

func (r *bidResult) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if err := r.decision.Err; err != nil {
		p := problemFor(err)
		return json.MarshalEncode(encoder, undecided{Code: p.Code, Detail: p.Detail})
	}
	return json.MarshalEncode(encoder, new(decisionView(r.decision)))
}

func (*bidResult) Schema(schemas huma.Registry) *huma.Schema {
	return either[view.Decision, undecided]{}.Schema(schemas)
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
	return writeJSON(c, http.StatusOK, batchReply{resultsOf(items, decisions)})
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

// resultsOf puts the decisions of the well-formed items back among the others.
func resultsOf(items []parsedBid, decisions []commands.Decision) []bidResult {
	results := make([]bidResult, len(items))
	for i, item := range items {
		if results[i].decision.Err = item.err; item.err == nil {
			results[i].decision, decisions = decisions[0], decisions[1:]
		}
	}
	return results
}
