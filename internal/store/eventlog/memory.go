package eventlog

import "outcry/domain"

// recordBytes is the memory of a record with a bid, which is near that of most others.
const recordBytes = 400

// Bytes estimates the memory that the record holds.
func (r Record) Bytes() int {
	switch e := r.Event.(type) {
	case *domain.AuctionCreated:
		return 2*recordBytes + termsBytes(&e.Terms)
	case *domain.AuctionAmended:
		return 3*recordBytes + termsBytes(&e.Terms)
	case *domain.LotsChanged:
		return recordBytes + len(r.Stream)*(len(e.Added)+len(e.Amended))
	}
	return recordBytes
}

// Bytes estimates the memory that the commit's records hold.
func (c Commit) Bytes() (bytes int) {
	for i := range c.Records {
		bytes += c.Records[i].Bytes()
	}
	return bytes
}

const fixedBytes, entryBytes = 1200, 100

// Bytes estimates the memory that the stream holds, for caches to bound themselves by. Like Apply, it writes to s.
func (s *Stream) Bytes() int {
	if s.Auction != nil && s.Auction.Terms != s.weighed {
		s.weighed, s.termsBytes = s.Auction.Terms, termsBytes(s.Auction.TermsWithHidden())
	}
	return fixedBytes + entryBytes*s.entries() + s.termsBytes
}

// AuctionBytes is Bytes for an auction without its ledger.
func AuctionBytes(a *domain.Auction) int { return fixedBytes + termsBytes(a.TermsWithHidden()) }

func termsBytes(t *domain.Terms) int {
	size := len(t.Title) + len(t.Description) + len(t.Metadata)
	for _, image := range t.Images {
		size += entryBytes + len(image)
	}
	for _, columns := range [...]map[string]string{t.Lot.Details, t.Lot.Extra} {
		for name, text := range columns {
			size += entryBytes + len(name) + len(text)
		}
	}
	return size
}
