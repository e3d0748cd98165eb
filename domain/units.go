package domain

import (
	"encoding/hex"
	"fmt"
	"time"
)

// Money is a count of a currency's minor unit.
type Money int64

// MaxMoney is the largest amount. JavaScript holds it exactly.
const MaxMoney Money = 1e15

// Millis is a duration in milliseconds.
type Millis int64

// Duration converts m.
func (m Millis) Duration() time.Duration { return time.Duration(m) * time.Millisecond }

// An Instant counts microseconds since 1970 UTC. Zero means none.
type Instant int64

// InstantOf converts t, dropping its nanoseconds.
func InstantOf(t time.Time) Instant { return Instant(t.UnixMicro()) }

// Time converts t, in UTC.
func (t Instant) Time() time.Time { return time.UnixMicro(int64(t)).UTC() }

// Add returns the instant d after t.
func (t Instant) Add(d time.Duration) Instant { return t + Instant(d.Microseconds()) }

// Sub returns the time from u to t.
func (t Instant) Sub(u Instant) time.Duration { return time.Duration(t-u) * time.Microsecond }

func (t Instant) after(m Millis) Instant { return t + Instant(m)*1000 }

func (t Instant) String() string { return t.Time().Format(time.RFC3339Nano) }

// AppendText writes t in RFC 3339.
func (t Instant) AppendText(b []byte) ([]byte, error) { return t.Time().AppendText(b) }

// MarshalText writes t in RFC 3339.
func (t Instant) MarshalText() ([]byte, error) { return t.AppendText(nil) }

// UnmarshalText reads RFC 3339.
func (t *Instant) UnmarshalText(text []byte) error {
	var parsed time.Time
	if err := parsed.UnmarshalText(text); err != nil {
		return fmt.Errorf("%q is not an RFC 3339 time such as 2030-01-31T18:00:00Z", text)
	}
	*t = InstantOf(parsed)
	return nil
}

// A Digest is a link of a stream's hash chain, or the secret mixed into the links.
type Digest [32]byte

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// AppendText writes d in hexadecimal.
func (d Digest) AppendText(b []byte) ([]byte, error) { return hex.AppendEncode(b, d[:]), nil }

// MarshalText writes d in hexadecimal.
func (d Digest) MarshalText() ([]byte, error) { return d.AppendText(nil) }

// UnmarshalText reads 64 hexadecimal digits.
func (d *Digest) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(d)) {
		return fmt.Errorf("a hash has 64 hexadecimal digits, not %d", len(text))
	}
	_, err := hex.Decode(d[:], text)
	return err
}
