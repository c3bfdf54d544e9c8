package match

import (
	"fmt"
	"slices"

	"trueflame/core/table"
	"trueflame/elf"
)

const smallPage = 4 << 10

// span is a range of addresses.
type span struct{ start, end uint64 }

func (s span) rounded(page uint64) span {
	return span{s.start &^ (page - 1), (s.end + page - 1) &^ (page - 1)}
}

func (s span) overlaps(other span) bool { return s.start < other.end && other.start < s.end }

func (s span) String() string { return fmt.Sprintf("%#x-%#x", s.start, s.end) }

// coveredBy tells whether the spans together leave no gap in s.
func (s span) coveredBy(spans []span) bool {
	for at := s.start; at < s.end; {
		i := slices.IndexFunc(spans, func(other span) bool { return other.start <= at && at < other.end })
		if i < 0 {
			return false
		}
		at = spans[i].end
	}
	return true
}

// layout is one guess at how a file was loaded: which segment a mapping holds, and the page size.
type layout struct {
	file    *elf.File
	profile *table.Profile
	mapping *table.Mapping
	segment elf.Segment
	bias    uint64
	page    uint64
}

// layoutsFor returns the ways in which a mapping could hold one of a file's executable segments.
func layoutsFor(file *elf.File, p *table.Profile, m *table.Mapping) []layout {
	var layouts []layout
	for _, page := range file.Arch.PageSizes {
		isAligned := (m.Start|m.Limit|m.Offset)%page == 0
		if page > smallPage && !isAligned {
			continue
		}
		for _, s := range file.Segments {
			if !s.Executable {
				continue
			}
			l := layout{file: file, profile: p, mapping: m, segment: s, page: page}
			for _, bias := range l.biases() {
				l.bias = bias
				canBeLoadedThere := file.Relocatable || bias == 0
				if canBeLoadedThere && l.pages(s).overlaps(l.mapped()) {
					layouts = append(layouts, l)
				}
			}
		}
	}
	return layouts
}

// biases solves: link address = runtime address - start + offset - p_offset + p_vaddr.
func (l *layout) biases() []uint64 {
	m, s := l.mapping, l.segment
	if !l.file.DebugOnly {
		return []uint64{m.Start - m.Offset + s.Offset - s.Addr}
	}
	// The offsets are lost. The mapping starts at the segment's page, or else offsets run parallel to addresses.
	return []uint64{m.Start&^(l.page-1) - s.Addr&^(l.page-1), m.Start - m.Offset - l.file.Segments[0].Addr&^(l.page-1)}
}

func (l *layout) mapped() span { return span{l.mapping.Start, l.mapping.Limit}.rounded(smallPage) }

func (l *layout) size(s elf.Segment) uint64 {
	if l.file.DebugOnly {
		return s.MemSize
	}
	return s.FileSize
}

// pages returns the runtime addresses at which a segment's part of the file is mapped.
func (l *layout) pages(s elf.Segment) span {
	return span{s.Addr + l.bias, s.Addr + l.size(s) + l.bias}.rounded(l.page)
}

// fault returns why the guess cannot be right, or "".
func (l *layout) fault() string {
	if fault := l.codeFault(); fault != "" {
		return fault
	}
	return l.regionFault()
}

// codeFault checks that the executable mappings and the segment cover each other.
func (l *layout) codeFault() string {
	want, got := l.pages(l.segment), l.mapped()
	var neighbours []span // a mapping is split by mprotect, or by moving part of it to huge pages
	for i := range l.profile.Mappings {
		if m := &l.profile.Mappings[i]; m.Path == l.mapping.Path && !m.Unbounded() || isAnonymous(m.Path) && want.overlaps(span{m.Start, m.Limit}) && !m.Unbounded() {
			neighbours = append(neighbours, span{m.Start, m.Limit}.rounded(smallPage))
		}
	}
	// Tools merge neighbouring segments, and loaders first map the whole file like its first segment.
	var starts, ends []uint64
	for _, n := range neighbours {
		starts, ends = append(starts, n.end), append(ends, n.start)
	}
	for _, s := range l.file.Segments {
		pages := l.pages(s)
		starts, ends = append(starts, pages.start), append(ends, pages.end, pages.start, span{end: s.Addr + s.MemSize + l.bias}.rounded(l.page).end)
		if s.Addr > l.segment.Addr { // of two segments in one page, the later is mapped over the earlier
			want.end = min(want.end, pages.start)
		}
	}
	mapped := fmt.Sprintf("%#x (%v, from offset %#x)", got.end-got.start, got, l.mapping.Offset)
	switch {
	case !want.coveredBy(neighbours):
		return fmt.Sprintf("Its code is %#x bytes, but the process had mapped only %s%s.", l.size(l.segment), mapped, l.following())
	case !slices.Contains(starts, got.start) || !slices.Contains(ends, got.end):
		return fmt.Sprintf("Its code is only %#x bytes, but the process had mapped %s%s.", l.size(l.segment), mapped, l.following())
	default:
		return ""
	}
}

func isAnonymous(path string) bool {
	return path == "" || path == "//anon" || path == "/anon_hugepage"
}

// following describes the file's next line in the maps text, which shows where its code really ended.
func (l *layout) following() string {
	for _, r := range l.profile.Regions {
		if r.Path == l.mapping.Path && r.Start >= l.mapping.Limit && accessible(r) {
			return fmt.Sprintf(", with %s at %#x (offset %#x)", kindOf(r), r.Start, r.Offset)
		}
	}
	return ""
}

// explainNoLayout says why no executable segment can be in a mapping at all.
func explainNoLayout(file *elf.File, m *table.Mapping) string {
	s := firstExecutable(file)
	if !file.Relocatable && m.Start-m.Offset != s.Addr-s.Offset {
		return fmt.Sprintf("Its code must be loaded at %#x, but the process had mapped code at %v.", s.Addr, span{m.Start, m.Limit})
	}
	return fmt.Sprintf("Its code is at offset %v in the file, but the process had mapped offset %v as code.",
		span{s.Offset, s.Offset + s.MemSize}, span{m.Offset, m.Offset + m.Limit - m.Start})
}

func firstExecutable(file *elf.File) elf.Segment {
	return file.Segments[slices.IndexFunc(file.Segments, func(s elf.Segment) bool { return s.Executable })]
}
