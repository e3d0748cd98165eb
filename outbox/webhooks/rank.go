package webhooks

// A rank is a delivery's precedence at its endpoint: the lowest goes first. It follows from how
// many notices came from the same cause, so a large close or void waits for the small ones.
type rank int16

const (
	rankFew rank = iota
	// rankReplaceable is for the few that a newer notice may replace: the outbid notices that a busy site always has.
	rankReplaceable
	rankMany
	rankCrowd
)

func (n Notice) rank() rank {
	const few, many = 16, 256
	switch {
	case n.Crowd > many:
		return rankCrowd
	case n.Crowd > few:
		return rankMany
	case n.DeliveryID != n.ID:
		return rankReplaceable
	}
	return rankFew
}

// A tier is the ranks that one of an endpoint's two senders serves.
type tier struct {
	first, last rank
	calls       int // at once; the bulk leaves some for the prompt
}

var (
	prompt = tier{rankFew, rankReplaceable, callsPerEndpoint}
	bulk   = tier{rankMany, rankCrowd, callsPerEndpoint - 4}
)
