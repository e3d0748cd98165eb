package domain

// A Cause says who asked for a change, and why.
type Cause struct {
	Key        string  `json:"key,omitzero"` // the API key's name
	Actor      string  `json:"actor,omitzero"`
	Reason     string  `json:"reason,omitzero"`
	ReceivedAt Instant `json:"received_at,omitzero"` // set by Decide
}

func (c Cause) stamped(f Facts) Cause {
	c.ReceivedAt = f.ReceivedAt
	return c
}

func (c Cause) requireReason() error { return requiredText("reason", c.Reason, MaxReasonLength) }

func (c *Cause) cause() Cause { return *c }

// CauseOf returns who asked for an event, if it embeds a Cause. It is zero for a bid, and for
// what time or another event brought about.
func CauseOf(event Event) Cause {
	if caused, ok := event.(interface{ cause() Cause }); ok {
		return caused.cause()
	}
	return Cause{}
}
