package auth

import (
	"encoding/hex"

	"github.com/google/uuid"
)

// Seat stands for a bidder in one auction where their id must not be seen. Every node gives the same answer, and nobody
// without the signing key can tell whose seat it is, or that two seats are one bidder's.
func (s *Signer) Seat(auction uuid.UUID, bidderID string) string {
	return hex.EncodeToString(s.derive("seat " + string(auction[:]) + bidderID)[:16])
}
