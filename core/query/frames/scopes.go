package frames

import (
	"slices"
	"strings"
)

// scopesOf splits a C++ or Rust name at "::", without its return type, template
// arguments and parameters. It returns nil for what does not look like one.
func scopesOf(name string) []string {
	isPython := strings.Contains(name, " (") && !strings.Contains(name, "::") // "function (file:line)"
	if isPython {
		return nil
	}
	name = strings.ReplaceAll(name, "(anonymous namespace)::", "")
	if strings.HasPrefix(name, "<") {
		name = withoutTrait(name)
	}
	plain, operator := outsideBrackets(name)
	if operator != "" {
		scopes := strings.Split(plain, "::")
		scopes[len(scopes)-1] += operator
		return scopes
	}
	scopes := strings.Split(strings.TrimSuffix(plain, " const"), "::")
	scopes = slices.DeleteFunc(scopes, func(scope string) bool { return scope == "" })
	isPhrase := len(scopes) == 1 && strings.Contains(scopes[0], " ")
	if len(scopes) == 0 || isPhrase {
		return nil
	}
	return scopes
}

// withoutTrait turns Rust's "<app::Tree<T> as Drop>::drop" into "app::Tree::drop". It returns "" for a name of another shape.
func withoutTrait(name string) string {
	inner := strings.TrimPrefix(name, "<")
	typeEnd := strings.IndexAny(inner, " <>")
	closing := strings.LastIndex(inner, ">::")
	if typeEnd <= 0 || closing < 0 {
		return ""
	}
	return strings.TrimLeft(inner[:typeEnd], "&*") + inner[closing+1:]
}

// outsideBrackets returns a name without its return type and without all that
// is in <> or (). It stops at an operator, whose own brackets need not pair up.
func outsideBrackets(name string) (plain, operator string) {
	var kept []byte
	depth := 0
	for i := range len(name) {
		c := name[i]
		switch {
		case depth == 0 && strings.HasPrefix(name[i:], "operator"):
			return string(kept), operatorName(name[i:])
		case c == '<' || c == '(':
			depth++
		case c == '>' || c == ')':
			depth = max(0, depth-1)
		case depth > 0:
			// Within brackets, nothing is kept.
		case c == ' ' && beforeParameters(name, i):
			kept = kept[:0] // that was the return type
		default:
			kept = append(kept, c)
		}
	}
	return string(kept), ""
}

// beforeParameters tells whether a name has parameters, and they start after index i.
func beforeParameters(name string, i int) bool { return strings.IndexByte(name, '(') > i }

// operatorName cuts the parameters and template arguments off "operator()<int>(int) const".
func operatorName(text string) string {
	if parameters := strings.LastIndexByte(text, '('); parameters > len("operator") {
		text = text[:parameters]
	}
	if arguments := strings.IndexByte(text, '<'); arguments > len("operator<") {
		text = strings.TrimSpace(text[:arguments])
	}
	return text
}
