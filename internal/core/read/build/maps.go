package build

import "strings"

// CleanPath drops the mark that the kernel puts after a mapped file that was since removed.
func CleanPath(path string) string {
	return strings.TrimSuffix(path, " (deleted)")
}
