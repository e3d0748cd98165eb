package api

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

var unescapeKey = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

// bareKey returns the key in an Idempotency-Key header. The IETF's draft writes it in quotes, and most clients do not.
func bareKey(header string) string {
	if len(header) < len(`"k"`) || header[0] != '"' || header[len(header)-1] != '"' {
		return header
	}
	return unescapeKey.Replace(header[1 : len(header)-1])
}

// keyAsStored returns the key under which to place a bid. Format 1 stored a key with its quotes, and a retry of such a
// bid must still find it. Only a quoted key on an auction of that time is looked up.
func (s *Server) keyAsStored(ctx context.Context, auction uuid.UUID, bid domain.Bid, header string) (string, error) {
	if header == bid.IdempotencyKey {
		return header, nil
	}
	last := s.lastOfFormat1.Load()
	if last == nil {
		last = new(uuid.UUID)
		if err := s.Pool.QueryRow(ctx, `SELECT last_id FROM format_1`).Scan(last); err != nil {
			return "", fmt.Errorf("read the last id of format 1: %w", err)
		}
		s.lastOfFormat1.Store(last)
	}
	if bytes.Compare(auction[:], last[:]) > 0 {
		return bid.IdempotencyKey, nil
	}
	stored, err := s.Log.FindKeys(ctx, []eventlog.Key{eventlog.KeyOf(auction, bid.BidderID, header)})
	if len(stored) > 0 {
		return header, err
	}
	return bid.IdempotencyKey, err
}
