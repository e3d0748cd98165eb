package auth

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/binary"
	"time"
)

const expiryBytes = 8

// Seal encrypts an API key for a cookie. Every node can unseal it until its life ends, and it is of no use as a key.
func (s *Signer) Seal(key string, life time.Duration) string {
	plain := binary.BigEndian.AppendUint64(nil, uint64(time.Now().Add(life).Unix()))
	return base64.RawURLEncoding.EncodeToString(s.sealer().Seal(nil, nil, append(plain, key...), nil))
}

// Unseal returns the key, or "" if the text is not from Seal or has expired.
func (s *Signer) Unseal(sealed string) string {
	encrypted, err := base64.RawURLEncoding.DecodeString(sealed)
	if err != nil {
		return ""
	}
	plain, err := s.sealer().Open(nil, nil, encrypted, nil)
	if err != nil || time.Now().Unix() >= int64(binary.BigEndian.Uint64(plain)) {
		return ""
	}
	return string(plain[expiryBytes:])
}

func (s *Signer) sealer() cipher.AEAD {
	block, _ := aes.NewCipher(s.derive("seal")) // Neither fails for AES with a key of 32 bytes.
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}
