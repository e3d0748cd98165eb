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
