package volume

import (
	"errors"
	"time"

	"golang.org/x/sys/windows"
)

// RetryBusy repeats a rename or removal for up to two seconds while the file
// is busy, as virus scanners and indexers open each new file for a moment.
func RetryBusy(operation func() error) error {
	deadline := time.Now().Add(2 * time.Second)
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		err := operation()
		busy := errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
		if !busy || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}
