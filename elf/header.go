package elf

import (
	"debug/elf"
	"encoding/binary"

	"trueflame/internal/platform"
)

// headerFields says where one class of ELF keeps the fields that locate its parts.
// debug/elf does not show them, and refuses a file whose parts are missing.
type headerFields struct {
	headerSize int
	// Offsets in the file header. Each table's entry count follows its entry size.
	programTable, programEntrySize int // e_phoff, e_phentsize
	sectionTable, sectionEntrySize int // e_shoff, e_shentsize
	// Offsets in a program header.
	segmentOffset, segmentSize int // p_offset, p_filesz
	// Offsets in a section header.
	sectionOffset, sectionSize int // sh_offset, sh_size
	wordSize                   int
}

var (
	fields32 = headerFields{
		headerSize: 52, programTable: 0x1c, programEntrySize: 0x2a, sectionTable: 0x20, sectionEntrySize: 0x2e,
		segmentOffset: 4, segmentSize: 16, sectionOffset: 16, sectionSize: 20, wordSize: 4,
	}
	fields64 = headerFields{
		headerSize: 64, programTable: 0x20, programEntrySize: 0x36, sectionTable: 0x28, sectionEntrySize: 0x3a,
		segmentOffset: 8, segmentSize: 32, sectionOffset: 24, sectionSize: 32, wordSize: 8,
	}
)

// rawHeader is the file header in its bytes, padded with zeros if the file ends inside it.
type rawHeader struct {
	headerFields
	source platform.File
	order  binary.ByteOrder
	bytes  [64]byte
}

func readRawHeader(source platform.File) *rawHeader {
	h := &rawHeader{headerFields: fields32, source: source, order: binary.LittleEndian}
	_, _ = source.ReadAt(h.bytes[:], 0) // statedSize finds out if the read was short
	if elf.Class(h.bytes[elf.EI_CLASS]) == elf.ELFCLASS64 {
		h.headerFields = fields64
	}
	if elf.Data(h.bytes[elf.EI_DATA]) == elf.ELFDATA2MSB {
		h.order = binary.BigEndian
	}
	return h
}

func (h *rawHeader) word(data []byte, at int) uint64 {
	if h.wordSize == 4 {
		return uint64(h.order.Uint32(data[at:]))
	}
	return h.order.Uint64(data[at:])
}

// headerTable is the table of program headers or that of section headers.
type headerTable struct{ offset, entrySize, count uint64 }

func (h *rawHeader) table(offsetField, entrySizeField int) headerTable {
	return headerTable{
		offset:    h.word(h.bytes[:], offsetField),
		entrySize: uint64(h.order.Uint16(h.bytes[entrySizeField:])),
		count:     uint64(h.order.Uint16(h.bytes[entrySizeField+2:])),
	}
}

func (h *rawHeader) programHeaders() headerTable { return h.table(h.programTable, h.programEntrySize) }
func (h *rawHeader) sectionHeaders() headerTable { return h.table(h.sectionTable, h.sectionEntrySize) }

func (t headerTable) end() uint64 { return endOf(t.offset, t.count*t.entrySize) }

// entries returns the first n bytes of each of a table's entries, as far as the file holds them.
func (h *rawHeader) entries(table headerTable, n int) [][]byte {
	var entries [][]byte
	for i := range table.count {
		entry := make([]byte, n)
		if got, _ := h.source.ReadAt(entry, int64(table.offset+i*table.entrySize)); got < n {
			break
		}
		entries = append(entries, entry)
	}
	return entries
}

// rawSection is a section that has content in the file.
type rawSection struct {
	start, end     uint64
	isCode, isNote bool
}

func (h *rawHeader) sections() []rawSection {
	const typeField, flagsField = 4, 8 // sh_type and sh_flags, in both classes
	var sections []rawSection
	for _, entry := range h.entries(h.sectionHeaders(), h.sectionSize+h.wordSize) {
		kind := elf.SectionType(h.order.Uint32(entry[typeField:]))
		if kind == elf.SHT_NULL || kind == elf.SHT_NOBITS {
			continue
		}
		sections = append(sections, rawSection{
			start:  h.word(entry, h.sectionOffset),
			isNote: kind == elf.SHT_NOTE,
			end:    endOf(h.word(entry, h.sectionOffset), h.word(entry, h.sectionSize)),
			isCode: elf.SectionFlag(h.word(entry, flagsField))&elf.SHF_EXECINSTR != 0,
		})
	}
	return sections
}

// statedSize returns how long the file must be to hold all that its remaining headers describe.
//
// Segments count only where the file never had sections, as after sstrip. A debug
// file keeps the program headers of its binary, which may well reach past its own end.
func (h *rawHeader) statedSize() uint64 {
	size := max(uint64(h.headerSize), h.programHeaders().end())
	sectionHeaders := h.sectionHeaders()
	if sectionHeaders.offset == 0 {
		for _, entry := range h.entries(h.programHeaders(), h.segmentSize+h.wordSize) {
			if elf.ProgType(h.order.Uint32(entry)) == elf.PT_LOAD {
				size = max(size, endOf(h.word(entry, h.segmentOffset), h.word(entry, h.segmentSize)))
			}
		}
		return size
	}
	sectionHeaders.count = max(sectionHeaders.count, 1) // a count too large for the file header is given as 0
	size = max(size, sectionHeaders.end())
	for _, s := range h.sections() {
		size = max(size, s.end)
	}
	return size
}

// endOf returns 0 for a part that is empty, or that lies where no file reaches:
// that is a damaged header, not a sign that bytes are missing.
func endOf(offset, size uint64) uint64 {
	const largestFile = 1 << 40
	if size == 0 || offset > largestFile || size > largestFile {
		return 0
	}
	return offset + size
}

// withoutSections reads as the file would if its header named no sections.
type withoutSections struct{ *rawHeader }

func (w withoutSections) ReadAt(p []byte, off int64) (int, error) {
	n, err := w.source.ReadAt(p, off)
	hide := func(field, size int) {
		from := max(int64(field)-off, 0)
		to := min(int64(field+size)-off, int64(n))
		if from < to {
			clear(p[from:to])
		}
	}
	hide(w.sectionTable, w.wordSize) // e_shoff
	hide(w.sectionEntrySize+2, 4)    // e_shnum and e_shstrndx
	return n, err
}
