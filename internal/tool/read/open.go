package read

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/format"
	"tend/internal/format/formats"
	"tend/internal/tool"
)

const (
	// maxNesting is how many containers may lie one inside the other.
	maxNesting = 8
	// maxHeld is the size of the largest document that is read from inside a container.
	maxHeld = 64 << 20
)

// open returns the file that a typed path names, and the selector that follows the name.
func open(ctx context.Context, env *tool.Env, typed, encodingName string) (*source, string, error) {
	resource, err := locate(ctx, env, typed)
	if err != nil {
		return nil, "", err
	}
	var file *source
	if path := resource.File; path != nil {
		if path.Info == nil {
			env.Revisions.Forget(path.Abs)
		}
		file, err = openFile(ctx, *path, encodingName)
	} else {
		file = &source{ctx: ctx, name: resource.Name, key: resource.Name, reader: resource.Content, size: resource.Size, mediaType: resource.MediaType, notes: resource.Notes}
		file.closer, _ = resource.Content.(io.Closer)
		err = file.load(cmp.Or(encodingName, resource.Encoding))
	}
	if err == nil {
		file.private = resource.File == nil || env.Files.IsPrivate(resource.File.Abs)
	}
	return file, untagged(resource.Selector), err
}

func locate(ctx context.Context, env *tool.Env, typed string) (tool.Resource, error) {
	if scheme, address, ok := tool.CutScheme(typed); ok {
		if find := env.Schemes[strings.ToLower(scheme)]; find != nil {
			return find(ctx, env, address)
		}
		return tool.Resource{}, fault.New(fault.Unsupported, "read cannot open %s:// addresses. Name a file.", text.Clip(scheme, 40))
	}
	name, selected, found := env.Split(typed)
	if found {
		name = env.NameOnDisk(name)
	} else {
		name, _ = format.CutSelector("/" + typed) // what a missing file was probably called
		name, _ = revision.CutTag(name[1:])
	}
	path, err := env.Files.Resolve(name, workspace.Read)
	return tool.Resource{File: &path, Selector: selected}, err
}

// descend follows a selector into containers, and returns the innermost file with what is left of the selector.
func descend(env *tool.Env, file *source, selected, encodingName string) (*source, string, error) {
	for range maxNesting + 1 {
		own, _ := format.CutLines(selected)
		whole := file.whole(env)
		container, ok := formats.Of(whole).(format.Container)
		if !ok && own != "" && !strings.Contains(own, "=") {
			container = formats.ContainerOf(whole)
		}
		if container == nil {
			return file, selected, nil
		}
		entry, err := container.Open(file.ctx, whole, selected)
		if err != nil || entry == nil {
			return file, selected, err
		}
		file, err = file.enter(env, entry, encodingName)
		if err != nil {
			return nil, "", err
		}
		selected = entry.Rest
	}
	return nil, "", fault.New(fault.TooLarge, "%s lies inside more than %d archives, which is the limit. Unpack the outer ones first.", file.name, maxNesting)
}

func (s *source) enter(env *tool.Env, entry *format.Entry, encodingName string) (*source, error) {
	inner := &source{ctx: s.ctx, name: s.name, key: s.key + ":" + entry.Name, reader: entry.ReaderAt, size: entry.Size, notes: s.notes, private: s.private}
	if entry.Name != "" {
		inner.name += ":" + entry.Name
	} else {
		inner.packed = s
	}
	if err := env.CheckEntry(s.name, entry.Name); err != nil {
		return nil, err
	}
	if err := inner.load(encodingName); err != nil || !entry.Streamed || formats.Of(inner.whole(env)) == nil {
		return inner, err
	}
	if inner.size > maxHeld {
		return nil, fault.New(fault.TooLarge, "%s has %s, and the limit for a document or archive inside another is %s. Unpack it first.", inner.name, text.Size(inner.size), text.Size(maxHeld))
	}
	held := make([]byte, inner.size)
	_, err := io.ReadFull(inner.stored(0), held)
	inner.reader = bytes.NewReader(held)
	return inner, err
}

// untagged drops the #TAG that a header puts after an entry, a cell or a row.
func untagged(selected string) string {
	if strings.Contains(selected, "?q=") || strings.Contains(selected, "&q=") {
		return selected
	}
	parts := strings.Split(selected, ":")
	for i, part := range parts {
		parts[i], _ = revision.CutTag(part)
	}
	return strings.Join(parts, ":")
}

// whole is the file as a format takes it.
func (s *source) whole(env *tool.Env) format.File {
	return format.File{
		ReaderAt: s, Size: s.size, Name: s.name, Head: s.head, MediaType: s.mediaType, Path: s.path.Abs,
		Cache: env.Cache, Private: s.private, Programs: &env.Programs,
	}
}
