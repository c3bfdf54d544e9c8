package match

import (
	"fmt"
	"slices"

	"trueflame/core/table"
	"trueflame/elf"
)

// layout is one guess at how a file was loaded: which segment a mapping holds, and the page size.
//
// The loader maps whole pages. Take a segment of 0x345 bytes with p_offset 0x1100 and p_vaddr 0x2100,
// and the mapping 0x7f002000-0x7f003000 from offset 0x1000. The bias is 0x7f000000, under which
// the segment lies at 0x7f002100-0x7f002445. Rounded to pages of 4 KiB, that is just the mapping.
type layout struct {
	file    *elf.File
	profile *table.Profile
	mapping *table.Mapping
	segment elf.Segment
	bias    uint64
	page    uint64
}

// bestLayout returns the first layout that has no fault, or else the likeliest with its fault.
func bestLayout(file *elf.File, p *table.Profile, m *table.Mapping) (best layout, fault string) {
	layouts := layoutsFor(file, p, m)
	if len(layouts) == 0 {
		return layout{bias: biasOf(m, firstExecutable(file))}, explainNoLayout(file, m)
	}
	for _, l := range layouts {
		if l.fault() == "" {
			return l, ""
		}
	}
	return layouts[0], layouts[0].fault()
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

// biasOf returns the bias under which a mapping holds a segment. Both are a range of the
// same file, so the bias is where the mapping puts offset 0, less where the segment does.
func biasOf(m *table.Mapping, s elf.Segment) uint64 {
	return (m.Start - m.Offset) - (s.Addr - s.Offset)
}

func (l *layout) biases() []uint64 {
	m, s := l.mapping, l.segment
	mappingStartsAtSegment := roundDown(m.Start, l.page) - roundDown(s.Addr, l.page)
	offsetsFollowAddresses := m.Start - m.Offset - roundDown(l.file.Segments[0].Addr, l.page)
	switch {
	case l.file.DebugOnly: // it has lost its offsets, so there are only guesses
		runStartsAtSegment := roundDown(l.startOfRun(), l.page) - roundDown(s.Addr, l.page)
		return []uint64{mappingStartsAtSegment, offsetsFollowAddresses, runStartsAtSegment}
	case wasMoved(l.profile, m): // its offset is itself a guess
		return []uint64{biasOf(m, s), offsetsFollowAddresses}
	default:
		return []uint64{biasOf(m, s)}
	}
}

// startOfRun returns where the mapping starts, together with the pieces of the same file that lie directly before it.
func (l *layout) startOfRun() uint64 {
	start := l.mapping.Start
	for {
		before := slices.IndexFunc(l.profile.Mappings, func(m table.Mapping) bool {
			return m.Path == l.mapping.Path && m.Limit == start && m.Start < start
		})
		if before < 0 {
			return start
		}
		start = l.profile.Mappings[before].Start
	}
}

func (l *layout) mapped() span { return span{l.mapping.Start, l.mapping.Limit}.rounded(smallPage) }

// size returns how much of a segment is mapped from the file. In a debug file only a bound is known.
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
	needed := l.pages(l.segment)
	pieces := l.pieces(needed)
	for _, s := range l.file.Segments {
		if s.Addr > l.segment.Addr { // of two segments in one page, the later is mapped over the earlier
			needed.end = min(needed.end, l.pages(s).start)
		}
	}
	mapped := l.mapped()
	described := fmt.Sprintf("%#x (%v, from offset %#x)%s", mapped.end-mapped.start, mapped, l.mapping.Offset, l.following())
	switch {
	case !needed.coveredBy(pieces):
		return fmt.Sprintf("Its code is %#x bytes, but the process had mapped only %s.", l.size(l.segment), described)
	case !l.explainsBounds(pieces):
		return fmt.Sprintf("Its code is only %#x bytes, but the process had mapped %s.", l.size(l.segment), described)
	default:
		return ""
	}
}

// pieces returns the mappings that may together hold some code. One mapping is split
// by mprotect, or by moving part of it to huge pages, which makes that part anonymous.
func (l *layout) pieces(code span) []span {
	var pieces []span
	for i := range l.profile.Mappings {
		m := &l.profile.Mappings[i]
		piece := span{m.Start, m.Limit}
		sameFile := m.Path == l.mapping.Path
		movedToHugePages := isAnonymous(m.Path) && code.overlaps(piece)
		if !m.Unbounded() && (sameFile || movedToHugePages) {
			pieces = append(pieces, piece.rounded(smallPage))
		}
	}
	return pieces
}

// explainsBounds tells whether the mapping starts and ends at the edge of some piece or segment.
// It need not be the code segment: tools merge neighbouring mappings, and loaders
// first map the whole file like its first segment.
func (l *layout) explainsBounds(pieces []span) bool {
	var starts, ends []uint64
	for _, piece := range pieces {
		starts = append(starts, piece.end)
		ends = append(ends, piece.start)
	}
	for _, s := range l.file.Segments {
		pages := l.pages(s)
		endInMemory := roundUp(s.Addr+s.MemSize+l.bias, l.page)
		starts = append(starts, pages.start)
		ends = append(ends, pages.start, pages.end, endInMemory)
	}
	mapped := l.mapped()
	return slices.Contains(starts, mapped.start) && slices.Contains(ends, mapped.end)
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
	if !file.Relocatable && biasOf(m, s) != 0 {
		return fmt.Sprintf("Its code must be loaded at %#x, but the process had mapped code at %v.", s.Addr, span{m.Start, m.Limit})
	}
	return fmt.Sprintf("Its code is at offset %v in the file, but the process had mapped offset %v as code.",
		span{s.Offset, s.Offset + s.MemSize}, span{m.Offset, m.Offset + m.Limit - m.Start})
}

func firstExecutable(file *elf.File) elf.Segment {
	return file.Segments[slices.IndexFunc(file.Segments, func(s elf.Segment) bool { return s.Executable })]
}
