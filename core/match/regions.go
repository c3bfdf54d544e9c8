package match

import (
	"fmt"
	"slices"
	"strings"

	"trueflame/core/table"
)

func accessible(r table.Region) bool { return !strings.HasPrefix(r.Perms, "---") }
func executable(r table.Region) bool { return strings.Contains(r.Perms, "x") }

func kindOf(r table.Region) string {
	switch {
	case executable(r):
		return "code"
	case strings.Contains(r.Perms, "w"):
		return "writable data"
	default:
		return "read-only data"
	}
}

// regions returns the file's lines in the maps text that fall where it would be
// loaded. An unwinder may have mapped the same file again elsewhere, to read it.
func (l *layout) regions() []table.Region {
	last := l.file.Segments[len(l.file.Segments)-1]
	image := span{l.pages(l.file.Segments[0]).start, last.Addr + last.MemSize + l.bias}
	var own []table.Region
	for _, r := range l.profile.Regions {
		if r.Path == l.mapping.Path && r.Path != "" && accessible(r) && image.overlaps(span{r.Start, r.Limit}) {
			own = append(own, r)
		}
	}
	return own
}

// regionFault checks that the file's segments and its lines in the maps text cover each other.
func (l *layout) regionFault() string {
	regions := l.regions()
	if !slices.ContainsFunc(regions, func(r table.Region) bool { return !executable(r) }) {
		return "" // only code was listed, or the kernel made everything executable
	}
	var mapped []span
	for _, r := range regions {
		if !(span{r.Start, r.Limit}).coveredBy(l.sourcesOf(r)) {
			return fmt.Sprintf("The process had mapped %s at %v from offset %#x, and this file has no such segment.", kindOf(r), span{r.Start, r.Limit}, r.Offset)
		}
		mapped = append(mapped, span{r.Start, r.Limit})
	}
	for _, s := range l.file.Segments {
		sizeKnown := !l.file.DebugOnly || !s.Writable
		if !s.Executable && sizeKnown && l.size(s) > 0 && !l.pages(s).coveredBy(mapped) {
			return fmt.Sprintf("It has %#x bytes of data that would lie at %v, but the process had not mapped all of that.", l.size(s), l.pages(s))
		}
	}
	return ""
}

// sourcesOf returns the pages that could have given a region its content and its permissions.
func (l *layout) sourcesOf(r table.Region) []span {
	var sources []span
	for i, s := range l.file.Segments {
		if !l.file.DebugOnly && s.Addr+l.bias-s.Offset != r.Start-r.Offset {
			continue
		}
		if s.Executable == executable(r) || s.Writable && strings.Contains(r.Perms, "w") {
			sources = append(sources, l.pages(s))
		}
		if first := l.file.Segments[0]; first.Executable == executable(r) && i+1 < len(l.file.Segments) {
			// musl leaves the gaps between segments mapped like the first one.
			if gap := (span{l.pages(s).end, l.pages(l.file.Segments[i+1]).start}); r.Limit >= gap.end {
				sources = append(sources, gap)
			}
		}
	}
	return sources
}
