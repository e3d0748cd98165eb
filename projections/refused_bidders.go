package projections

// A bidder with a refused bid has a row in auction_bidders with the alias 0, so that they can be traced to an auction
// on which no bid of theirs was accepted. So has a buyer whom a correction names. Most events of a busy auction are
// refusals of the same bidders, so a cached auction remembers whose row it has sent. Forgetting is safe: a row that is
// sent again changes nothing.

const (
	mostRefusedRemembered = 100_000 // of one auction, which keeps it well within the cache
	refusedBidderBytes    = 64
)

func (c *changes) noteRefusal(a *auction, bidderID string) {
	if _, sent := a.refused[bidderID]; sent {
		return
	}
	if a.refused == nil {
		a.refused = map[string]struct{}{}
	}
	a.refused[bidderID] = struct{}{}
	c.refused = append(c.refused, newBidder{bidderID, a.ID, 0})
}

// trimRefused is for between batches, and returns the memory that is left in use. A rebuild never calls it, since its
// table has no index yet that could drop a repeated row.
func (a *auction) trimRefused() (bytes int) {
	if len(a.refused) > mostRefusedRemembered {
		a.refused = nil
	}
	return refusedBidderBytes * len(a.refused)
}

var insertRefused = biddersTable.into() + biddersTable.columns.Rows() + ` ON CONFLICT DO NOTHING`
