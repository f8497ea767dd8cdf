package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/pkg/sftp"

	"tend/internal/base/fault"
	"tend/internal/base/network"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
)

// TransferTime bounds the transfer of one file.
const TransferTime = 5 * time.Minute

// File is a path on another machine, which need not exist.
type File struct {
	*Connection
	// Name is its address, and Path where that leads, behind any links.
	Name, Path string
	// Info is nil if nothing is there.
	Info fs.FileInfo
	sftp *sftp.Client
}

// Request is a wish for a file.
type Request struct {
	// Addresses are readings of one address, without "ssh://". The first that exists is taken, else the last.
	Addresses []string
	// Verb says what for, if a person is asked.
	Verb string
	// Private, if set, tells the paths that are refused.
	Private func(path string) bool
}

// Open connects and finds a file. A path is absolute, or starts with /~/ in the home folder.
func (m *Machines) Open(ctx context.Context, guard network.Guard, request Request) (file *File, err error) {
	host, typed, _ := strings.Cut(request.Addresses[len(request.Addresses)-1], "/")
	refuse := func(name string) error {
		if request.Private == nil || !request.Private(name) {
			return nil
		}
		return fault.New(fault.Private, "%s on %s is private, as it may hold secrets. Do not look for another way; ask the user for what you need from it.", name, host)
	}
	if err := refuse(path.Clean("/" + typed)); err != nil {
		return nil, err
	}
	c, err := m.Connect(ctx, guard, host, request.Verb+" /"+typed)
	if err != nil {
		return nil, err
	}
	err = c.within(ctx, loginTime, func() error {
		client, err := c.files()
		if err != nil {
			return fault.New(fault.Unavailable, "%s offers no SFTP (%v). Use ssh_exec there.", host, err)
		}
		for _, address := range request.Addresses {
			_, typed, _ := strings.Cut(address, "/")
			typed = path.Clean("/" + typed)
			file = &File{Connection: c, Name: Scheme + "://" + strings.TrimSuffix(host, ":") + typed, sftp: client}
			err = file.find(typed)
			if err == nil && file.Info != nil {
				break
			}
		}
		return file.explain(err)
	})
	if err != nil {
		return nil, err
	}
	return file, refuse(file.Path)
}

func (f *File) find(typed string) (err error) {
	if rest, ok := strings.CutPrefix(typed+"/", "/~/"); ok {
		typed = path.Clean("./" + rest)
	}
	f.Info, err = f.sftp.Stat(typed)
	if err == nil {
		f.Path, err = f.sftp.RealPath(typed)
		return err
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f.Info = nil
	for folder, rest := typed, ""; folder != path.Dir(folder); {
		folder, rest = path.Dir(folder), path.Join(path.Base(folder), rest)
		f.Path, err = f.sftp.RealPath(folder)
		if err == nil {
			f.Path = path.Join(f.Path, rest)
			break
		}
	}
	return err
}

func (f *File) explain(err error) error {
	switch _, worded := errors.AsType[*fault.Error](err); {
	case err == nil || worded:
		return err
	case errors.Is(err, fs.ErrPermission):
		return fault.New(fault.Failed, "%s: permission denied to %s. Check the owner and the permissions there.", f.Name, f.Login)
	}
	return fmt.Errorf("%s: %w", f.Name, err)
}

// AsPath returns the file as revisions and messages know it.
func (f *File) AsPath() workspace.Path {
	return workspace.Path{Abs: f.Name, Name: f.Name, Info: f.Info}
}

// Entries returns a folder's names in order, with / after folders. A file lists as itself.
func (f *File) Entries(ctx context.Context) (names []string, err error) {
	if f.Info == nil {
		return nil, workspace.Missing(f.AsPath())
	} else if !f.Info.IsDir() {
		return []string{f.Name}, nil
	}
	var entries []fs.FileInfo
	err = f.within(ctx, TransferTime, func() (err error) {
		entries, err = f.sftp.ReadDir(f.Path)
		return f.explain(err)
	})
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	for _, entry := range entries {
		names = append(names, entry.Name())
		if entry.IsDir() {
			names[len(names)-1] += "/"
		}
	}
	return names, err
}

// Bytes returns the content of a file that is small enough to have a revision. It is never nil without an error.
func (f *File) Bytes(ctx context.Context) ([]byte, error) {
	if err := f.checkEditable(); err != nil {
		return nil, err
	}
	// With room for all of it, the client asks for the pieces at once.
	content := bytes.NewBuffer(make([]byte, 0, f.Info.Size()+bytes.MinRead))
	err := f.within(ctx, TransferTime, func() error {
		opened, err := f.sftp.Open(f.Path)
		if err != nil {
			return f.explain(err)
		}
		defer opened.Close()
		_, err = content.ReadFrom(io.LimitReader(opened, change.MaxEditable+1))
		return f.explain(err)
	})
	if content.Len() > change.MaxEditable {
		return nil, f.tooLarge()
	}
	return content.Bytes(), err
}

func (f *File) checkEditable() error {
	if err := f.AsPath().MustBeFile(); err != nil {
		return err
	}
	if f.Info.Size() > change.MaxEditable {
		return f.tooLarge()
	}
	return nil
}

func (f *File) tooLarge() error {
	return fault.New(fault.TooLarge, "%s has more than %s, and such files cannot be edited. Use ssh_exec for it.", f.Name, text.Size(change.MaxEditable))
}

// Reader returns the content and its size. A large file is fetched in the
// pieces that are asked for, and its reader must be closed.
func (f *File) Reader(ctx context.Context) (io.ReaderAt, int64, error) {
	if f.Info == nil || !f.Info.Mode().IsRegular() || f.Info.Size() <= change.MaxEditable {
		content, err := f.Bytes(ctx)
		return bytes.NewReader(content), int64(len(content)), err
	}
	reader := &pieces{ctx: ctx, file: f}
	return reader, f.Info.Size(), f.within(ctx, loginTime, func() (err error) {
		reader.opened, err = f.sftp.Open(f.Path)
		return f.explain(err)
	})
}

type pieces struct {
	ctx    context.Context
	file   *File
	opened *sftp.File
}

func (p *pieces) ReadAt(into []byte, offset int64) (n int, err error) {
	err = p.file.within(p.ctx, TransferTime, func() (err error) {
		n, err = p.opened.ReadAt(into, offset)
		return err
	})
	return n, err
}

func (p *pieces) Close() error { return p.file.within(p.ctx, loginTime, p.opened.Close) }
