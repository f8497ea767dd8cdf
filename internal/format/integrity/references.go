package integrity

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"tend/internal/format"
	"tend/internal/format/office"
)

const (
	contentTypes  = "[Content_Types].xml"
	manifest      = "META-INF/manifest.xml"
	epubContainer = "META-INF/container.xml"
)

// each visits the elements of a part as far as it can be read. A part that was
// edited is known to be well formed.
func (p *parts) each(name string, visit func(element)) {
	if data, err := p.content(name); err == nil && data != nil {
		_ = walk(p.ctx, data, visit)
	}
}

// flaws says where the parts do not fit together, and what to do about it.
func (p *parts) flaws(edits []format.Edit) []string {
	return slices.Concat(p.brokenLinks(), p.unknownLinks(edits), p.untypedParts(), p.unlistedParts(), p.missingChapters())
}

func dangling(from, to string) string {
	return fmt.Sprintf("%s would refer to %s, which would not be there. Add a part before a reference to it, and remove the reference before the part.", from, to)
}

// linksOf returns the name of the part that holds the relationships of another.
func linksOf(name string) string {
	folder, base := path.Split(name)
	return folder + "_rels/" + base + ".rels"
}

// ownerOf is the reverse of linksOf. It returns any other name as it is.
func ownerOf(name string) string {
	folder, base := path.Split(name)
	if base, ok := strings.CutSuffix(base, ".rels"); ok {
		return strings.TrimSuffix(folder, "_rels/") + base
	}
	return name
}

// brokenLinks finds the relationships of an Office file that lead to no part.
func (p *parts) brokenLinks() []string {
	var flaws []string
	for _, name := range p.keys {
		if path.Ext(name) != ".rels" {
			continue
		}
		hasMain := name != "_rels/.rels"
		p.each(name, func(e element) {
			hasMain = hasMain || path.Base(e.attr("Type")) == "officeDocument"
			target := e.attr("Target")
			if target == "" || target[0] == '#' || e.attr("TargetMode") == "External" {
				return
			}
			target = office.Resolve(ownerOf(name), target)
			if !p.has(target) {
				flaws = append(flaws, dangling(name, target))
			}
		})
		if !hasMain {
			flaws = append(flaws, name+" would not name the main part. Keep its officeDocument relationship.")
		}
	}
	return flaws
}

// unknownLinks finds the relationships that an edited part uses and does not have.
func (p *parts) unknownLinks(edits []format.Edit) []string {
	var flaws []string
	for _, name := range p.keys {
		if !slices.ContainsFunc(edits, func(edit format.Edit) bool { return touches(edit, name) || touches(edit, linksOf(name)) }) {
			continue
		}
		ids := map[string]bool{"": true}
		p.each(linksOf(name), func(e element) { ids[e.attr("Id")] = true })
		p.each(name, func(e element) {
			for _, a := range e.Attr {
				if strings.HasSuffix(a.Name.Space, "/relationships") && !ids[a.Value] {
					flaws = append(flaws, dangling(name, a.Value+" in "+linksOf(name)))
				}
			}
		})
	}
	return flaws
}

func touches(edit format.Edit, name string) bool {
	return key(edit.Name) == name || strings.HasSuffix(edit.Name, "/") && strings.HasPrefix(name, key(edit.Name))
}

// untypedParts finds the parts of an Office file that have no content type.
func (p *parts) untypedParts() []string {
	if !p.has(contentTypes) {
		return nil
	}
	named, extensions := map[string]bool{key(contentTypes): true}, map[string]bool{}
	p.each(contentTypes, func(e element) {
		named[key(e.attr("PartName"))] = true
		extensions["."+strings.ToLower(e.attr("Extension"))] = true
	})
	var flaws []string
	for _, name := range p.keys {
		isMain := slices.Contains([]string{"word/document.xml", workbook, "ppt/presentation.xml"}, name)
		if !named[name] && (isMain || !extensions[path.Ext(name)]) {
			flaws = append(flaws, fmt.Sprintf("%s would have no content type. It needs one in %s first.", name, contentTypes))
		}
	}
	return flaws
}

// unlistedParts finds the parts of an OpenDocument file that its manifest lacks.
func (p *parts) unlistedParts() []string {
	if !p.has(manifest) {
		return nil
	}
	listed := map[string]bool{"mimetype": true}
	p.each(manifest, func(e element) { listed[key(e.attr("full-path"))] = true })
	var flaws []string
	for _, name := range p.keys {
		if !listed[name] && !strings.HasPrefix(name, "meta-inf/") {
			flaws = append(flaws, fmt.Sprintf("%s would not be listed in %s. It needs an entry there first.", name, manifest))
		}
	}
	return flaws
}

// missingChapters finds what an EPUB lists and does not have.
func (p *parts) missingChapters() []string {
	var flaws []string
	p.each(epubContainer, func(root element) {
		list := root.attr("full-path")
		if list != "" && !p.has(list) {
			flaws = append(flaws, dangling(epubContainer, list))
		}
		p.each(list, func(e element) {
			href := e.attr("href")
			if e.Name.Local == "item" && !strings.Contains(href, "://") && !p.has(office.Resolve(list, href)) {
				flaws = append(flaws, dangling(list, href))
			}
		})
	})
	return flaws
}
