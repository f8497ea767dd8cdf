package tool

import (
	"cmp"
	"context"
	"io"
	"path"
	"path/filepath"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
)

// Scheme opens an address, given without its "name://" and with its selector.
// It may contact a host through the Env. format.CutSelector splits the address.
type Scheme func(ctx context.Context, env *Env, address string) (Resource, error)

// Resource is what an address stands for. read gives it the selectors, formats,
// revision and paging of a local file.
type Resource struct {
	// Name is the whole address without its selector. Results show it, the next
	// page is asked for by it, and the revision that was read is kept under it.
	Name string
	// Selector is what followed the name, without the first colon.
	Selector string
	// Content is closed after the read if it is an io.Closer.
	Content io.ReaderAt
	Size    int64
	// MediaType and Encoding are what the source declared, if anything.
	MediaType, Encoding string
	// Notes are shown under the text, as phrases with no full stop.
	Notes []string
	// File stands in for all of these but Selector where the address means a local file.
	File *workspace.Path
}

// FileScheme makes a scheme of addresses that stand for local files.
func FileScheme(find func(address string) (workspace.Path, error)) Scheme {
	return func(_ context.Context, _ *Env, address string) (Resource, error) {
		address, selected, _ := strings.Cut(address, ":")
		address, _ = revision.CutTag(address)
		file, err := find(address)
		return Resource{File: &file, Selector: selected}, err
	}
}

// CutScheme splits "name://address". A path that only holds "://" somewhere is no address.
func CutScheme(typed string) (scheme, address string, ok bool) {
	scheme, address, ok = strings.Cut(typed, "://")
	return scheme, address, ok && !strings.ContainsAny(scheme, "/:?")
}

// Split parts a typed path into the longest name that exists, perhaps with a
// #TAG, and the selector after it. A query keeps its "?". So a file may really
// be called "log:1-2". If no name exists, found is false.
func (e *Env) Split(typed string) (name, selected string, found bool) {
	for end := len(typed); end > 0; end = strings.LastIndexAny(typed[:end], ":?") {
		if rest := typed[end:]; strings.HasPrefix(rest, "?") && !strings.Contains(rest, "=") || rest == ":" {
			continue
		}
		if e.NameOnDisk(typed[:end]) != "" {
			return typed[:end], strings.TrimPrefix(typed[end:], ":"), true
		}
	}
	return typed, "", false
}

// NameOnDisk returns name, or name without a #TAG, if that is there, and else "".
func (e *Env) NameOnDisk(name string) string {
	untagged, _ := revision.CutTag(name)
	for _, candidate := range []string{name, untagged} {
		if file, err := e.Files.Locate(candidate, workspace.Itself); err == nil && file.Info != nil {
			return candidate
		}
	}
	return ""
}

// CheckEntry refuses an entry of a container that would be private once unpacked.
// One without a name is the content of a compressed file.
func (e *Env) CheckEntry(container, entry string) error {
	unpacked := cmp.Or(entry, strings.TrimSuffix(path.Base(container), path.Ext(container)))
	if e.Files.IsPrivate(filepath.Join(e.Files.Root, path.Clean("/"+unpacked))) {
		return fault.New(fault.Private, "%s in %s is private, so tools cannot read or change it. Ask the user for what you need from it.", unpacked, container)
	}
	return nil
}
