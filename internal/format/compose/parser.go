package compose

import (
	"bytes"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

func parse(markdown []byte) ast.Node {
	const priority = 100 // that of the transformer which this one wraps
	base := parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		parser.WithParagraphTransformers(util.Prioritized(linkDefinitions{}, priority)),
	)
	return goldmark.New(goldmark.WithParser(base), goldmark.WithExtensions(extension.GFM)).Parser().Parse(source.NewReader(markdown))
}

// linkDefinitions leaves a note such as "[^1]: Ibid." as text, where Markdown would take it for an address.
type linkDefinitions struct{}

func (linkDefinitions) Transform(paragraph *ast.Paragraph, reader source.Reader, context parser.Context) {
	if !bytes.HasPrefix(bytes.TrimSpace(paragraph.Lines().Value(reader.Source())), []byte("[^")) {
		parser.LinkReferenceParagraphTransformer.Transform(paragraph, reader, context)
	}
}
