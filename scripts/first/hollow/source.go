package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"slices"

	"golang.org/x/tools/go/packages"
)

// symbol is a name as far as it is seen: an exported one in all packages, and another in its own.
type symbol struct{ pkg, name string }

func symbolOf(p *packages.Package, name string) symbol {
	if token.IsExported(name) {
		return symbol{name: name}
	}
	return symbol{p.PkgPath, name}
}

// declaration is a function, or one line of a var or type declaration.
type declaration struct {
	ast.Node
	pkg *packages.Package
	// It stays if it has no names, or one of them is mentioned. A method's receiver must be mentioned too.
	names    []string
	receiver string
	// body is set for a function that is to lose it.
	body *ast.BlockStmt
	kept bool
}

// hollowed returns the text of each file of some packages, without the bodies of unused functions. What is then
// no longer mentioned goes too, since a variable would still be initialised and a type would keep its imports.
func hollowed(project []*packages.Package, unused map[string]bool) (map[string][]byte, error) {
	positions := token.NewFileSet()
	var all []*declaration
	texts := map[string][]byte{}
	for _, p := range project {
		for _, path := range p.GoFiles {
			text, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			file, err := parser.ParseFile(positions, path, text, parser.ParseComments|parser.SkipObjectResolution)
			if err != nil {
				return nil, err
			}
			texts[path], all = text, append(all, declarationsOf(p, file, unused)...)
		}
	}
	markKept(all)
	replace := func(from, to token.Pos, text string) {
		file := positions.File(from)
		texts[file.Name()] = slices.Replace(texts[file.Name()], file.Offset(from), file.Offset(to), []byte(text)...)
	}
	for _, d := range slices.Backward(all) { // so that the offsets of earlier ones hold
		switch f, isFunction := d.Node.(*ast.FuncDecl); {
		case !d.kept && isFunction && f.Doc != nil:
			replace(f.Doc.Pos(), f.End(), "") // its comment may be a directive
		case !d.kept:
			replace(d.Pos(), d.End(), "")
		case d.body != nil:
			// It must stay a function of its own, so that the next step makes a trap of it, or of its panic.
			replace(d.body.Pos(), d.body.End(), "{ panic(0) }")
			replace(d.Pos(), d.Pos(), "//go:noinline\n")
		}
	}
	return texts, nil
}

func declarationsOf(p *packages.Package, file *ast.File, unused map[string]bool) (all []*declaration) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			d := &declaration{Node: decl, pkg: p, names: []string{decl.Name.Name}}
			if decl.Recv != nil {
				d.receiver = namesIn(decl.Recv.List[0].Type, nil)[0]
			}
			if decl.Recv != nil && decl.Name.IsExported() { // a library may ask for it, as fmt does for String
				d.names = nil
			}
			if unused[wasmName(p, decl)] {
				d.body = decl.Body
			}
			all = append(all, d)
		case *ast.GenDecl:
			all = append(all, specsOf(p, decl)...)
		}
	}
	return all
}

// specsOf gives constants no names, so that they all stay: one may repeat the value of the one before.
func specsOf(p *packages.Package, decl *ast.GenDecl) (all []*declaration) {
	for _, spec := range decl.Specs {
		d := &declaration{Node: spec, pkg: p}
		if !decl.Lparen.IsValid() {
			d.Node = decl
		}
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			d.names = []string{spec.Name.Name}
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				if decl.Tok == token.VAR {
					d.names = append(d.names, name.Name)
				}
			}
		}
		all = append(all, d)
	}
	return all
}

// markKept goes by names alone, which errs towards keeping.
func markKept(all []*declaration) {
	mentioned := map[symbol]bool{}
	for changed := true; changed; {
		changed = false
		for _, d := range all {
			isWanted := func(name string) bool {
				return mentioned[symbolOf(d.pkg, name)] || slices.Contains([]string{"", "_", "init", "main"}, name)
			}
			if d.kept || !isWanted(d.receiver) || len(d.names) > 0 && !slices.ContainsFunc(d.names, isWanted) {
				continue
			}
			d.kept, changed = true, true
			for _, name := range namesIn(d.Node, d.body) {
				mentioned[symbolOf(d.pkg, name)] = true
			}
		}
	}
}

func namesIn(root ast.Node, except *ast.BlockStmt) (names []string) {
	ast.Inspect(root, func(node ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok {
			names = append(names, name.Name)
		}
		return except == nil || node != except
	})
	return names
}
