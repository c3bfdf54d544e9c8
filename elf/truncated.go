package elf

import (
	"debug/elf"
	"encoding/binary"
	"fmt"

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

// statedSize returns how long the file must be to hold all that its remaining headers describe.
//
// Segments count only where the file never had sections, as after sstrip. A debug
// file keeps the program headers of its binary, which may well reach past its own end.
func (h *rawHeader) statedSize() uint64 {
	programs := h.table(h.programTable, h.programEntrySize)
	sections := h.table(h.sectionTable, h.sectionEntrySize)
	if sections.offset == 0 {
		isLoaded := func(entry []byte) bool { return elf.ProgType(h.order.Uint32(entry)) == elf.PT_LOAD }
		return max(uint64(h.headerSize), programs.end(), h.contentEnd(programs, h.segmentOffset, h.segmentSize, isLoaded))
	}
	sections.count = max(sections.count, 1) // a count too large for the file header is given as 0
	hasContent := func(entry []byte) bool {
		kind := elf.SectionType(h.order.Uint32(entry[4:]))
		return kind != elf.SHT_NULL && kind != elf.SHT_NOBITS
	}
	return max(uint64(h.headerSize), programs.end(), sections.end(), h.contentEnd(sections, h.sectionOffset, h.sectionSize, hasContent))
}

func (t headerTable) end() uint64 { return endOf(t.offset, t.count*t.entrySize) }

// contentEnd returns where the last of the parts that a table describes ends.
func (h *rawHeader) contentEnd(table headerTable, offsetField, sizeField int, counts func(entry []byte) bool) uint64 {
	entry := make([]byte, sizeField+h.wordSize)
	end := uint64(0)
	for i := range table.count {
		n, _ := h.source.ReadAt(entry, int64(table.offset+i*table.entrySize))
		if n < len(entry) {
			break
		}
		if counts(entry) {
			end = max(end, endOf(h.word(entry, offsetField), h.word(entry, sizeField)))
		}
	}
	return end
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

// truncation returns an error if the file is shorter than its headers say.
func (h *rawHeader) truncation() error {
	stated := h.statedSize()
	if stated <= uint64(h.source.Size) {
		return nil
	}
	return fmt.Errorf("it is truncated: its headers describe at least %d bytes, but it was cut short at %d. Copy it again", stated, h.source.Size)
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
