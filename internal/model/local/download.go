package local

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"tend/internal/base/fault"
	"tend/internal/model/retry"
)

// download saves a file of the repository. It gets its real name only when it
// is whole and verified, so whatever has that name can be trusted.
func (h *hub) download(ctx context.Context, file hubFile, target string, o Options) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	lock := flock.New(target+".lock", flock.SetPermissions(0o600))
	defer lock.Close()
	if free, err := lock.TryLock(); err == nil && !free {
		fmt.Fprintf(o.Progress, "Waiting for another tend to download %s.\n", file.Path)
	}
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	if _, err := os.Stat(target); err == nil {
		return nil
	}
	part, err := openPartial(target+".part", file.Size)
	if err != nil {
		return err
	}
	defer part.file.Close()
	part.bar = startBar(o, file.Path, part.size, file.Size)
	err = h.complete(ctx, file, part)
	part.bar.end()
	if err != nil {
		return err
	}
	return part.keep(file, target)
}

// complete resumes after a broken connection for as long as that gets further.
func (h *hub) complete(ctx context.Context, file hubFile, part *partial) error {
	const mostFutileAttempts = 3
	furthest := part.size
	for futile := 0; part.size < file.Size; {
		err := h.transfer(ctx, file, part)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil && !errors.As(err, new(*retry.Transient)) {
			return err
		}
		if part.size > furthest {
			furthest = part.size
			futile = 0
			continue
		}
		futile++
		if futile == mostFutileAttempts {
			return fault.New(fault.Unavailable, "the download of %s keeps breaking off, at %s of %s. Check the network connection and run again to resume.",
				file.Path, megabytes(part.size), megabytes(file.Size))
		}
	}
	return nil
}

// transfer appends what one request yields.
func (h *hub) transfer(ctx context.Context, file hubFile, part *partial) error {
	attempt, hangUp := context.WithCancel(ctx)
	defer hangUp()
	part.stall = time.AfterFunc(stallLimit, hangUp)
	defer part.stall.Stop()

	address := h.URL.JoinPath(h.repository, "resolve/main", file.Path).String()
	response, err := h.get(attempt, address, fmt.Sprintf("bytes=%d-", part.size))
	if errors.Is(err, context.Canceled) {
		return &retry.Transient{Reason: "the hub went silent"}
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusPartialContent { // a mirror that cannot resume
		if err := part.empty(); err != nil {
			return err
		}
	}
	_, err = io.Copy(part, io.LimitReader(response.Body, file.Size-part.size))
	switch {
	case errors.As(err, new(*fs.PathError)):
		return fault.New(fault.Failed, "%v. The model needs %s more: make room, or set TEND_HOME to another disk, and run again to resume.",
			err, megabytes(file.Size-part.size))
	case err != nil:
		return &retry.Transient{Reason: err.Error()}
	default:
		return nil
	}
}

// partial is a download in progress, with the digest of what it holds.
type partial struct {
	file   *os.File
	size   int64
	digest hash.Hash
	bar    *bar
	stall  *time.Timer
}

func openPartial(path string, fullSize int64) (*partial, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	part := &partial{file: file, digest: sha256.New()}
	part.size, err = io.Copy(part.digest, file)
	if err == nil && part.size > fullSize {
		err = part.empty()
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return part, nil
}

func (p *partial) Write(data []byte) (int, error) {
	n, err := p.file.WriteAt(data, p.size)
	p.digest.Write(data[:n])
	p.size += int64(n)
	p.bar.show(p.size)
	p.stall.Reset(stallLimit)
	return n, err
}

func (p *partial) empty() error {
	p.size = 0
	p.digest.Reset()
	return p.file.Truncate(0)
}

func (p *partial) keep(file hubFile, target string) error {
	if err := errors.Join(p.file.Sync(), p.file.Close()); err != nil {
		return err
	}
	if file.LFS.SHA256 != "" && file.LFS.SHA256 != hex.EncodeToString(p.digest.Sum(nil)) {
		return errors.Join(
			fault.New(fault.Failed, "%s does not have the SHA-256 that the hub lists, so it was thrown away. Run again to download it afresh.", file.Path),
			os.Remove(p.file.Name()))
	}
	return os.Rename(p.file.Name(), target)
}
