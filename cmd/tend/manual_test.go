package main

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// manualPage is what a Markdown file links to, and the anchors of its headings.
type manualPage struct {
	links   []string
	anchors map[string]bool
}

var droppedFromAnchors = regexp.MustCompile(`[^\pL\pN_ -]`)

// addHeading names the anchor as GitHub does, which numbers a repeated one.
func (page *manualPage) addHeading(heading string) {
	name := strings.ReplaceAll(droppedFromAnchors.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	anchor := name
	for n := 1; page.anchors[anchor]; n++ {
		anchor = fmt.Sprint(name, "-", n)
	}
	page.anchors[anchor] = true
}

func (p *trial) readManualPage(path string) manualPage {
	p.Helper()
	source, err := os.ReadFile(path)
	p.must(err)
	page := manualPage{anchors: map[string]bool{}}
	tree := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	p.must(ast.Walk(tree, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			page.addHeading(string(node.Lines().Value(source)))
		case *ast.Link:
			page.links = append(page.links, string(node.Destination))
		case *ast.Image:
			page.links = append(page.links, string(node.Destination))
		}
		return ast.WalkContinue, nil
	}))
	return page
}

// manual reads the README, the pages beside it and those in docs, by path.
func (p *trial) manual() map[string]manualPage {
	p.Helper()
	pages := map[string]manualPage{}
	for _, pattern := range []string{"../../*.md", "../../docs/*.md"} {
		paths, err := filepath.Glob(filepath.FromSlash(pattern))
		p.must(err)
		if len(paths) == 0 {
			p.Fatalf("no page is at %s", pattern)
		}
		for _, path := range paths {
			pages[path] = p.readManualPage(path)
		}
	}
	return pages
}

func TestTheLinksOfTheManualResolve(t *testing.T) {
	p := newTrial(t)
	pages := p.manual()
	for path, page := range pages {
		for _, link := range page.links {
			address, err := url.Parse(link)
			p.must(err)
			if address.IsAbs() {
				continue
			}
			target := path
			if address.Path != "" {
				target = filepath.Join(filepath.Dir(path), address.Path)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s: %v", path, link, err)
			} else if address.Fragment != "" && !pages[target].anchors[address.Fragment] {
				t.Errorf("%s links to %s, and there is no such heading", path, link)
			}
		}
	}
}

func TestTheEditingPage(t *testing.T) {
	p := newTrial(t, "bread.txt", "Flour: 500 g\nWater: 300 g\n")
	p.replay(p.examples("editing.md", "console")[0])
}
