package endpoint

import (
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"time"
)

var (
	statedWait = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i:try again|retry) (?:in|after) (?:((?:[\d.]+(?:ms|h|m|s))+)\b|([\d.]+) sec)`)
	})
	statedLimit = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`can only afford (\d+)|max_tokens: \d+ > (\d+)|at most (\d+) completion tokens`)
	})
)

// retryAfter returns the wait that the headers or the body ask for, if they do.
func (r Refusal) retryAfter() *time.Duration {
	if wait := inUnits(r.Header.Get("Retry-After-Ms"), time.Millisecond); wait != nil {
		return wait
	}
	if wait := inUnits(r.Header.Get("Retry-After"), time.Second); wait != nil {
		return wait
	}
	if date, err := http.ParseTime(r.Header.Get("Retry-After")); err == nil {
		return new(max(time.Until(date), 0))
	}
	if raw := r.field("metadata.raw").String(); raw != "" {
		return Refusal{Body: raw}.retryAfter()
	}
	if wait, err := time.ParseDuration(r.field("details.#.retryDelay|0").Str); err == nil {
		return new(max(wait, 0))
	}
	stated := statedWait().FindStringSubmatch(r.Body)
	if stated == nil {
		return nil
	}
	if wait, err := time.ParseDuration(stated[1]); err == nil {
		return &wait
	}
	return inUnits(stated[2], time.Second)
}

func inUnits(number string, unit time.Duration) *time.Duration {
	const year = 365 * 24 * time.Hour // keeps any number within a Duration
	if count, err := strconv.ParseFloat(number, 64); err == nil && count >= 0 {
		return new(time.Duration(min(count*float64(unit), float64(year))))
	}
	return nil
}

// OutputLimit returns the longest answer that the server says it would allow, in tokens, or 0.
func (r Refusal) OutputLimit() int {
	stated := statedLimit().FindStringSubmatch(r.message())
	if stated == nil {
		return 0
	}
	limit, _ := strconv.Atoi(stated[1] + stated[2] + stated[3]) // only one is set, and it is digits
	return limit
}
