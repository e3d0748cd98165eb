package replies

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"fmt"

	"github.com/go-json-experiment/json"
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

func (r Request) seal(reply Reply) ([]byte, error) {
	aead, err := r.cipher()
	if err != nil {
		return nil, err
	}
	plain, err := json.Marshal(reply)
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
	err = json.Unmarshal(plain, &reply)
	return reply, err
}
