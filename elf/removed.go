package elf

import (
	"debug/elf"
	"slices"
)

// noteRemovedCode recognises a program from which `objcopy -R .text` took the code: no section holds its
// entry point. Its executable segment shrank with it, and is widened again as far as the next segment.
func (f *File) noteRemovedCode() {
	holdsEntry := func(s *elf.Section) bool { return s.Flags&elf.SHF_ALLOC != 0 && f.Entry-s.Addr < s.Size }
	if f.Entry == 0 || !f.HasSections() || f.headers.Section(".text") != nil || slices.ContainsFunc(f.headers.Sections, holdsEntry) {
		return
	}
	for i := 0; i+1 < len(f.Segments); i++ {
		s, next := &f.Segments[i], f.Segments[i+1]
		if s.Executable && s.Addr <= f.Entry && f.Entry < next.Addr {
			s.MemSize = next.Addr - s.Addr
			f.CodeRemoved = true
		}
	}
}
