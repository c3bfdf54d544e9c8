package query

import (
	"path"
	"slices"
	"strings"
)

func (f *function) module() string {
	if f.mapping == nil {
		return ""
	}
	return f.mapping.Module()
}

// goPackage returns the import path that starts a Go function's name, or "" for any other name.
func (f *function) goPackage() string {
	if f.kind != Named {
		return ""
	}
	head := f.name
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
	if extension := path.Ext(f.file); extension != "" && extension != ".go" && extension != ".s" {
		return ""
	}
	if suffix, _, _ := strings.Cut(head[last+dot+1:], "."); f.file == "" && slices.Contains(notGoSuffixes, suffix) {
		return ""
	}
	return head[:last+dot]
}

// notGoSuffixes follow the dot in the names that C compilers give to clones, and in library names.
var notGoSuffixes = []string{"cold", "part", "isra", "constprop", "lto_priv", "localalias", "llvm", "so"}

// packageName returns the Go package, the outermost namespace or crate, or else the module.
func (f *function) packageName() string {
	if pkg := f.goPackage(); pkg != "" {
		return pkg
	}
	if f.kind == Named && strings.Contains(f.name, "::") {
		if scopes := scopesOf(f.name); len(scopes) > 1 {
			return scopes[0]
		}
	}
	if module := f.module(); module != "" || f.file == "" {
		return module
	}
	return path.Base(f.file)
}

func (f *function) shortNames() (short, shortest string) {
	if pkg := f.goPackage(); pkg != "" {
		name := f.name
		if from, to := strings.IndexByte(name, '['), strings.LastIndexByte(name, ']'); from > 0 && to > from {
			name = name[:from] + "[…]" + name[to+1:]
		}
		return name[strings.LastIndexByte(pkg, '/')+1:], name[len(pkg)+1:]
	}
	if f.kind == Unnamed {
		return f.name, f.name[max(0, strings.LastIndexByte(f.name, '+')):]
	}
	if f.kind == Named && strings.ContainsAny(f.name, ":(<") {
		if scopes := scopesOf(f.name); len(scopes) > 0 {
			return strings.Join(scopes, "::"), strings.Join(scopes[max(min(1, len(scopes)-1), len(scopes)-2):], "::")
		}
	}
	return f.name, f.name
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

func hasAnyPrefix(s string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
