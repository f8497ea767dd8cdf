package ownfiles

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"

	"tend/internal/base/volume"
)

// Write gives one of tend's own files new content in one step, and makes its
// folder if that is missing. A reader or a crash finds the old content or the new.
//
// A user's files are the journal's to write: it keeps their owners, links and
// attributes, and orders the syncs of many files.
func Write(path string, content io.Reader) error {
	return writeSynced(path, temporaryFor(path), content)
}

// WriteUnsynced is Write without the wait for the disk, so a power cut may leave the file empty.
func WriteUnsynced(path string, content io.Reader) error {
	return writeThenRename(path, temporaryFor(path), content, (*os.File).Close)
}

// temporaryFor is random, as writers that hold no lock must not share a file.
func temporaryFor(path string) string {
	return filepath.Join(filepath.Dir(path), ".new-"+rand.Text())
}

func writeSynced(path, temporary string, content io.Reader) error {
	if err := writeThenRename(path, temporary, content, syncAndClose); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err == nil {
		_ = syncAndClose(folder) // not every system can sync a folder
	}
	return nil
}

func syncAndClose(file *os.File) error { return errors.Join(file.Sync(), file.Close()) }

func writeThenRename(path, temporary string, content io.Reader, finish func(*os.File) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	err = errors.Join(err, finish(file))
	if err == nil {
		err = volume.RetryBusy(func() error { return os.Rename(temporary, path) })
	}
	if err != nil {
		_ = os.Remove(temporary) // the first error is the one to tell
	}
	return err
}
