// Package thread runs work on a thread of its own. Linux applies a sandbox or a
// filter to one thread, and a program that the thread starts inherits it.
package thread

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// Disposable runs work on a thread that ends with it. The main thread never ends, so it is passed over.
func Disposable(work func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			defer runtime.UnlockOSThread()
			done <- Disposable(work)
		} else {
			done <- work()
		}
	}()
	return <-done
}
