package frames

import (
	"slices"
	"strings"
)

// FindSource returns the index of the name that shares the longest path suffix
// with a profile's file, or -1. It gives none rather than guess between two
// folders, or take a namesake from deep in an unrelated one.
func FindSource(file string, names []string) int {
	wanted := pathElements(file)
	best, longest, ambiguous := -1, 0, false
	for i, name := range names {
		have := pathElements(name)
		shared := 0
		for shared < min(len(have), len(wanted)) && have[len(have)-1-shared] == wanted[len(wanted)-1-shared] {
			shared++
		}
		// A dropped folder may have any name, so its own element need not agree.
		if shared == 0 || shared < longest || shared == 1 && len(have) > 2 && len(wanted) > 1 {
			continue
		}
		ambiguous = shared == longest && (ambiguous || name != names[best])
		best, longest = i, shared
	}
	if ambiguous {
		return -1
	}
	return best
}

func pathElements(name string) []string {
	elements := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '\\' })
	return slices.DeleteFunc(elements, func(e string) bool { return e == "." })
}
