package archive

import (
	"context"
	"io"
	"io/fs"
	"slices"
	"strings"
	"unicode"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/format"
)

// changes are the edits of one rewrite, by the index of the member.
type changes struct {
	replaced map[int][]byte
	deleted  map[int]bool
	added    []format.Edit
	packed   []Addition
}

// Part implements [format.Editor]. The empty selector is the content of a file that is only compressed.
func (Format) Part(ctx context.Context, file format.File, selector string) (format.Part, error) {
	a, err := open(ctx, file)
	if err != nil {
		return format.Part{}, err
	}
	if a == nil {
		return packedPart(ctx, file, selector)
	}
	f, err := find(a, selector, true)
	switch {
	case err != nil:
		return format.Part{}, err
	case f == nil || f.mode.IsDir():
		return folderOrNew(file, a, clean(selector))
	case f.rest != "":
		return format.Part{}, fault.New(fault.Unsupported, "only a whole entry can be changed. Name %s:%s alone, or unpack it first.", file.Name, f.name)
	case !f.mode.IsRegular():
		return format.Part{Name: f.name, Revision: change.Digest([]byte(f.target))}, nil
	}
	if err := f.load(file, a); err != nil {
		return format.Part{}, err
	}
	if f.data == nil {
		return format.Part{}, tooLargeToEdit(file.Name+":"+f.name, f.size)
	}
	return format.Part{Name: f.name, Content: f.data, Revision: change.Digest(f.data)}, nil
}

func packedPart(ctx context.Context, file format.File, selector string) (format.Part, error) {
	if selector != "" {
		return format.Part{}, fault.New(fault.Invalid, "%s is one compressed file, and has no entries. Name it alone.", file.Name)
	}
	entry, err := unpack(ctx, file)
	if err != nil {
		return format.Part{}, err
	}
	if entry.Streamed {
		return format.Part{}, tooLargeToEdit(file.Name, entry.Size)
	}
	data, err := io.ReadAll(io.NewSectionReader(entry, 0, entry.Size))
	return format.Part{Content: data, Revision: change.Digest(data)}, err
}

func tooLargeToEdit(name string, size int64) error {
	return fault.New(fault.TooLarge, "%s unpacks to %s, and nothing over %s can be changed. Use a command for it.", name, text.Size(size), text.Size(change.MaxEditable))
}

// folderOrNew returns the part for a name that no file in the archive has.
func folderOrNew(file format.File, a archive, name string) (format.Part, error) {
	bare := strings.TrimSuffix(name, "/")
	folder, inTheWay := format.Part{Name: bare + "/"}, ""
	var listing strings.Builder
	err := a.walk(func(m member) bool {
		if strings.HasPrefix(m.name, folder.Name) {
			listing.WriteString(text.VisibleLine(m.name) + "\n")
			if m.name != folder.Name {
				folder.Members++
			}
		} else if !m.mode.IsDir() && strings.HasPrefix(name, m.name+"/") {
			inTheWay = m.name
		}
		return true
	})
	switch {
	case err != nil:
		return format.Part{}, err
	case listing.Len() > 0:
		folder.Content = []byte(listing.String())
		folder.Revision = change.Digest(folder.Content)
		return folder, nil
	case inTheWay != "":
		return format.Part{}, fault.New(fault.Exists, "%s:%s is not a folder, so nothing can be put in it. Choose another name.", file.Name, inTheWay)
	case !fs.ValidPath(name) || name == "." || len(name) > 4096 || strings.ContainsFunc(name, unicode.IsControl):
		return format.Part{}, fault.New(fault.Invalid, "%q cannot name an entry. Give a path such as dir/f.txt, with no .. and no control characters.", text.Clip(name, 200))
	}
	return format.Part{Name: name}, nil
}

// Rewrite implements [format.Editor].
func (Format) Rewrite(ctx context.Context, file format.File, edits []format.Edit) ([]byte, error) {
	a, err := open(ctx, file)
	if err != nil {
		return nil, err
	}
	if a == nil {
		return codecOf(file.Head).deflate(edits[0].Content, file)
	}
	var members []member
	if err := a.walk(func(m member) bool { members = append(members, m); return true }); err != nil {
		return nil, err
	}
	c := changes{replaced: map[int][]byte{}, deleted: map[int]bool{}}
	for _, edit := range edits {
		if err := c.add(file, members, edit); err != nil {
			return nil, err
		}
	}
	if err := c.keepLinks(file, members); err != nil {
		return nil, err
	}
	return a.rewrite(c)
}

func (c *changes) add(file format.File, members []member, edit format.Edit) error {
	for _, m := range slices.Backward(members) {
		inFolder := strings.HasSuffix(edit.Name, "/") && strings.HasPrefix(m.name, edit.Name)
		switch {
		case m.name != edit.Name && !inFolder:
		case edit.Delete:
			c.deleted[m.index] = true
		case m.name != edit.Name || !m.mode.IsRegular() || m.target != "":
			return fault.New(fault.Unsupported, "%s:%s is a folder, a link or a special file, so it cannot be given content. Delete it first, or name a file.", file.Name, edit.Name)
		default:
			c.replaced[m.index] = edit.Content
			return nil
		}
	}
	if !edit.Delete {
		c.added = append(c.added, edit)
	}
	return nil
}

// keepLinks refuses to change an entry whose content another entry shares.
func (c *changes) keepLinks(file format.File, members []member) error {
	changed := map[string]bool{}
	for _, m := range members {
		if _, replaced := c.replaced[m.index]; replaced || c.deleted[m.index] {
			changed[m.name] = true
		} else if m.mode.IsRegular() && m.target != "" && changed[m.target] {
			return fault.New(fault.Unsupported, "%s:%s is a hard link to %s, and would change with it. Delete the link first.", file.Name, m.name, m.target)
		}
	}
	return nil
}
