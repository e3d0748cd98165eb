package auth

import (
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

// limitedCallers bounds a Limiter's memory. The caller that it forgets is the one quiet for longest.
const limitedCallers = 100_000

// Rate is a sustained number of requests a second, and how many may come at once.
type Rate struct {
	PerSecond float64
	Burst     int
}

// RateLimitError is the error for a caller who is over their rate.
type RateLimitError struct{ Rate Rate }

func (e *RateLimitError) Error() string {
	return fmt.Sprintf("too many requests: the limit is %g a second, in bursts of up to %d",
		e.Rate.PerSecond, e.Rate.Burst)
}

// RetryAfter is when there will be room for another request.
func (e *RateLimitError) RetryAfter() time.Duration {
	return time.Duration(float64(time.Second) / e.Rate.PerSecond)
}

// Limiter keeps a token bucket for each caller, on this node.
type Limiter[Who comparable] struct {
	rate    Rate
	buckets *lru.Cache[Who, *rate.Limiter]
}

// NewLimiter holds each caller to the rate.
func NewLimiter[Who comparable](each Rate) *Limiter[Who] {
	buckets, _ := lru.New[Who, *rate.Limiter](limitedCallers) // Only a size below one fails.
	return &Limiter[Who]{rate: each, buckets: buckets}
}

// Take counts one request, or returns *RateLimitError.
func (l *Limiter[Who]) Take(who Who) error {
	bucket, ok := l.buckets.Get(who)
	if !ok {
		bucket = rate.NewLimiter(rate.Limit(l.rate.PerSecond), l.rate.Burst)
		if first, raced, _ := l.buckets.PeekOrAdd(who, bucket); raced {
			bucket = first
		}
	}
	if !bucket.Allow() {
		return &RateLimitError{Rate: l.rate}
	}
	return nil
}
