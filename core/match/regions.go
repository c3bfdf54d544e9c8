package match

import (
	"fmt"
	"slices"
	"strings"

	"trueflame/core/table"
)

func accessible(r table.Region) bool { return !strings.HasPrefix(r.Perms, "---") }
func executable(r table.Region) bool { return strings.Contains(r.Perms, "x") }
func writable(r table.Region) bool   { return strings.Contains(r.Perms, "w") }

func kindOf(r table.Region) string {
	switch {
	case executable(r):
		return "code"
	case writable(r):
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
		sameFile := r.Path != "" && r.Path == l.mapping.Path
		if sameFile && accessible(r) && image.overlaps(span{r.Start, r.Limit}) {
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
		region := span{r.Start, r.Limit}
		if !region.coveredBy(l.sourcesOf(r)) {
			return fmt.Sprintf("The process had mapped %s at %v from offset %#x, and this file has no such segment.", kindOf(r), region, r.Offset)
		}
		mapped = append(mapped, region)
	}
	for _, s := range l.file.Segments {
		isData := !s.Executable && l.size(s) > 0
		sizeKnown := !l.file.DebugOnly || !s.Writable // the size in memory includes .bss, which is not mapped from the file
		if isData && sizeKnown && !l.pages(s).coveredBy(mapped) {
			return fmt.Sprintf("It has %#x bytes of data that would lie at %v, but the process had not mapped all of that.", l.size(s), l.pages(s))
		}
	}
	return ""
}

// sourcesOf returns the pages that could have given a region its content and its permissions.
func (l *layout) sourcesOf(r table.Region) []span {
	var sources []span
	for i, s := range l.file.Segments {
		offsetsAgree := s.Addr+l.bias-s.Offset == r.Start-r.Offset
		if !offsetsAgree && !l.file.DebugOnly {
			continue
		}
		if s.Executable == executable(r) || s.Writable && writable(r) {
			sources = append(sources, l.pages(s))
		}
		// musl leaves the gaps between segments mapped like the first one.
		likeFirst := l.file.Segments[0].Executable == executable(r)
		if likeFirst && i+1 < len(l.file.Segments) {
			gap := span{l.pages(s).end, l.pages(l.file.Segments[i+1]).start}
			if r.Limit >= gap.end {
				sources = append(sources, gap)
			}
		}
	}
	return sources
}
