package search

import (
	"context"
	"errors"
	"time"

	"tend/internal/base/fault"
)

// programTimeout bounds a search that another program does.
const programTimeout = 60 * time.Second

func explainTimeout(err error, program string) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fault.New(fault.Timeout, "%s did not finish within %.0f seconds. Ask for less, such as a narrower path.", program, programTimeout.Seconds())
	}
	return err
}
