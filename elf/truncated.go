package elf

import (
	"bytes"
	"debug/elf"
	"fmt"
	"slices"
)

func (f *File) noteTruncation(raw *rawHeader) {
	f.Size = uint64(f.source.Size)
	f.StatedSize = raw.statedSize()
	f.Truncated = f.Size < f.StatedSize
	if f.Truncated {
		f.Damaged(fmt.Errorf("it is truncated: its headers describe at least %d bytes, but it was cut short at %d. Copy it again", f.StatedSize, f.Size))
	}
}

// provesToBeBinary tells a binary from a debug file once the names of their sections are lost.
//
// The program headers alone will not do. eu-strip copies them to the debug file unchanged,
// so that they point into its DWARF, which would then be read as another build's code.
// It takes some part of the file that holds what its header says.
func (f *File) provesToBeBinary(raw *rawHeader) bool {
	neverHadSections := raw.sectionHeaders().offset == 0
	if neverHadSections || slices.ContainsFunc(raw.sections(), func(s rawSection) bool { return s.isCode }) {
		return true
	}
	// objcopy does change the program headers of a debug file, to say that the code is left out.
	if slices.ContainsFunc(f.Segments, func(s Segment) bool { return s.Executable && s.FileSize < s.MemSize }) {
		return false
	}
	for _, p := range f.headers.Progs {
		if p.Type == elf.PT_INTERP {
			path, rest, ends := bytes.Cut(readSmall(p.Open()), []byte{0})
			return ends && bytes.HasPrefix(path, []byte("/")) && len(bytes.Trim(rest, "\x00")) == 0
		}
	}
	// The index of unwind tables starts with its version and three encodings, the same from every linker.
	hasUnwindIndex := slices.ContainsFunc(f.headers.Progs, func(p *elf.Prog) bool {
		return p.Type == elf.PT_GNU_EH_FRAME && bytes.HasPrefix(readSmall(p.Open()), []byte{1, 0x1b, 0x03, 0x3b})
	})
	// A static Go program has neither of those, but its note was found where its program header says.
	return hasUnwindIndex || f.GoBuildID != ""
}
