package write

import (
	"bytes"
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/format"
	"tend/internal/format/archive"
	"tend/internal/format/formats"
	"tend/internal/format/xlsx"
	"tend/internal/tool"
)

// inside is a path that leads into a file: to an entry, a cell or a row.
type inside struct {
	path   workspace.Path
	format format.Format
	// selector follows the file's name, and named is the revision that the call gave.
	selector, named string
	// isCells is set if the selector names cells of a workbook.
	isCells bool
}

// inside returns nil for a path that names a whole file.
func (p *proposal) inside(typed, expected string) (*inside, error) {
	name, selected, found := p.env.Split(typed)
	selected, tag := revision.CutTag(selected)
	if !found {
		return nil, p.refuseMissingContainer(typed)
	}
	existing := p.env.NameOnDisk(name)
	if existing != name {
		_, fileTag := revision.CutTag(name)
		tag = cmp.Or(tag, fileTag)
	}
	if selected == "" && !slices.Contains([]string{".gz", ".bz2", ".xz", ".zst"}, strings.ToLower(filepath.Ext(existing))) {
		return nil, nil
	}
	path, err := p.env.Files.Resolve(existing, workspace.Read|workspace.Change)
	if err != nil || path.MustBeFile() != nil {
		return nil, err
	}
	f, err := formatOf(path, selected)
	if err != nil || f == nil {
		return nil, err
	}
	named, err := oneRevision(typed, tag, expected)
	return &inside{path: path, format: f, selector: selected, named: named, isCells: xlsx.Selects(path.Name, selected)}, err
}

// refusePart is for the tools that take only whole files.
func (p *proposal) refusePart(typed string) error {
	if !strings.Contains(typed, ":") {
		return nil
	}
	if at, _ := p.inside(typed, ""); at != nil && at.selector != "" {
		return fault.New(fault.Unsupported, "%s:%s lies inside a file, and this tool takes whole files. Use read, write, edit or file_delete for it.", at.path.Name, at.selector)
	}
	return nil
}

// refuseMissingContainer keeps a mistyped a.zip:f.txt from becoming a file of that name.
func (p *proposal) refuseMissingContainer(typed string) error {
	name, selected := format.CutSelector("/" + typed)
	if _, _, isAddress := tool.CutScheme(typed); isAddress {
		return nil
	}
	if own, _ := format.CutLines(selected); own == "" {
		return nil
	}
	_, err := p.env.Files.Existing(name[1:], workspace.Change)
	return err
}

// refuseWayInside keeps a.zip:x from becoming the name of a new file or folder.
func (p *proposal) refuseWayInside(abs string) error {
	for ; strings.Contains(abs[len(filepath.VolumeName(abs)):], ":") && p.env.NameOnDisk(abs) == ""; abs = change.Parent(abs) {
		for i := len(change.Parent(abs)); i < len(abs); i++ {
			if abs[i] == ':' && p.holdsParts(abs[:i]) {
				return fault.New(fault.Unsupported, "%s would lie inside %s, and nothing can be moved or made there this way. file_copy packs and unpacks archives, and write adds an entry of text; otherwise use a name without the colon.", p.name(abs), p.name(abs[:i]))
			}
		}
	}
	return nil
}

// holdsParts reports whether a file has parts that selectors name, or would have by its name.
func (p *proposal) holdsParts(abs string) bool {
	if kind := kindByName(abs); kind != nil && kind.hasParts {
		return true
	}
	path, err := p.env.Files.Existing(abs, workspace.Read)
	if err != nil || path.MustBeFile() != nil {
		return false
	}
	f, _ := formatOf(path, ":") // what cannot be read shows no parts
	return f != nil
}

func formatOf(path workspace.Path, selected string) (format.Format, error) {
	opened, err := path.Open()
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	file := format.File{ReaderAt: opened, Size: path.Info.Size(), Name: path.Name}
	file.Head, err = io.ReadAll(io.LimitReader(opened, text.SniffSize))
	if err != nil || selected == "" && !archive.IsOnlyCompressed(file) {
		return nil, err
	}
	if container := formats.ContainerOf(file); container != nil && !strings.Contains(selected, "=") {
		return container, nil
	}
	return formats.Of(file), nil
}

func fileOf(path workspace.Path, data []byte) format.File {
	return format.File{ReaderAt: bytes.NewReader(data), Size: int64(len(data)), Name: path.Name, Head: data[:min(len(data), text.SniffSize)]}
}
