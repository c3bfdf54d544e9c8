package table

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestNoLaterStageAsksForAFormat(t *testing.T) {
	// A link stores nothing of a producer but the label, so decoding one counts as reading.
	const linkDecoder = "/link/producer.go"
	sawLinkDecoder := false

	packages := listPackages(t)
	files := token.NewFileSet()
	config := types.Config{Importer: importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(packages[path].Export)
	})}
	for path, p := range packages {
		if p.DepOnly || strings.HasPrefix(path+"/", "trueflame/core/read/") {
			continue
		}
		for _, at := range labelTests(t, config, files, p) {
			if strings.HasSuffix(filepath.ToSlash(at.Filename), linkDecoder) {
				sawLinkDecoder = true
			} else {
				t.Errorf("%v tests a format's label. Ask a field of table.Producer instead", at)
			}
		}
	}
	if !sawLinkDecoder {
		t.Errorf("the comparison in %s was not found, so others would not be either", linkDecoder)
	}
}

// listedPackage is what `go list` prints.
type listedPackage struct {
	ImportPath, Dir, Export string
	GoFiles                 []string
	DepOnly                 bool
}

// listPackages returns the module's packages and their dependencies, by import path.
func listPackages(t *testing.T) map[string]listedPackage {
	list := exec.Command("go", "list", "-export", "-deps", "-json=ImportPath,Dir,Export,GoFiles,DepOnly", "../../...")
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	packages := map[string]listedPackage{}
	decoder := json.NewDecoder(bytes.NewReader(out))
	for decoder.More() {
		var p listedPackage
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		packages[p.ImportPath] = p
	}
	return packages
}

// labelTests finds where a package compares a Format, switches on one, looks one up or searches in one.
func labelTests(t *testing.T, config types.Config, files *token.FileSet, p listedPackage) []token.Position {
	var parsed []*ast.File
	for _, name := range p.GoFiles {
		file, err := parser.ParseFile(files, filepath.Join(p.Dir, name), nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		parsed = append(parsed, file)
	}
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	if _, err := config.Check(p.ImportPath, files, parsed, info); err != nil {
		t.Fatal(err)
	}
	var found []token.Position
	for _, file := range parsed {
		for node := range ast.Preorder(file) {
			for _, operand := range testedBy(node) {
				if isLabel(info, operand) {
					found = append(found, files.Position(operand.Pos()))
					break
				}
			}
		}
	}
	return found
}

// testedBy returns the operands whose value a node asks about.
func testedBy(node ast.Node) []ast.Expr {
	switch n := node.(type) {
	case *ast.BinaryExpr:
		if n.Op == token.EQL || n.Op == token.NEQ {
			return []ast.Expr{n.X, n.Y}
		}
	case *ast.SwitchStmt:
		return []ast.Expr{n.Tag}
	case *ast.IndexExpr:
		return []ast.Expr{n.Index}
	case *ast.CallExpr:
		callee := types.ExprString(n.Fun)
		if strings.HasPrefix(callee, "strings.") || strings.HasPrefix(callee, "slices.") {
			return n.Args
		}
	}
	return nil
}

// isLabel tells whether an expression is a Format, or one converted to a string.
func isLabel(info *types.Info, e ast.Expr) bool {
	if call, ok := e.(*ast.CallExpr); ok && info.Types[call.Fun].IsType() {
		e = call.Args[0]
	}
	kind := info.Types[e].Type
	return kind != nil && kind.String() == "trueflame/core/table.Format"
}
