package elf

import (
	"bytes"
	"debug/elf"
	"sort"
)

// usualFrameIndex is how linkers start .eh_frame_hdr: version 1, then the encodings of its pointer
// to .eh_frame (4 bytes, from itself), its count (4 bytes) and its rows (4 bytes, from the header).
var usualFrameIndex = []byte{1, 0x1b, 0x03, 0x3b}

// UnwoundRange returns the range of code that one entry of .eh_frame describes, which is a function
// or its cold part. Stripping leaves these entries, since exceptions need them.
//
// The entry is found through .eh_frame_hdr, whose sorted rows each hold a function's start and its entry's place.
func (f *File) UnwoundRange(addr uint64) (start, end uint64, ok bool) {
	const headerSize, rowSize = 12, 8
	index := f.frameIndex()
	if index == nil || !bytes.Equal(f.Read(index.Vaddr, 4), usualFrameIndex) {
		return 0, 0, false
	}
	rows := min(f.int32At(index.Vaddr+8), index.Filesz/rowSize, MaxSectionSize/rowSize)
	cell := func(row, column int) uint64 {
		return index.Vaddr + f.int32At(index.Vaddr+headerSize+uint64(row*rowSize+4*column))
	}
	row := sort.Search(int(rows), func(row int) bool { return cell(row, 0) > addr }) - 1
	if row < 0 {
		return 0, 0, false
	}
	// After its length and a link, an entry repeats the start and gives the size. Their encoding
	// is declared elsewhere, but if the start reads right as 4 bytes from itself, it is that one.
	start, startField := cell(row, 0), cell(row, 1)+8
	end = start + f.int32At(startField+4)
	isUsualEncoding := startField+f.int32At(startField) == start
	return start, end, isUsualEncoding && addr < end && f.Executable(start) && f.Executable(end-1)
}

func (f *File) frameIndex() *elf.Prog {
	for _, p := range f.headers.Progs {
		if p.Type == elf.PT_GNU_EH_FRAME {
			return p
		}
	}
	return nil
}

// int32At extends the sign of 4 bytes, so that adding them to an address wraps. It is 0 outside the file.
func (f *File) int32At(addr uint64) uint64 {
	data := f.Read(addr, 4)
	if len(data) < 4 {
		return 0
	}
	return uint64(int32(f.Order.Uint32(data)))
}
