package eventlog

import (
	"encoding/binary"
	"strings"

	"github.com/google/uuid"

	"outcry/domain"
)

// A packed bid is a byte of flags, then varints and length-prefixed texts in a fixed
// order. Times are differences from the event's own.
const (
	flagLeading = 1 << iota
	flagBuyNow
	flagHasReserve
	flagReserveMet
	flagUnapproved
	flagUUIDKey // the idempotency key is a UUID in its usual spelling, and takes 16 bytes
	flagRare    // the fields that only a sale's bids have follow
	flagFormat  // the name of a format other than the timed one comes last
)

func flag(bit byte, on bool) byte {
	if on {
		return bit
	}
	return 0
}

func appendAttempt(b []byte, a *domain.Attempt, at domain.Instant) []byte {
	rare := a.EnteredBy != "" || a.Account.Limit != 0 || a.Account.Committed != 0
	flags := len(b)
	b = append(b, flag(flagLeading, a.Leading)|flag(flagBuyNow, a.BuyNow)|
		flag(flagHasReserve, a.Reserve != domain.ReserveNone)|flag(flagReserveMet, a.Reserve == domain.ReserveMet)|
		flag(flagUnapproved, a.Account.Unapproved)|flag(flagRare, rare)|flag(flagFormat, a.Format != domain.Timed))
	b, keyIsUUID := appendKey(appendText(b, a.BidderID), a.IdempotencyKey)
	b[flags] |= flag(flagUUIDKey, keyIsUUID)
	b = appendNumber(appendNumber(b, a.Amount), a.MaxAmount)
	b = appendNumber(appendNumber(b, a.Price), a.MinNextBid-a.Price)
	b = appendNumber(appendNumber(appendNumber(b, at-a.ReceivedAt), at-a.DecidedAt), a.EndsAt-at)
	if rare {
		b = appendNumber(appendNumber(appendText(b, a.EnteredBy), a.Account.Limit), a.Account.Committed)
	}
	if a.Format != domain.Timed {
		b = appendText(b, a.Format)
	}
	return b
}

func (u *unpacker) attempt(a *domain.Attempt, at domain.Instant) {
	flags := u.byte()
	a.Leading, a.BuyNow, a.Account.Unapproved = flags&flagLeading != 0, flags&flagBuyNow != 0, flags&flagUnapproved != 0
	if flags&flagReserveMet != 0 {
		a.Reserve = domain.ReserveMet
	} else if flags&flagHasReserve != 0 {
		a.Reserve = domain.ReserveUnmet
	}
	if a.BidderID = u.text(); flags&flagUUIDKey != 0 {
		var key uuid.UUID
		copy(key[:], u.take(int64(len(key))))
		a.IdempotencyKey = key.String()
	} else {
		a.IdempotencyKey = u.text()
	}
	a.Amount, a.MaxAmount = domain.Money(u.number()), domain.Money(u.number())
	a.Price = domain.Money(u.number())
	a.MinNextBid = a.Price + domain.Money(u.number())
	a.ReceivedAt, a.DecidedAt = at-domain.Instant(u.number()), at-domain.Instant(u.number())
	a.EndsAt = at + domain.Instant(u.number())
	if flags&flagRare != 0 {
		a.EnteredBy, a.Account.Limit, a.Account.Committed = u.text(), domain.Money(u.number()), domain.Money(u.number())
	}
	if flags&flagFormat != 0 && a.Format.UnmarshalText(u.take(u.number())) != nil {
		u.broken = true
	}
}

// endTaxExempt is the byte that ends the bid of one who pays no tax. The flags have no bit left for it.
const endTaxExempt = 1

func appendEnd(b []byte, a *domain.Attempt) []byte {
	if a.Account.TaxExempt {
		return append(b, endTaxExempt)
	}
	return b
}

func (u *unpacker) end(a *domain.Attempt) {
	if len(u.rest) == 1 && u.rest[0] == endTaxExempt {
		a.Account.TaxExempt, u.rest = true, nil
	}
}

// appendKey packs an idempotency key that is a UUID, in the spelling that String gives back.
func appendKey(b []byte, key string) (_ []byte, isUUID bool) {
	const usualLength = 36
	if len(key) == usualLength && strings.ToLower(key) == key {
		if id, err := uuid.Parse(key); err == nil {
			return append(b, id[:]...), true
		}
	}
	return appendText(b, key), false
}

func appendNumber[N ~int | ~int64](b []byte, n N) []byte { return binary.AppendVarint(b, int64(n)) }

func appendText[T ~string](b []byte, text T) []byte {
	return append(appendNumber(b, len(text)), text...)
}

// An unpacker reads zeros once it is broken, so its caller checks only at the end.
type unpacker struct {
	rest   []byte
	broken bool
}

func (u *unpacker) take(n int64) []byte {
	if n < 0 || n > int64(len(u.rest)) {
		u.rest, u.broken = nil, true
		return []byte{0}
	}
	taken := u.rest[:n]
	u.rest = u.rest[n:]
	return taken
}

func (u *unpacker) byte() byte { return u.take(1)[0] }

func (u *unpacker) text() string { return string(u.take(u.number())) }

func (u *unpacker) number() int64 {
	n, length := binary.Varint(u.rest)
	if length <= 0 {
		length = -1
	}
	u.take(int64(length))
	return n
}
