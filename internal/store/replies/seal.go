package replies

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/s2"
)

// cipher protects a stored reply, which can hold a new key, a token or a webhook's secret.
func (r Request) cipher() (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, []byte(r.Secret+"\x00"+r.Key), nil, "outcry stored reply", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// A storedReply is a Reply as it is sealed.
type storedReply struct {
	Reply
	Compressed bool `json:",omitzero"`
}

// compressAbove is far above any reply that holds a secret. A body is copied five times on its
// way to the database, and that of a command on a whole sale can have tens of megabytes.
const compressAbove = 64 << 10

func (r Request) seal(reply Reply) ([]byte, error) {
	aead, err := r.cipher()
	if err != nil {
		return nil, err
	}
	stored := storedReply{reply, len(reply.Body) > compressAbove}
	if stored.Compressed {
		stored.Body = s2.Encode(nil, reply.Body)
	}
	plain, err := json.Marshal(stored)
	return aead.Seal(nil, nil, plain, r.Hash[:]), err
}

func (r Request) unseal(sealed []byte) (reply Reply, _ error) {
	aead, err := r.cipher()
	if err != nil {
		return reply, err
	}
	plain, err := aead.Open(nil, nil, sealed, r.Hash[:])
	if err != nil {
		return reply, fmt.Errorf("open a stored reply: %w", err)
	}
	var stored storedReply
	if err = json.Unmarshal(plain, &stored); err == nil && stored.Compressed {
		stored.Body, err = s2.Decode(nil, stored.Body)
	}
	return stored.Reply, err
}
