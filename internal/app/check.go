package app

import (
	"fmt"

	"tend/internal/base/fault"
)

// Check is one finding about the installation.
type Check struct {
	Name string `json:"name"`
	// State is "ok", "limited" where tend works without it, or "failed".
	State  string `json:"state"`
	Detail string `json:"detail"`
}

const failedCheck = "failed"

// passed is a check that found nothing wrong.
func passed(name, format string, args ...any) Check {
	return Check{name, "ok", fmt.Sprintf(format, args...)}
}

// limited is a check that found something optional to be missing.
func limited(name, format string, args ...any) Check {
	return Check{name, "limited", fmt.Sprintf(format, args...)}
}

// failed is a check that found something which tend cannot work without to be missing.
func failed(name string, err error) Check { return Check{name, failedCheck, fault.From(err).Message} }

// Failed reports whether tend cannot work as things are.
func (c Check) Failed() bool { return c.State == failedCheck }
