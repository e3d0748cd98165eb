package auth

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"

	"github.com/google/uuid"
)

// Seat stands for a bidder in one auction where their id must not be seen. Every node gives the same answer, and nobody
// without the signing key can tell whose seat it is, or that two seats are one bidder's.
func (s *Signer) Seat(auction uuid.UUID, bidderID string) string {
	mac := hmac.New(sha256.New, s.key.Seed())
	mac.Write([]byte("seat " + string(auction[:]) + bidderID))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}
