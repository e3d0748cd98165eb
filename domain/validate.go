package domain

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// Limits on what users write, in characters.
const (
	MaxIDLength          = 128
	MaxKeyLength         = 255
	MaxTitleLength       = 500
	MaxDescriptionLength = 50_000
	MaxLabelLength       = 200
	MaxReasonLength      = 2000
)

// lastInstant is the start of the year 2200. It keeps every deadline, however often
// extended, within what RFC 3339 and time.Duration can hold.
const lastInstant Instant = 7258118400e6

// ValidateID checks one of the host's opaque ids.
func ValidateID(field, id string) error {
	if id == "" {
		return invalid(field, "is required")
	}
	if strings.Contains(id, "@") {
		return invalid(field,
			"looks like an e-mail address: ids are kept for ever, so send an opaque id")
	}
	if len(id) > MaxIDLength || strings.ContainsFunc(id, outsideID) {
		return invalid(field, "must be 1 to %d of A-Z a-z 0-9 . _ : | -", MaxIDLength)
	}
	return nil
}

func outsideID(r rune) bool {
	alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !alphanumeric && !strings.ContainsRune("._:|-", r)
}

func optionalID(field, id string) error {
	if id == "" {
		return nil
	}
	return ValidateID(field, id)
}

// ValidateText checks free text of at most limit characters.
func ValidateText(field, text string, limit int) error {
	switch {
	case !utf8.ValidString(text):
		return invalid(field, "is not valid UTF-8")
	case strings.ContainsRune(text, 0):
		return invalid(field, "must not contain NUL")
	case utf8.RuneCountInString(text) > limit:
		return invalid(field, "is longer than %d characters", limit)
	}
	return nil
}

func requiredText(field, text string, limit int) error {
	if strings.TrimSpace(text) == "" {
		return invalid(field, "is required")
	}
	return ValidateText(field, text, limit)
}

func within[N ~int | ~int64](field string, n, lowest, highest N) error {
	if n < lowest || n > highest {
		return invalid(field, "must be from %d to %d", lowest, highest)
	}
	return nil
}

func plausible(field string, t Instant) error {
	if t < 0 || t >= lastInstant {
		return invalid(field, "must be between the years 1970 and 2200")
	}
	return nil
}

func future(field string, t, now Instant) error {
	if t <= now {
		return invalid(field, "must be in the future; the server's time is %s", now)
	}
	return plausible(field, t)
}

// Validate checks the texts of a cause.
func (c Cause) Validate() error {
	return cmp.Or(optionalActor(c.Actor), ValidateText("reason", c.Reason, MaxReasonLength))
}

func optionalActor(actor string) error {
	if strings.Contains(actor, "@") {
		return ValidateID("actor", actor)
	}
	return ValidateText("actor", actor, MaxLabelLength)
}
