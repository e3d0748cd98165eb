package auctions

import (
	"bytes"
	"net/http"
	"strconv"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"

	"outcry/api"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/view"
	"outcry/projections"
)

type getAuctionInput struct {
	api.ByID
	MinSequence int64 `query:"min_sequence" minimum:"0" doc:"Wait up to 2 s for the event with this sequence, else answer 503."`
}

func get(s *api.Server, c *gin.Context) error {
	caller, err := s.Admit(c, auth.Public)
	if err != nil {
		return err
	}
	id, err := api.AuctionID(c)
	if err != nil {
		return err
	}
	var minSequence int64
	if c.Request.URL.RawQuery != "" && c.Query("min_sequence") != "" {
		if minSequence, err = strconv.ParseInt(c.Query("min_sequence"), 10, 64); err != nil || minSequence < 0 {
			return api.Invalid("min_sequence", "must be a whole number, 0 or more")
		}
	}
	auction, err := s.VisibleAuction(c.Request.Context(), caller, id, minSequence)
	if err != nil {
		return err
	}
	body := api.TakeBuffer()
	defer api.ReturnBuffer(body)
	if err := encode(body, &auction, caller, s.Clock.Now()); err != nil {
		return err
	}
	api.WriteEncoded(c, http.StatusOK, body.Bytes())
	return nil
}

// timeless is an auction without its server_time, which this field hides.
type timeless struct {
	view.Auction
	ServerTime struct{} `json:"server_time,omitzero"`
}

// encode writes the caller's view of an auction. All of it but the bidder's own part and the time is encoded once for
// each sequence and audience.
func encode(into *bytes.Buffer, auction *projections.Snapshot, caller auth.Caller, now domain.Instant) error {
	audience := caller.Audience()
	shared := auction.Memo.Body(memoSlot(audience), func() []byte {
		whole, err := json.Marshal(timeless{Auction: view.Of(&auction.Auction, audience, now)})
		if err != nil {
			return nil
		}
		return whole
	})
	if shared == nil { // It could not be encoded, and this says why.
		return json.MarshalWrite(into, view.Of(&auction.Auction, audience, now))
	}
	into.Write(shared[:len(shared)-len("}")])
	if caller.Role == auth.Bidder {
		into.WriteString(`,"you":`)
		if err := json.MarshalWrite(into, view.YouOf(&auction.Auction, caller.BidderID, auction.Bidder)); err != nil {
			return err
		}
	}
	end, err := now.AppendText(append(into.AvailableBuffer(), `,"server_time":"`...))
	into.Write(append(end, `"}`...))
	return err
}

func memoSlot(audience view.Audience) (slot int) {
	for _, sees := range [...]bool{audience.IDs, audience.Reserve, audience.TakenDown} { // each needs those before it
		if sees {
			slot++
		}
	}
	return slot
}
