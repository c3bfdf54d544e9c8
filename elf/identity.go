package elf

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"hash/crc32"
	"io"
	"slices"

	"trueflame/internal/platform"
)

// Identity is what a file says about itself and the files it belongs with.
type Identity struct {
	// BuildID is the GNU build ID in lower-case hexadecimal.
	BuildID   string
	GoBuildID string
	// DebugLink names the separate debug file, and DebugLinkCRC is its checksum.
	DebugLink    string
	DebugLinkCRC uint32
	// AltBuildID is the ID of the dwz multifile that this file's DWARF refers to.
	AltBuildID string
	// Library is set for a shared library, as opposed to a program.
	Library bool

	checksum *uint32
}

const (
	noteGNUBuildID = 3
	noteGoBuildID  = 4
	// maxSmallSection bounds the reading of notes and links, which are tens of bytes.
	maxSmallSection = 1 << 16
)

func readSmall(r io.Reader) []byte {
	data, _ := io.ReadAll(io.LimitReader(r, maxSmallSection)) // a short read leaves the identity unknown
	return data
}

func (f *File) readIdentity() {
	h := f.headers
	for _, s := range h.Sections {
		switch {
		case s.Type == elf.SHT_NOTE:
			f.readNotes(readSmall(s.Open()))
		case s.Name == ".gnu_debuglink":
			f.readDebugLink(readSmall(s.Open()))
		case s.Name == ".gnu_debugaltlink":
			_, id, _ := bytes.Cut(readSmall(s.Open()), []byte{0})
			f.AltBuildID = hex.EncodeToString(id)
		case s.Name == ".debug_sup":
			f.readSupplementLink(readSmall(s.Open()))
		}
	}
	for _, p := range h.Progs {
		if p.Type == elf.PT_NOTE && len(h.Sections) == 0 {
			f.readNotes(readSmall(p.Open()))
		}
	}
	// Go puts its section headers first and their names last, and no program header covers its GNU note.
	if len(h.Sections) == 0 {
		for _, s := range readRawHeader(f.source).sections() {
			if s.isNote && s.end > 0 {
				f.readNotes(readSmall(f.source.Section(int64(s.start), int64(s.end-s.start))))
			}
		}
	}
	f.Library = f.Relocatable && !f.isPIE()
}

// readDebugLink reads a file name that ends in NUL, padding, and a CRC of 4 bytes.
func (f *File) readDebugLink(data []byte) {
	name, rest, _ := bytes.Cut(data, []byte{0})
	if len(rest) >= 4 {
		f.DebugLink = string(name)
		f.DebugLinkCRC = f.Order.Uint32(rest[len(rest)-4:])
	}
}

// readSupplementLink reads DWARF 5's form of the dwz link, which both files carry:
// a version, a flag for the multifile, a name, and a checksum after its length.
func (f *File) readSupplementLink(data []byte) {
	if len(data) < 3 {
		return
	}
	_, checksum, _ := bytes.Cut(data[3:], []byte{0})
	id := hex.EncodeToString(checksum[min(1, len(checksum)):])
	isMultifile := data[2] != 0
	if isMultifile {
		f.BuildID = id
	} else {
		f.AltBuildID = id
	}
}

func (f *File) isPIE() bool {
	if names, _ := f.headers.DynString(elf.DT_SONAME); len(names) > 0 {
		return false // libc has an interpreter too
	}
	flags, _ := f.headers.DynValue(elf.DT_FLAGS_1)
	markedPIE := len(flags) > 0 && flags[0]&uint64(elf.DF_1_PIE) != 0
	hasInterpreter := slices.ContainsFunc(f.headers.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
	return markedPIE || hasInterpreter
}

// readNotes reads notes, each of which is two sizes and a type of 4 bytes each, a name and a description.
func (f *File) readNotes(data []byte) {
	padded := func(n uint64) uint64 { return (n + 3) &^ 3 }
	for len(data) >= 12 {
		nameSize, descSize := uint64(f.Order.Uint32(data)), uint64(f.Order.Uint32(data[4:]))
		kind := f.Order.Uint32(data[8:])
		descAt := 12 + padded(nameSize)
		if descAt+descSize > uint64(len(data)) {
			return
		}
		name := string(bytes.TrimRight(data[12:12+nameSize], "\x00"))
		desc := data[descAt : descAt+descSize]
		switch {
		case name == "GNU" && kind == noteGNUBuildID:
			f.BuildID = hex.EncodeToString(desc)
		case name == "Go" && kind == noteGoBuildID:
			f.GoBuildID = string(bytes.TrimRight(desc, "\x00"))
		}
		data = data[min(descAt+padded(descSize), uint64(len(data))):]
	}
}

// Checksum returns the CRC that a .gnu_debuglink to this file would hold. It reads the whole file.
func (f *File) Checksum(job *platform.Job) (uint32, error) {
	if f.checksum == nil {
		sum := crc32.NewIEEE()
		chunk := make([]byte, readChunk)
		for off := int64(0); off < f.source.Size; off += readChunk {
			if err := job.Step("Checking "+f.source.Name, off, f.source.Size); err != nil {
				return 0, err
			}
			n, _ := f.source.ReadAt(chunk, off) // a short read gives a checksum that matches nothing
			sum.Write(chunk[:n])
		}
		f.checksum = new(sum.Sum32())
	}
	return *f.checksum, nil
}
