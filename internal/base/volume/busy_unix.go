//go:build unix

package volume

// RetryBusy runs a rename or removal once: an open file is in the way only on Windows.
func RetryBusy(operation func() error) error { return operation() }
