package symbolize

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// A short symbol can demangle to gigabytes, so names are cut at 2 to the power of maxNameBits.
const maxNameBits = 12

var (
	// versioned is a C name with its default ELF version. Other names hold "@@" too, such as
	// MSVC's ?run@Parser@@QEAAXXZ and run@@16, or JavaScript's Map.@@iterator.
	versioned = regexp.MustCompile(`^([\w.$]*\w)@@[A-Za-z_][\w.-]*$`)
	// moduleHash is what link-time optimisation appends to a local name to make it unique.
	moduleHash = regexp.MustCompile(`\$[0-9a-f]{8,}(\.|$)`)
)

func hasManglingPrefix(name string) bool {
	return strings.HasPrefix(name, "_Z") || strings.HasPrefix(name, "_R")
}

func isMangled(name string) bool { return hasManglingPrefix(name) || strings.Contains(name, "@@") }

// Demangle returns the readable form of a symbol. Parameters are kept, since
// without them overloads would merge. A symbol that is not understood stays whole.
func Demangle(symbol string) string {
	if !isMangled(symbol) {
		return symbol
	}
	target, isStub := strings.CutSuffix(symbol, "@plt")
	if isStub {
		return demangleVersioned(target) + "@plt"
	}
	return demangleVersioned(symbol)
}

// demangleVersioned drops the ELF version of a symbol that it understands.
func demangleVersioned(symbol string) string {
	if hasManglingPrefix(symbol) {
		unversioned, _, _ := strings.Cut(symbol, "@")
		if name, ok := demangleSuffixed(unversioned); ok {
			return name
		}
	}
	if parts := versioned.FindStringSubmatch(symbol); parts != nil {
		return parts[1]
	}
	return symbol
}

// demangleSuffixed also reads a symbol with a suffix that the library does not know. A hash is dropped.
// Any other suffix is kept, since it may mark other code than the function's own, as mold's "$plt" does.
func demangleSuffixed(symbol string) (name string, ok bool) {
	name, ok = demangleExactly(symbol)
	if ok {
		return name, true
	}
	symbol = moduleHash.ReplaceAllString(symbol, "$1")
	// "$" and "." occur inside mangled names too, so the suffix grows by one part at a time.
	const mostParts = 8
	end := len(symbol)
	for tries := 0; tries <= mostParts && end > 0; tries++ {
		name, ok = demangleExactly(symbol[:end])
		if ok {
			return withSuffix(name, symbol[end:]), true
		}
		end = strings.LastIndexAny(symbol[:end], "$.")
	}
	return "", false
}

// withSuffix writes a compiler's suffix as the library does for those that it knows.
func withSuffix(name, suffix string) string {
	if strings.HasPrefix(suffix, ".") {
		return name + " [clone " + suffix + "]"
	}
	return name + suffix
}

func demangleExactly(symbol string) (name string, ok bool) {
	limit := demangle.MaxLength(maxNameBits)
	name, err := demangle.ToString(escapeRustUnderscores(symbol), limit)
	if strings.Contains(name, rustUnderscore) { // the library took it for C++ after all
		name, err = demangle.ToString(symbol, limit)
	}
	return name, err == nil
}

// rustUnderscore is "_" as an escape of Rust's legacy mangling.
const rustUnderscore = "$u5f$"

// escapeRustUnderscores protects the underscore that starts a part of a legacy Rust symbol.
// The library drops it, although only one before "$" is padding. Other symbols are returned as they are.
//
//	_ZN3app5_init17h0123456789abcdefE becomes _ZN3app9$u5f$init17h0123456789abcdefE
func escapeRustUnderscores(symbol string) string {
	const hashLength = len("h0123456789abcdef")
	rest, isNested := strings.CutPrefix(symbol, "_ZN")
	if !isNested || !strings.Contains(rest, "17h") {
		return symbol
	}
	escaped := []byte("_ZN")
	for {
		afterLength := strings.TrimLeft(rest, "0123456789")
		length, err := strconv.Atoi(rest[:len(rest)-len(afterLength)])
		if err != nil || length > len(afterLength) {
			return symbol
		}
		part := afterLength[:length]
		rest = afterLength[length:]
		if strings.HasPrefix(part, "_") && !strings.HasPrefix(part, "_$") {
			part = rustUnderscore + part[1:]
		}
		escaped = append(strconv.AppendInt(escaped, int64(len(part)), 10), part...)
		if length == hashLength && part[0] == 'h' && strings.HasPrefix(rest, "E") {
			return string(escaped) + rest
		}
	}
}
