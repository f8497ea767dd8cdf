// Package retry sends a request again after a failure that tends to pass.
//
// It knows no wire format. A provider makes one attempt and marks such a
// failure as Transient; every other error ends the request at once.
package retry

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"tend/internal/base/fault"
	"tend/internal/model"
)

// Transient is a failure that may not happen a second time.
type Transient struct {
	// Reason is a sentence without its full stop.
	Reason string
	// After is the wait that the server asked for, if it did.
	After *time.Duration
}

func (t *Transient) Error() string { return t.Reason }

// Policy says how long to keep trying.
type Policy struct {
	Attempts int
	// FirstWait doubles after every attempt.
	FirstWait time.Duration
	// LongestWait is the most that a server may ask for.
	LongestWait time.Duration
}

// Default gives up after about a quarter of a minute, unless the server names its own waits.
func Default() Policy {
	return Policy{Attempts: 6, FirstWait: 500 * time.Millisecond, LongestWait: time.Minute}
}

// Wrap returns a provider that retries by the policy and announces each wait
// as a model.Retry.
func (p Policy) Wrap(provider model.Provider) model.Provider {
	return retrying{policy: p, provider: provider}
}

type retrying struct {
	policy   Policy
	provider model.Provider
}

func (r retrying) Stream(ctx context.Context, request model.Request, onDelta func(model.Delta)) (model.Response, error) {
	for attempt := 1; ; attempt++ {
		response, err := r.provider.Stream(ctx, request, onDelta)
		failure, transient := errors.AsType[*Transient](err)
		if !transient {
			return response, err
		}
		wait, err := r.policy.waitAfter(attempt, failure)
		if err != nil {
			return model.Response{}, err
		}
		onDelta(model.Delta{Retry: &model.Retry{Reason: failure.Reason, Wait: wait}})
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return model.Response{}, ctx.Err()
		}
	}
}

// waitAfter returns the wait before the next attempt, or why there is none.
func (p Policy) waitAfter(attempt int, failure *Transient) (time.Duration, error) {
	switch {
	case failure.After != nil && *failure.After > p.LongestWait:
		return 0, fault.New(fault.Unavailable, "%s. It asks for a wait of %s: try again then, or choose another model with --model.",
			failure.Reason, failure.After.Round(time.Second))
	case attempt >= p.Attempts:
		return 0, fault.New(fault.Unavailable, "%s. That was attempt %d: try again later, or choose another model with --model.",
			failure.Reason, attempt)
	case failure.After != nil:
		return *failure.After, nil
	default:
		wait := p.FirstWait << (attempt - 1)
		// Jitter keeps agents that failed together from coming back together.
		return wait - rand.N(wait/4+1), nil
	}
}
