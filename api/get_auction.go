package api

import (
	"bytes"
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/view"
	"outcry/projections"
)

const sequenceWait = 2 * time.Second

type getAuctionInput struct {
	ByID
	MinSequence int64 `query:"min_sequence" minimum:"0" doc:"Wait up to 2 s for the event with this sequence, else answer 503."`
}

func (s *Server) getAuctionRoute() {
	direct[getAuctionInput, view.Auction](s, Route{
		ID: "get-auction", Method: http.MethodGet, Path: "/v1/auctions/{id}", Tag: "Auctions", Needs: auth.Public,
		Summary: "Read an auction",
	}, s.getAuction)
}

func (s *Server) getAuction(c *gin.Context) error {
	caller, err := s.admit(c, auth.Public)
	if err != nil {
		return err
	}
	id, err := auctionID(c)
	if err != nil {
		return err
	}
	var minSequence int64
	if c.Request.URL.RawQuery != "" && c.Query("min_sequence") != "" {
		if minSequence, err = strconv.ParseInt(c.Query("min_sequence"), 10, 64); err != nil || minSequence < 0 {
			return invalid("min_sequence", "must be a whole number, 0 or more")
		}
	}
	auction, err := s.visibleAuction(c.Request.Context(), caller, id, minSequence)
	if err != nil {
		return err
	}
	body := takeBuffer()
	defer returnBuffer(body)
	if err := encodeAuction(body, &auction, caller, s.Clock.Now()); err != nil {
		return err
	}
	writeEncoded(c, http.StatusOK, body.Bytes())
	return nil
}

// visibleAuction returns an auction that has reached a sequence, which may be 0, with the caller's entry in its ledger.
// Without a key, a draft does not exist.
func (s *Server) visibleAuction(ctx context.Context, caller auth.Caller, id uuid.UUID, minSequence int64) (auction projections.Snapshot, err error) {
	if minSequence == 0 {
		auction, err = s.Live.Get(ctx, id, caller.BidderID)
	} else {
		waiting, cancel := context.WithTimeout(ctx, sequenceWait)
		defer cancel()
		auction, err = s.Live.GetAtLeast(waiting, id, caller.BidderID, minSequence)
	}
	if err == nil && !auction.Public() && !caller.IsKey() {
		return projections.Snapshot{}, domain.ErrNoAuction
	}
	return auction, err
}

const serverTimeField = `"server_time":`

// encodeAuction writes what json.Marshal gives for the caller's view. All of it but the bidder's own part and the time,
// its last field, is encoded once for each sequence and audience.
func encodeAuction(into *bytes.Buffer, auction *projections.Snapshot, caller auth.Caller, now domain.Instant) error {
	audience := caller.Audience()
	shared := auction.Memo.Body(memoSlot(audience), func() []byte {
		whole, _ := json.Marshal(view.Of(&auction.Auction, audience, now))
		return whole[:max(0, bytes.LastIndex(whole, []byte(serverTimeField)))]
	})
	if len(shared) == 0 { // It could not be encoded, and this says why.
		return json.MarshalWrite(into, view.Of(&auction.Auction, audience, now))
	}
	into.Write(shared)
	if caller.Role == auth.Bidder {
		into.WriteString(`"you":`)
		if err := json.MarshalWrite(into, view.YouOf(&auction.Auction, caller.BidderID, auction.Bidder)); err != nil {
			return err
		}
		into.WriteByte(',')
	}
	end, err := now.AppendText(append(into.AvailableBuffer(), serverTimeField+`"`...))
	into.Write(append(end, `"}`...))
	return err
}

func memoSlot(audience view.Audience) (slot int) {
	if audience.IDs {
		slot |= 1
	}
	if audience.Reserve {
		slot |= 2
	}
	return slot
}

// auctionFor is the caller's view of an auction. entry is a token's entry in its ledger.
func (s *Server) auctionFor(caller auth.Caller, auction *domain.Auction, entry domain.Bidder) view.Auction {
	v := view.Of(auction, caller.Audience(), s.Clock.Now())
	if caller.Role == auth.Bidder {
		v.You = view.YouOf(auction, caller.BidderID, entry)
	}
	return v
}
