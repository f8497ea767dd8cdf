package outline

import (
	"go/ast"
	"go/parser"
	gotoken "go/token"
)

func parseGo(source string) []Declaration {
	files := gotoken.NewFileSet()
	file, _ := parser.ParseFile(files, "", source, parser.ParseComments|parser.SkipObjectResolution|parser.AllErrors) // broken code gives what could be read
	if file == nil {
		return nil
	}
	line := func(at gotoken.Pos) int { return files.PositionFor(min(at, file.FileEnd), false).Line }
	var all []Declaration
	add := func(kind, owner string, name *ast.Ident, doc *ast.CommentGroup, node ast.Node) {
		d := Declaration{Kind: kind, Name: owner + name.Name, First: line(node.Pos()), Line: line(name.Pos()), Last: line(node.End())}
		if doc != nil {
			d.First = line(doc.Pos())
		}
		if d.Last < d.Line { // it is never closed
			d.Last = line(file.FileEnd)
		}
		if name.Name != "_" {
			all = append(all, d)
		}
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			add(function, receiver(decl), decl.Name, decl.Doc, decl)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				kind, names, doc := goSpec(spec)
				var node ast.Node = spec
				if !decl.Lparen.IsValid() {
					node, doc = decl, decl.Doc
				}
				for _, name := range names {
					add(kind, "", name, doc, node)
				}
			}
		}
	}
	return all
}

func goSpec(spec ast.Spec) (kind string, names []*ast.Ident, doc *ast.CommentGroup) {
	switch spec := spec.(type) {
	case *ast.TypeSpec:
		return "type", []*ast.Ident{spec.Name}, spec.Doc
	case *ast.ValueSpec:
		return variable, spec.Names, spec.Doc
	}
	return "", nil, nil
}

// receiver returns a method's type and a dot.
func receiver(decl *ast.FuncDecl) string {
	if decl.Recv == nil || len(decl.Recv.List) == 0 {
		return ""
	}
	for node := range ast.Preorder(decl.Recv.List[0].Type) {
		if name, ok := node.(*ast.Ident); ok {
			return name.Name + "."
		}
	}
	return ""
}
