// Package debuginfo resolves addresses through DWARF 2 to 5, with inlined
// calls, dwz multifiles and split units.
//
// debug/dwarf follows neither dwz nor split DWARF, and allocates for every
// entry it passes. This reader decodes only the units that hold the addresses
// asked for, skips entries by their abbreviation's size, and sweeps each table once.
package debuginfo

import (
	"encoding/binary"
	"errors"
	"sort"

	"trueflame/elf"
	"trueflame/internal/platform"
)

// sections are the parts of DWARF needed for names and lines. Location lists are never read.
type sections struct {
	info, abbrev, str, strOffsets, lineStr, line, addr, ranges, rnglists []byte
}

// Data is the DWARF of one file.
type Data struct {
	sections
	file *elf.File
	// textStart tells real code from functions that the linker discarded, which stay at 0.
	textStart uint64
	units     []*unit
	abbrevs   map[abbrevKey]*abbrevs
	// split holds the units of a .dwo or .dwp file by their ID.
	split map[uint64]*unit
}

type abbrevKey struct {
	table *byte
	encoding
}

// Supplements are the other files that a file's DWARF refers to.
type Supplements struct {
	// Alt is the dwz multifile, or nil.
	Alt *Data
	// Split are .dwo and .dwp files.
	Split []*Data
}

// Present tells whether a file has DWARF of its own, without reading it.
func Present(file *elf.File) bool { return file.Has(".debug_info") }

// IsSplit tells whether a file is a .dwo or .dwp file.
func IsSplit(file *elf.File) bool { return file.Has(".debug_info.dwo") }

// Load reads a file's DWARF. Damage is recorded in the file; the error is only ever the job's.
func Load(job *platform.Job, file *elf.File) (*Data, error) {
	d := &Data{file: file, textStart: max(file.TextStart(), 2), abbrevs: map[abbrevKey]*abbrevs{}}
	if file.Order != binary.LittleEndian {
		file.Damaged(errors.New("big-endian DWARF is not read"))
		return d, nil
	}
	names := []string{
		".debug_abbrev", ".debug_info", ".debug_str", ".debug_str_offsets", ".debug_rnglists",
		".debug_line_str", ".debug_line", ".debug_addr", ".debug_ranges",
	}
	if IsSplit(file) {
		for i := range names[:5] {
			names[i] += ".dwo"
		}
		names[5] = ".debug_cu_index"
	}
	s, err := file.Sections(job, names...)
	if err != nil {
		return nil, err
	}
	d.sections = sections{abbrev: s[0], info: s[1], str: s[2], strOffsets: s[3], rnglists: s[4], line: s[6], addr: s[7], ranges: s[8]}
	if IsSplit(file) {
		d.readSplitUnits(s[5])
	} else {
		d.lineStr = s[5]
		d.units = d.readUnits(&d.sections)
	}
	return d, nil
}

func (d *Data) damaged() {
	d.file.Damaged(errors.New("part of its DWARF is damaged, so some frames may lack names or lines"))
}

// unitAt returns the unit that holds an offset of .debug_info, or nil.
func (d *Data) unitAt(offset uint64) *unit {
	if d == nil {
		return nil
	}
	i := sort.Search(len(d.units), func(i int) bool { return uint64(d.units[i].end) > offset })
	if i == len(d.units) || offset < uint64(d.units[i].first) {
		return nil
	}
	return d.units[i]
}
