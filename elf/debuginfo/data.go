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
	// textStart tells real code from functions that the linker discarded, which it leaves at 0 or 1.
	textStart uint64
	units     []*unit
	abbrevs   map[abbrevKey]*abbrevs
	// split holds the units of a .dwo or .dwp file by their ID.
	split map[uint64]*unit
}

// abbrevKey identifies a table of abbreviations, which units may share, by its first byte.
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
func IsSplit(file *elf.File) bool { return file.Has(".debug_info.dwo") || file.Has(".debug_cu_index") }

// Load reads a file's DWARF. Damage is recorded in the file; the error is only ever the job's.
func Load(job *platform.Job, file *elf.File) (*Data, error) {
	d := &Data{file: file, textStart: max(file.TextStart(), 2), abbrevs: map[abbrevKey]*abbrevs{}}
	if file.Order != binary.LittleEndian {
		file.Damaged(errors.New("big-endian DWARF is not read"))
		return d, nil
	}
	// In a split file, the sections that describe the source have names of their own.
	suffix := ""
	if IsSplit(file) {
		suffix = ".dwo"
	}
	var packageIndex []byte
	wanted := []struct {
		name string
		into *[]byte
	}{
		{".debug_abbrev" + suffix, &d.abbrev},
		{".debug_info", &d.info},
		{".debug_str" + suffix, &d.str},
		{".debug_str_offsets" + suffix, &d.strOffsets},
		{".debug_rnglists" + suffix, &d.rnglists},
		{".debug_line_str", &d.lineStr},
		{".debug_line", &d.line},
		{".debug_addr", &d.addr},
		{".debug_ranges", &d.ranges},
		{".debug_cu_index", &packageIndex},
	}
	names := make([]string, len(wanted))
	for i, section := range wanted {
		names[i] = section.name
	}
	contents, err := file.Sections(job, names...)
	if err != nil {
		return nil, err
	}
	for i, section := range wanted {
		if file.Truncated && contents[i] == nil && file.Has(section.name) {
			d.sections = sections{} // part of DWARF could give an inlined function's line to its caller
			return d, nil
		}
		*section.into = contents[i]
	}
	if IsSplit(file) {
		if err := d.readSplitUnits(job, packageIndex); err != nil {
			return nil, err
		}
		return d, nil
	}
	d.units = d.readUnits(&d.sections)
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
