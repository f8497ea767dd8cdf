// Package fault holds the public failure codes. A fault is an ordinary Go
// error that also carries the code which scripts and models branch on.
package fault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
)

// Code is the stable, public name of a kind of failure.
type Code string

// Failures, which exit with status 1.
const (
	Invalid          Code = "invalid"
	NotFound         Code = "not_found"
	Exists           Code = "exists"
	NoMatch          Code = "no_match"
	Ambiguous        Code = "ambiguous"
	Stale            Code = "stale"
	RevisionRequired Code = "revision_required"
	Conflict         Code = "conflict"
	Unsupported      Code = "unsupported"
	TooLarge         Code = "too_large"
	Unavailable      Code = "unavailable"
	Timeout          Code = "timeout"
	Failed           Code = "failed"
)

// Refusals, which exit with status 3.
const (
	NotAllowed    Code = "not_allowed"
	NeedsApproval Code = "needs_approval"
	Denied        Code = "denied"
	OutsideRoot   Code = "outside_root"
	Protected     Code = "protected"
	Private       Code = "private"
)

// IsRefusal reports whether tend chose not to act, as opposed to failing to.
func (c Code) IsRefusal() bool {
	switch c {
	case NotAllowed, NeedsApproval, Denied, OutsideRoot, Protected, Private:
		return true
	default:
		return false
	}
}

// Error says what happened and what to do next.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// Flag is the command-line flag that would have let a refused call through.
	Flag string `json:"flag,omitempty"`
}

// New returns a fault with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

// Text is the form in which models and people see the fault.
func (e *Error) Text() string { return "error[" + string(e.Code) + "]: " + e.Message }

// From gives any error a code, keeping the context that wrapping added.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return &Error{Code: known.Code, Message: err.Error(), Flag: known.Flag}
	}
	switch {
	case errors.Is(err, context.Canceled):
		return New(Failed, "interrupted by the user")
	case errors.Is(err, context.DeadlineExceeded):
		return New(Timeout, "%v", err)
	case errors.Is(err, fs.ErrPermission):
		return New(Failed, "%v. Check the owner and the permissions.", err)
	default:
		return New(Failed, "%v", err)
	}
}

// Is reports whether err carries the code.
func Is(err error, code Code) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.Code == code
}
