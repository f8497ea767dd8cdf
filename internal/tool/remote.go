package tool

import (
	"bytes"
	"context"
	"encoding/json"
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

// Remotely hands the calls whose path is on another machine to around. It gets
// the tool's own planning, to run on an Env that has the file.
func (t *Tool) Remotely(around func(ctx context.Context, env *Env, address string, plan func(*Env) (Proposal, error)) (Proposal, error)) *Tool {
	local := t.plan
	t.plan = func(ctx context.Context, env *Env, arguments json.RawMessage) (Proposal, error) {
		plan := func(env *Env) (Proposal, error) { return local(ctx, env, arguments) }
		var in struct{ Path string }
		if bytes.Contains(arguments, []byte(":/")) || bytes.Contains(arguments, []byte(`:\/`)) { // most large calls are not parsed twice
			_ = json.Unmarshal(arguments, &in) // the tool itself reports what does not fit
		}
		if address, ok := RemoteAddress(in.Path); ok {
			return around(ctx, env, address, plan)
		}
		return plan(env)
	}
	return t
}

// Elsewhere is the file on another machine that a change is planned for.
type Elsewhere struct {
	*remote.File
	// Tag is the revision that its address named, and Data is nil for a new file.
	Tag  string
	Data []byte
}
