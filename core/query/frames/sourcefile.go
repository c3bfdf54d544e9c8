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
	best := -1
	longest := 0
	ambiguous := false
	for i, name := range names {
		have := pathElements(name)
		shared := sharedSuffix(have, wanted)
		// A dropped folder may have any name, so "renamed/main.go" can stand for "shop/main.go".
		// In "co/db/util.go" the folder db is the file's own, and rules out "sort/util.go".
		inOtherFolder := shared == 1 && len(have) > 2 && len(wanted) > 1
		if shared == 0 || shared < longest || inOtherFolder {
			continue
		}
		if shared > longest {
			ambiguous = false
		} else if name != names[best] {
			ambiguous = true
		}
		best = i
		longest = shared
	}
	if ambiguous {
		return -1
	}
	return best
}

// sharedSuffix counts the elements with which both paths end.
func sharedSuffix(a, b []string) int {
	shared := 0
	for shared < min(len(a), len(b)) && a[len(a)-1-shared] == b[len(b)-1-shared] {
		shared++
	}
	return shared
}

func pathElements(name string) []string {
	elements := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '\\' })
	return slices.DeleteFunc(elements, func(e string) bool { return e == "." })
}
