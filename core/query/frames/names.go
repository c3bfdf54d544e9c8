package frames

import (
	"path"
	"slices"
	"strings"
)

// Module returns the base name of the binary in which the function was seen, or "".
func (f *Function) Module() string {
	if f.Mapping == nil {
		return ""
	}
	return f.Mapping.Module()
}

// GoPackage returns the import path that starts a Go function's name, or "" for any other name.
func (f *Function) GoPackage() string {
	if f.Kind != Named {
		return ""
	}
	head := f.Name
	if end := strings.IndexAny(head, "[(<: "); end >= 0 {
		if head[end] != '[' && (end == 0 || head[end-1] != '.') {
			return ""
		}
		head = head[:end]
	}
	last := strings.LastIndexByte(head, '/') + 1
	dot := strings.IndexByte(head[last:], '.')
	if dot <= 0 {
		return ""
	}
	if extension := path.Ext(f.File); extension != "" && extension != ".go" && extension != ".s" {
		return ""
	}
	if suffix, _, _ := strings.Cut(head[last+dot+1:], "."); f.File == "" && slices.Contains(notGoSuffixes, suffix) {
		return ""
	}
	return head[:last+dot]
}

// notGoSuffixes follow the dot in the names that C compilers give to clones, and in library names.
var notGoSuffixes = []string{"cold", "part", "isra", "constprop", "lto_priv", "localalias", "llvm", "so"}

// Package returns the Go package, the outermost namespace or crate, or else the module.
func (f *Function) Package() string {
	if pkg := f.GoPackage(); pkg != "" {
		return pkg
	}
	if f.Kind == Named && strings.Contains(f.Name, "::") {
		if scopes := scopesOf(f.Name); len(scopes) > 1 {
			return scopes[0]
		}
	}
	if module := f.Module(); module != "" || f.File == "" {
		return module
	}
	return path.Base(f.File)
}

func (f *Function) shortNames() (short, shortest string) {
	if pkg := f.GoPackage(); pkg != "" {
		name := f.Name
		if from, to := strings.IndexByte(name, '['), strings.LastIndexByte(name, ']'); from > 0 && to > from {
			name = name[:from] + "[…]" + name[to+1:]
		}
		return name[strings.LastIndexByte(pkg, '/')+1:], name[len(pkg)+1:]
	}
	if f.Kind == Unnamed {
		return f.Name, f.Name[max(0, strings.LastIndexByte(f.Name, '+')):]
	}
	if f.Kind == Named && strings.ContainsAny(f.Name, ":(<") {
		if scopes := scopesOf(f.Name); len(scopes) > 0 {
			return strings.Join(scopes, "::"), strings.Join(scopes[max(min(1, len(scopes)-1), len(scopes)-2):], "::")
		}
	}
	return f.Name, f.Name
}

// scopesOf splits a C++ or Rust name at "::", without its return type, template
// arguments and parameters. It returns nil for what does not look like one.
func scopesOf(name string) []string {
	if strings.Contains(name, " (") && !strings.Contains(name, "::") { // "function (file:line)", as Python's profilers write
		return nil
	}
	name = strings.ReplaceAll(name, "(anonymous namespace)::", "")
	if inner, ok := strings.CutPrefix(name, "<"); ok { // Rust's <Type as Trait>::method
		end, method := strings.IndexAny(inner, " <>"), strings.LastIndex(inner, ">::")
		if end <= 0 || method < 0 {
			return nil
		}
		name = strings.TrimLeft(inner[:end], "&*") + inner[method+1:]
	}
	var plain []byte
	depth := 0
	for i := 0; i < len(name); i++ {
		switch c := name[i]; {
		case depth == 0 && strings.HasPrefix(name[i:], "operator"):
			rest := name[i:]
			if end := strings.LastIndexByte(rest, '('); end > len("operator") {
				rest = rest[:end]
			}
			if end := strings.IndexByte(rest, '<'); end > len("operator<") {
				rest = strings.TrimSpace(rest[:end]) // template arguments
			}
			scopes := strings.Split(string(plain), "::")
			scopes[len(scopes)-1] += rest
			return scopes
		case c == '<' || c == '(':
			depth++
		case c == '>' || c == ')':
			depth = max(0, depth-1)
		case depth > 0:
		case c == ' ' && strings.Contains(name[i:], "(") && !strings.Contains(name[:i], "("):
			plain = plain[:0] // that was the return type
		default:
			plain = append(plain, c)
		}
	}
	scopes := slices.DeleteFunc(strings.Split(strings.TrimSuffix(string(plain), " const"), "::"), func(s string) bool { return s == "" })
	if len(scopes) == 0 || len(scopes) == 1 && strings.Contains(scopes[0], " ") {
		return nil
	}
	return scopes
}
