package eventlog

import (
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	"github.com/google/uuid"
)

// Partitions is how many parts the streams are divided into, for nodes to own.
const Partitions = 64

// A PartitionSet has one bit for each partition.
type PartitionSet uint64

// AllPartitions holds every partition.
const AllPartitions = ^PartitionSet(0)

// PartitionOf returns the partition of a stream, which its id's last byte gives.
func PartitionOf(stream uuid.UUID) int { return int(stream[15] % Partitions) }

// Has reports whether the set holds a partition.
func (s PartitionSet) Has(partition int) bool { return s&(1<<partition) != 0 }

// With returns the set with a partition added.
func (s PartitionSet) With(partition int) PartitionSet { return s | 1<<partition }

// Count returns how many partitions the set holds.
func (s PartitionSet) Count() int { return bits.OnesCount64(uint64(s)) }

// NewID returns an id for a new auction or sale. Ids rise with time, which keeps the
// busy part of each index small.
func NewID() uuid.UUID { return uuid.Must(uuid.NewV7()) }

// LotID returns id, moved into its sale's partition. A lot must have such an id, so
// that one owner orders the whole sale.
func LotID(sale, id uuid.UUID) uuid.UUID {
	id[15] = sale[15]
	return id
}

// BidderStream returns the id of the stream that holds a bidder's blocks.
func BidderStream(bidderID string) uuid.UUID {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("outcry:bidder:"+bidderID))
}

// A Key stands for an idempotency key in the unique index: four bytes of the auction's
// id, four of a checksum of auction and bidder, and eight of a hash of all three. Keys
// of one bidder on one auction are neighbours, so the same index finds their bids.
type Key [16]byte

const keyPrefixLength = 8

// KeyOf returns the Key of a bid.
func KeyOf(auction uuid.UUID, bidderID, idempotencyKey string) Key {
	var buffer [192]byte
	text := append(append(buffer[:0], auction[:]...), bidderID...)
	var key Key
	copy(key[:4], auction[:4])
	binary.BigEndian.PutUint32(key[4:], crc32.ChecksumIEEE(text))
	sum := sha256.Sum256(append(append(text, 0), idempotencyKey...))
	copy(key[keyPrefixLength:], sum[:])
	return key
}

// Random returns the bits of the key that are evenly spread.
func (k Key) Random() uint64 { return binary.BigEndian.Uint64(k[keyPrefixLength:]) }
