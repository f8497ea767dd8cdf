package journal

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/s2"

	"tend/internal/base/fault"
	"tend/internal/base/volume"
	"tend/internal/files/change"
)

const (
	tempSuffix = ".tmp"
	// Blocks are no larger than the content needs, as each is allocated whole.
	minBlock, maxBlock = 4 << 10, 256 << 10
)

// blobBatch saves contents in the store, named by their digests, with one sync for all.
type blobBatch struct {
	j *Journal
	// temps maps a digest to the temporary file that holds its blob.
	temps map[string]string
	// mu lets add run on several goroutines.
	mu sync.Mutex
}

func (j *Journal) newBlobBatch() *blobBatch { return &blobBatch{j: j, temps: map[string]string{}} }

// add saves content of about the given size and returns its digest. known is
// that digest, where the caller is sure of it.
func (b *blobBatch) add(content io.Reader, size int64, known string) (string, error) {
	sum := sha256.New()
	if known == "" {
		content = io.TeeReader(content, sum)
	}
	temp := b.j.path(blobsDir, NewID()+NewID()+tempSuffix)
	err := b.j.writeNew(temp, privateFile, func(w io.Writer) error {
		packer := s2.NewWriter(w, s2.WriterConcurrency(1), s2.WriterBlockSize(int(min(max(size, minBlock), maxBlock))))
		_, err := io.CopyBuffer(struct{ io.Writer }{packer}, content, make([]byte, min(size+1, maxBlock)))
		return errors.Join(err, packer.Close())
	})
	if known == "" {
		known = hex.EncodeToString(sum.Sum(nil))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if err != nil || b.temps[known] != "" {
		_ = b.j.FS.Remove(temp)
		return known, err
	}
	b.temps[known] = temp
	return known, nil
}

// finish makes the blobs durable. One that is there already is replaced, which
// also mends a damaged one.
func (b *blobBatch) finish() error {
	if len(b.temps) == 0 {
		return nil
	}
	if err := b.j.FS.Sync(slices.Sorted(maps.Values(b.temps))...); err != nil {
		return err
	}
	for _, digest := range slices.Sorted(maps.Keys(b.temps)) {
		if err := b.j.FS.Replace(b.temps[digest], b.j.path(blobsDir, digest)); err != nil {
			return err
		}
		delete(b.temps, digest)
	}
	return b.j.FS.Sync(b.j.path(blobsDir))
}

// discard removes what finish did not publish. Pruning sweeps up what it misses.
func (b *blobBatch) discard() {
	for _, temp := range b.temps {
		_ = b.j.FS.Remove(temp)
	}
}

// open returns a state's content from wherever it is kept. If the digest is
// known, content that does not match it ends in an error.
func (j *Journal) open(state *change.State) (io.ReadCloser, error) {
	if state.Data != nil {
		return io.NopCloser(bytes.NewReader(state.Data)), nil
	}
	if state.Stream != nil {
		return state.Stream.Open()
	}
	path, packed := j.path(blobsDir, state.Hash), true
	if state.Held != "" {
		path, packed = j.path(heldDir, state.Held), false
	} else if state.Source != "" {
		path, packed = state.Source, false
	}
	file, err := volume.Open(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && state.Hash+state.Held != "":
		return nil, damaged(path, "missing")
	case err != nil:
		return nil, err
	case state.Hash == "" && !packed:
		return file, nil
	}
	content := &checkedReader{Reader: file, file: file, sum: sha256.New(), want: state.Hash}
	if packed {
		content.Reader = s2.NewReader(file, s2.ReaderAllocBlock(minBlock))
	}
	return content, nil
}

func damaged(path, how string) error {
	return fault.New(fault.Failed, "its saved content (%s) is %s. Restore that file from a backup, or make the change by hand.", path, how)
}

type checkedReader struct {
	io.Reader
	file *os.File
	sum  hash.Hash
	want string
}

func (r *checkedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.sum.Write(p[:n])
	if err != nil && (!errors.Is(err, io.EOF) || hex.EncodeToString(r.sum.Sum(nil)) != r.want) {
		return n, damaged(r.file.Name(), "damaged or changed")
	}
	return n, err
}

func (r *checkedReader) Close() error { return r.file.Close() }

func (j *Journal) read(state *change.State) ([]byte, error) {
	if state.Data != nil {
		return state.Data, nil
	}
	content, err := j.open(state)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(io.LimitReader(content, change.MaxEditable+1))
}

// Saved returns the content with this digest or tag, or nil if the store lacks it.
func (j *Journal) Saved(digestOrTag string) []byte {
	names, _ := readNames(j.path(blobsDir))
	for _, name := range names {
		if strings.HasPrefix(name, digestOrTag) && !strings.HasSuffix(name, tempSuffix) {
			if data, err := j.read(&change.State{Hash: name}); err == nil && len(data) <= change.MaxEditable {
				return data
			}
		}
	}
	return nil
}
