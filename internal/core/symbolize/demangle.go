package symbolize

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// maxNameLength is a power of two. A short symbol can demangle to gigabytes.
const maxNameLength = 12

func isMangled(name string) bool {
	return strings.HasPrefix(name, "_Z") || strings.HasPrefix(name, "_R")
}

// Demangle returns the readable form of a symbol. Parameters are kept, since
// without them overloads would merge.
func Demangle(symbol string) string {
	name, suffix, _ := strings.Cut(symbol, "@") // a version, or "plt"
	if !isMangled(name) && !strings.HasPrefix(suffix, "@") {
		return symbol
	}
	name = demangle.Filter(name, demangle.MaxLength(maxNameLength))
	if suffix == "plt" {
		return name + "@plt"
	}
	return name
}

func (s *Symbolizer) demangle(symbol string) string {
	if !isMangled(symbol) {
		return Demangle(symbol)
	}
	name, ok := s.readable[symbol]
	if !ok {
		if s.readable == nil {
			s.readable = map[string]string{}
		}
		name = Demangle(symbol)
		s.readable[symbol] = name
	}
	return name
}
