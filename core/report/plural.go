package report

import (
	"fmt"
	"strings"
)

// Plural writes a count with its noun, as in "1 caller" or "2 addresses". The noun must be a regular one.
func Plural[Count int | uint64](n Count, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "s"):
		return fmt.Sprintf("%d %ses", n, noun)
	default:
		return fmt.Sprintf("%d %ss", n, noun)
	}
}
