package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"

	"github.com/pkg/sftp"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/files/revision"
)

// Writable returns why the file could not be written, as far as that shows
// without opening it for writing, which would wake the programs that watch it.
func (f *File) Writable(ctx context.Context) error {
	return f.within(ctx, loginTime, func() error {
		if _, err := f.sftp.Lstat(f.Path); err == nil && f.Info == nil {
			return fault.New(fault.Exists, "%s is a link that leads nowhere. Name the file that it should lead to.", f.Name)
		}
		return nil
	})
}

// Store gives the file new content, if it still has the content before, or is still missing.
//
// The file is rewritten in place, because SFTP cannot see the hard links and
// attributes that a rename would lose. A whole copy lies beside it meanwhile.
func (f *File) Store(ctx context.Context, before, after []byte) error {
	if !f.answers(ctx) {
		return fault.New(fault.Unavailable, "the connection to %s was lost, and nothing was written. Try again.", f.Host)
	}
	if f.Info == nil {
		return f.within(ctx, TransferTime, func() error { return f.create(after) })
	}
	spare := path.Join(path.Dir(f.Path), ".tend-"+rand.Text()[:12])
	err := f.within(ctx, TransferTime, func() error { return f.upload(spare, after, 0o600) })
	if errors.Is(err, fs.ErrPermission) { // a file may be writable where its folder is not
		spare = ""
	} else if err != nil {
		return fault.New(fault.Unavailable, "%s is unchanged, as the upload failed (%v). Check the free space there.", f.Name, err)
	}
	var begun bool
	err = f.unchanged(ctx, before)
	if err == nil {
		// Once begun it is finished, also after an interrupt.
		err = f.within(context.WithoutCancel(ctx), TransferTime, func() error {
			opened, err := f.sftp.OpenFile(f.Path, os.O_WRONLY)
			if err != nil {
				return fault.New(fault.Unavailable, "%v", f.explain(err))
			}
			begun = true
			return f.fill(opened, after)
		})
	}
	switch {
	case err != nil && begun && spare != "":
		return fault.New(fault.Failed, "writing %s broke off (%v), so it may be half changed. All of its new content is in %s there.", f.Name, err, spare)
	case err != nil && begun:
		return fault.New(fault.Failed, "writing %s broke off (%v), so it may be half changed. Read it, and write it again.", f.Name, err)
	case spare != "":
		_ = f.within(context.WithoutCancel(ctx), pingTime, func() error { return f.sftp.Remove(spare) }) // a stray copy harms nothing
	}
	return err
}

func (f *File) unchanged(ctx context.Context, before []byte) error {
	now, err := f.Bytes(ctx)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return revision.Stale(f.Name, change.Digest(before), nil, nil)
	case err == nil && !bytes.Equal(now, before):
		return revision.Stale(f.Name, change.Digest(before), before, now)
	}
	return err
}

func (f *File) create(content []byte) error {
	if _, err := f.sftp.Lstat(f.Path); err == nil {
		return fault.New(fault.Stale, "%s was made by someone else meanwhile, so nothing was written. Read it first.", f.Name)
	}
	if err := f.sftp.MkdirAll(path.Dir(f.Path)); err != nil {
		return f.explain(err)
	}
	return f.explain(f.upload(f.Path, content, 0))
}

// upload makes a new file, whole or not at all. A mode of 0 leaves it to the server.
func (f *File) upload(name string, content []byte, mode fs.FileMode) error {
	opened, err := f.sftp.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	if mode != 0 {
		_ = opened.Chmod(mode) // some disks have no modes
	}
	if err = f.fill(opened, content); err != nil {
		_ = f.sftp.Remove(name) // the first error is the one to tell
	}
	return err
}

// fill writes all of a file and closes it.
func (f *File) fill(opened *sftp.File, content []byte) error {
	_, err := opened.Write(content)
	if err == nil {
		err = opened.Truncate(int64(len(content)))
	}
	if _, syncs := f.sftp.HasExtension("fsync@openssh.com"); syncs && err == nil {
		err = opened.Sync()
	}
	return cmp.Or(err, opened.Close())
}
