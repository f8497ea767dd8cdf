package endpoint

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

var (
	statedWait = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:try again|retry|wait)(?: in| after| for)? (?:((?:[\d.]+(?:ms|h|m|s))+)\b|([\d.]+) ?(ms|milli|sec|min|hour))`)
	})
	statedLimit = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`can only afford (\d+)|max_tokens: \d+ > (\d+)|at most (\d+) completion tokens|` +
			`max_\w*tokens.? (?:is|should be) \[1, (\d+)]|max_\w*tokens.? must be less than or equal to \D?(\d+)`)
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
	if wait := r.waitInFields(); wait != nil {
		return wait
	}
	return waitInWords(r.Body)
}

func (r Refusal) waitInFields() *time.Duration {
	if wait, err := time.ParseDuration(r.field("details.#.retryDelay|0").Str); err == nil {
		return new(max(wait, 0))
	}
	for _, seconds := range []gjson.Result{gjson.Get(r.Body, "retry_after"), r.field("retry_after"), r.field("metadata.retry_after_seconds")} {
		if wait := inUnits(seconds.String(), time.Second); wait != nil {
			return wait
		}
	}
	if wait := time.Until(time.UnixMilli(r.field("metadata.headers.X-RateLimit-Reset").Int())); wait > 0 {
		return &wait
	}
	if raw := r.field("metadata.raw").String(); raw != "" {
		return Refusal{Body: raw}.waitInFields()
	}
	return nil
}

func waitInWords(words string) *time.Duration {
	stated := statedWait().FindStringSubmatch(strings.ToLower(words))
	if stated == nil {
		return nil
	}
	if wait, err := time.ParseDuration(stated[1]); err == nil {
		return &wait
	}
	units := map[string]time.Duration{"ms": time.Millisecond, "milli": time.Millisecond, "sec": time.Second, "min": time.Minute, "hour": time.Hour}
	return inUnits(stated[2], units[stated[3]])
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
	limit, _ := strconv.Atoi(strings.Join(stated[1:], "")) // only one is set, and it is digits
	return limit
}
