package machine

// CacheShares divides one budget among a node's caches, in bytes.
type CacheShares struct {
	Engine, Live       int // auctions, for deciding and for reading
	Projector, Notices int // auctions, as those consumers last left them
	Keys               int // the filter of idempotency keys
	Commits            int // the latest, so that the consumers need not read them back
}

// mostCached holds some 50,000 busy auctions in each of the larger caches.
const mostCached = 464 << 20

// Caches returns the shares of a third of the Allowance. The rest is for connections, work in
// progress such as an import, and the collector's slack.
func Caches() CacheShares {
	part := int(min(Allowance()/3, mostCached)) / 29
	return CacheShares{
		Engine: 8 * part, Live: 8 * part, Projector: 4 * part, Notices: 4 * part, Keys: 2 * part, Commits: 3 * part,
	}
}
