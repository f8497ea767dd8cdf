// Package scripts reads the scripts that a project defines in package.json, a
// Makefile or a justfile.
//
// It only reads: asking make for its targets would run whatever the Makefile
// says. So what a file computes, such as a target named by a variable, is not seen.
package scripts

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/workspace"
	"tend/internal/process/shell"
)

const (
	maxFileSize = 4 << 20
	maxIncluded = 64
)

// Source is a kind of file.
type Source string

// The sources.
const (
	Package Source = "package"
	Make    Source = "make"
	Just    Source = "just"
)

// File is the scripts of one file, with those that it includes.
type File struct {
	Source Source
	// Name is the file's, as results show it. Program runs its scripts.
	Name, Program string

	order   []string
	entries map[string]*entry
}

// entry is a script, or a variable that scripts use.
type entry struct {
	// written is its definition as the file has it, and commands the shell in that.
	written  string
	commands []string
	// needs are the entries that run with it or that it refers to. Some may not exist.
	needs []string
	// unlisted entries can be run but are not offered.
	unlisted bool
}

// The keys of what is no script start with a space, as no name does.
const (
	variablePrefix = " $"
	// always is the key of what runs whenever the file is read.
	always = " always"
)

func (f *File) entry(name string) *entry {
	if f.entries[name] == nil {
		f.order, f.entries[name] = append(f.order, name), &entry{}
	}
	return f.entries[name]
}

// Names returns the scripts on offer.
func (f File) Names() []string {
	return slices.DeleteFunc(slices.Clone(f.order), func(name string) bool { return !f.Has(name) || f.entries[name].unlisted })
}

// Has reports whether a script of that name can be run. One that looks like an option cannot.
func (f File) Has(name string) bool {
	return f.entries[name] != nil && !strings.HasPrefix(name, " ") && !strings.HasPrefix(name, "-")
}

// Body returns a script's own commands, one a line.
func (f File) Body(name string) string { return strings.Join(f.entries[name].commands, "\n") }

// Command returns the shell that runs a script.
func (f File) Command(name string, arguments []string) string {
	words := []string{f.Program, name}
	if f.Source == Package {
		words = []string{f.Program, "run", name}
	}
	if f.Program == "npm" && len(arguments) > 0 {
		words = append(words, "--")
	}
	return shell.Phrase(append(words, arguments...)).String()
}

// Expand returns, as whole lines, the definitions of a script and of all that it
// is known to use, and the shell in them.
func (f File) Expand(name string, arguments []string) (written string, commands []string) {
	queue, seen := []string{name}, map[string]bool{}
	if f.Source != Package {
		queue = append(queue, arguments...) // these may be further targets
	}
	var lines strings.Builder
	for queue = append(queue, always); len(queue) > 0; queue = queue[1:] {
		e := f.entries[queue[0]]
		if e == nil || seen[queue[0]] {
			continue
		}
		for line := range strings.Lines(e.written) {
			lines.WriteString("  " + line)
		}
		queue, commands = append(queue, e.needs...), append(commands, e.commands...)
		if queue[0] == name && f.Source == Package && len(arguments) > 0 {
			commands[len(commands)-1] += " " + shell.Phrase(arguments).String()
		}
		seen[queue[0]] = true
	}
	return "From " + text.VisibleLine(f.Name) + ":\n" + lines.String(), commands
}

// Read returns a folder's files, or only those of one source. A file that cannot
// be read is left out, and the error says why.
func Read(view *workspace.View, folder string, only Source) (files []File, broken error) {
	for _, kind := range []struct {
		source Source
		names  []string
		parse  func(*reader, string) error
	}{
		{Package, []string{"package.json"}, parsePackage},
		{Make, []string{"GNUmakefile", "makefile", "Makefile"}, parseMakefile},
		{Just, []string{"justfile", "Justfile", "JUSTFILE", ".justfile"}, parseJustfile},
	} {
		r := &reader{File: File{Source: kind.source, Program: string(kind.source), entries: map[string]*entry{}}, view: view, folder: folder, parse: kind.parse}
		i := slices.IndexFunc(kind.names, func(name string) bool { return r.exists(filepath.Join(folder, name)) })
		if i < 0 || only != "" && only != kind.source {
			continue
		}
		path := filepath.Join(folder, kind.names[i])
		r.Name = view.Name(path)
		if err := r.include(path); err != nil {
			broken = cmp.Or(broken, err)
		} else {
			files = append(files, r.File)
		}
	}
	return files, broken
}

// reader fills one File.
type reader struct {
	File
	view   *workspace.View
	folder string
	parse  func(*reader, string) error
	// included are the files read so far, and current the one being read.
	included []string
	current  string
}

func (r *reader) exists(path string) bool {
	found, err := r.view.Locate(path, workspace.Read)
	return err == nil && found.Info != nil
}

func (r *reader) include(path string) error {
	if slices.Contains(r.included, path) || len(r.included) >= maxIncluded {
		return nil
	}
	r.included = append(r.included, path)
	content, err := r.text(path)
	if err != nil {
		return err
	}
	defer func(outer string) { r.current = outer }(r.current)
	r.current = path
	return r.parse(r, content)
}

// includeIfReadable follows an include. Where it cannot, the question says so.
func (r *reader) includeIfReadable(folder, name, line string) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(folder, name)
	}
	if all := r.entry(always); r.include(name) != nil && !strings.Contains(all.written, line) {
		all.written += line + "  # not read\n"
	}
}

func (r *reader) text(path string) (string, error) {
	found, err := r.view.Existing(path, workspace.Read)
	if err != nil {
		return "", err
	}
	file, err := found.Open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return "", err
	} else if len(raw) > maxFileSize {
		return "", fault.New(fault.TooLarge, "%s is larger than 4 MiB. Run its scripts with bash.", found.Name)
	}
	doc, err := text.Decode(raw, "")
	if err != nil {
		return "", fault.New(fault.Unsupported, "%s is not text. Save it as UTF-8.", found.Name)
	}
	return strings.ReplaceAll(text.Valid(string(doc.Body)), "\r\n", "\n"), nil
}

// logicalLines joins the lines that a backslash continues, keeping the breaks.
func logicalLines(content string) []string {
	var lines []string
	start, end := 0, 0
	for line := range strings.Lines(content) {
		end += len(line)
		if !strings.HasSuffix(line, "\\\n") || end == len(content) {
			lines, start = append(lines, strings.TrimSuffix(content[start:end], "\n")), end
		}
	}
	return lines
}
