package tool

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/client/remote"
	"tend/internal/files/revision"
	"tend/internal/format"
)

// RemoteAddress returns what follows "ssh://", if a path starts so.
func RemoteAddress(typed string) (address string, ok bool) {
	scheme, address, ok := CutScheme(typed)
	return address, ok && strings.EqualFold(scheme, remote.Scheme)
}

// OpenRemote finds the file of an address on another machine, and parts off the
// #TAG and the selector. A file that has the whole name wins.
func (e *Env) OpenRemote(ctx context.Context, address, verb string) (file *remote.File, tag, selected string, err error) {
	name, selected := format.CutSelector(address)
	name, tag = revision.CutTag(name)
	file, err = e.Machines.Open(ctx, e.Net, remote.Request{
		Addresses: slices.Compact([]string{address, name}), Verb: verb,
		Private: func(path string) bool { return e.Files.IsPrivate(filepath.FromSlash(path)) },
	})
	if err == nil && strings.HasSuffix(file.Name, address[len(name):]) {
		tag, selected = "", ""
	}
	return file, tag, selected, err
}
