package write

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"tend/internal/base/fault"
	"tend/internal/base/volume"
	"tend/internal/files/change"
	"tend/internal/format/media"
)

// template is a path with fields, such as Photos/{taken:YYYY}/{name}.
type template []templatePart

// templatePart is some text, and the field that follows it, if one does.
type templatePart struct{ text, field, layout string }

var (
	fileFields = []string{"name", "stem", "ext", "taken", "modified"}
	// usualTags may be missing from every file. Any other field is then taken for a slip.
	usualTags = []string{"title", "artist", "albumartist", "album", "genre", "date", "year", "track", "comment", "keywords", "description", "originator"}
)

func parseTemplate(typed string) (template, error) {
	var parts template
	for rest := typed; rest != ""; {
		before, after, opens := strings.Cut(rest, "{")
		inner, after, closes := strings.Cut(after, "}")
		field, layout, _ := strings.Cut(inner, ":")
		part := templatePart{text: before, field: strings.ToLower(strings.TrimSpace(field)), layout: layout}
		if opens && (!closes || part.field == "") || strings.Contains(before, "}") || strings.Contains(inner, "{") {
			return nil, fault.New(fault.Invalid, "the braces in the template %q do not pair up round a field. Write one as {name} or {taken:YYYY}.", typed)
		}
		if !part.layoutFits() {
			return nil, fault.New(fault.Invalid, "{%s} in the template has a format that is not known. taken and modified take YYYY, YY, MM, MMM, MMMM, DD, HH, mm (minutes, after HH) and ss; a number takes zeros, as in {track:00}.", inner)
		}
		parts = append(parts, part)
		rest = after
	}
	return parts, nil
}

func (part templatePart) layoutFits() bool {
	if part.field != "taken" && part.field != "modified" {
		return strings.Trim(part.layout, "0") == ""
	}
	rest := strings.NewReplacer("YYYY", "", "YY", "", "MMMM", "", "MMM", "", "MM", "", "DD", "", "HH", "", "hh", "", "mm", "", "ss", "", "T", "").Replace(part.layout)
	minutesForMonth := strings.Contains(part.layout, "mm") && strings.ContainsAny(part.layout, "YD") && !strings.ContainsAny(part.layout, "Hh")
	return !strings.ContainsFunc(rest, unicode.IsLetter) && !minutesForMonth
}

func formatDate(t time.Time, layout string) string {
	if t.IsZero() {
		return ""
	}
	return strings.NewReplacer(
		"YYYY", t.Format("2006"), "YY", t.Format("06"), "MMMM", t.Format("January"), "MMM", t.Format("Jan"), "MM", t.Format("01"),
		"DD", t.Format("02"), "HH", t.Format("15"), "hh", t.Format("15"), "mm", t.Format("04"), "ss", t.Format("05"),
	).Replace(cmp.Or(layout, "YYYY-MM-DD"))
}

// fields is what a template can say of one file.
type fields struct {
	name  string
	state *change.State
	taken time.Time
	tags  map[string]string
}

// fieldsOf opens the file only if the template needs that. One that cannot be read lacks what it would tell.
func (t template) fieldsOf(name string, node *change.Node) fields {
	f := fields{name: name, state: node.State()}
	needsDate := slices.ContainsFunc(t, func(part templatePart) bool { return part.field == "taken" })
	needsTags := slices.ContainsFunc(t, func(part templatePart) bool { return part.field != "" && !slices.Contains(fileFields, part.field) })
	if f.state.Kind != change.File || !needsDate && !needsTags {
		return f
	}
	file, err := volume.Open(node.Origin())
	if err != nil {
		return f
	}
	defer file.Close()
	if needsDate {
		f.taken = media.TakenOf(file, f.state.Size)
	}
	if needsTags {
		if audio := media.AudioOf(file, f.state.Size); audio != nil {
			f.tags = audio.Tags
		}
	}
	return f
}

// value returns "" for a field that the file lacks.
func (f fields) value(part templatePart) string {
	stem, extension := splitName(f.name, f.state.Kind)
	switch part.field {
	case "name":
		return f.name
	case "stem":
		return stem
	case "ext":
		return strings.TrimPrefix(extension, ".")
	case "taken":
		return formatDate(f.taken, part.layout)
	case "modified":
		return formatDate(time.Unix(0, f.state.Modified), part.layout)
	case "year":
		date := cmp.Or(f.tags["year"], f.tags["date"])
		return asName(date[:min(len(date), len("2006"))])
	}
	value := f.tags[part.field]
	if part.field == "track" {
		value, _, _ = strings.Cut(value, "/") // 3/12
	}
	if number, err := strconv.Atoi(value); err == nil && part.layout != "" {
		return fmt.Sprintf("%0*d", len(part.layout), number)
	}
	return asName(value)
}

// tagCleaner takes out what a drive would refuse or a shell would run.
var tagCleaner = strings.NewReplacer("/", "-", `\`, "-", ":", "-", "|", "-", "*", "_", "?", "_", "<", "_", ">", "_", `"`, "'", "`", "'", "$(", "(", "&&", "&")

// asName makes a tag into one name, which is neither hidden nor a way out of its folder.
func asName(tag string) string {
	tag = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, tag)
	return strings.Trim(tagCleaner.Replace(tag), ". ")
}

// fill returns the path for a file, or else the first field that it lacks.
func (t template) fill(f fields) (path, lacking string) {
	if t[0].text == "" {
		path = "./" // so that no file's name passes for ~
	}
	for i, part := range t {
		path += part.text
		if part.field == "" {
			continue
		}
		value := f.value(part)
		if value == "" {
			return "", part.field
		}
		if part.field == "ext" && i == len(t)-1 && !strings.HasSuffix(path, ".") && !strings.HasSuffix(filepath.ToSlash(path), "/") {
			path += "." // {stem}{ext} means what {stem}.{ext} does
		}
		path += value
	}
	return path, ""
}

// byTemplate gives each transfer its own target, and leaves out the files that lack a field.
func (p *proposal) byTemplate(all []*transfer, t template, interrupted func() error) ([]*transfer, error) {
	var kept []*transfer
	for _, going := range all {
		node, err := p.existing(going.claim)
		if err := cmp.Or(interrupted(), err); err != nil {
			return nil, err
		}
		path, lacking := t.fill(t.fieldsOf(going.name, node))
		if lacking != "" {
			p.leaveOut("left in place, having no {"+lacking+"}", going.claim.Path.Name)
			continue
		}
		going.target, err = p.target(path)
		if err != nil {
			return nil, err
		}
		kept = append(kept, going)
	}
	known := slices.Concat(fileFields, usualTags)
	for _, part := range t {
		if len(kept) == 0 && part.field != "" && !slices.Contains(known, part.field) {
			return nil, fault.New(fault.Invalid, "no file has the field {%s}. Use %s, or another tag that file_stat shows.", part.field, strings.Join(known, ", "))
		}
	}
	return kept, nil
}
