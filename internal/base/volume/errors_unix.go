//go:build unix

package volume

import (
	"errors"
	"syscall"
)

// RetryBusy runs a rename or removal once: an open file is in the way only on Windows.
func RetryBusy(operation func() error) error { return operation() }

// IsFull reports whether an error says that the drive, or the user's share of it, has no room.
func IsFull(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

// IsImpossibleName reports whether an error says that nothing can have the name.
func IsImpossibleName(err error) bool { return errors.Is(err, syscall.ENAMETOOLONG) }
