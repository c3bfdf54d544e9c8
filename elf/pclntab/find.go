package pclntab

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"trueflame/elf"
	"trueflame/internal/platform"
)

var (
	errNoTable = errors.New("its Go function table is damaged, or from a release of Go that is too new")
	errNoTrees = errors.New("its Go module data is damaged, or from a release of Go that is too new, " +
		"so its functions are named without inlined calls or lines. A newer trueflame may read it")
)

// Find returns a file's table, or nil if it has none. What cannot be read of
// a Go binary is recorded in the file. The error is only ever the job's.
func Find(job *platform.Job, file *elf.File) (*Table, error) {
	if !file.HasCode() && !file.CodeRemoved || file.Order != binary.LittleEndian {
		return nil, nil
	}
	addr, size := file.SectionRange(".gopclntab")
	if size == 0 {
		addr, size = file.SectionRange(".data.rel.ro.gopclntab")
	}
	isGo := size > 0 || file.GoBuildID != "" || file.Has(".noptrdata")
	var t *Table
	var err error
	switch {
	case size > 0:
		t, err = load(job, file, addr, size)
	case isGo || !file.HasSections():
		t, err = scan(job, file)
	}
	switch {
	case err != nil:
		return nil, err
	case t == nil && isGo:
		file.Damaged(errNoTable)
	case t != nil && t.treesLost:
		file.Damaged(errNoTrees)
	}
	return t, nil
}

// scan looks for a header, since external linkers merge the table into .data.rel.ro.
func scan(job *platform.Job, file *elf.File) (*Table, error) {
	// A header starts with a magic number whose first byte depends on the release, then two
	// zeros, the unit of instructions and the size of a word. Search for all but that first byte.
	tail := []byte{0xff, 0xff, 0xff, 0, 0, byte(file.Arch.Modes[0].Unit()), byte(file.WordSize)}
	for _, s := range slices.Backward(file.Segments) {
		data := file.Read(s.Addr, s.FileSize)
		for at := 0; ; at++ {
			skipped := bytes.Index(data[at:], tail)
			if skipped < 0 {
				break
			}
			at += skipped
			start := at - 1
			if start < 0 || parse(file, data[start:]) == nil {
				continue
			}
			t, err := load(job, file, s.Addr+uint64(start), s.FileSize-uint64(start))
			if t != nil || err != nil {
				return t, err
			}
		}
	}
	return nil, nil
}

// load reads the table that lies within size bytes at addr, or returns nil if there is no whole one.
func load(job *platform.Job, file *elf.File, addr, size uint64) (*Table, error) {
	data, err := file.ReadRelocated(job, addr, size)
	if err != nil {
		return nil, err
	}
	t := parse(file, data)
	if t == nil {
		return nil, nil
	}
	t.addr = addr
	t.chooseLayout()
	if t.generation >= go118 {
		// moduledata lies after the table, so to find it also shows that the table is whole.
		namesAddr := addr + uint64(len(data)-len(t.names))
		words, err := t.findModule(job, addr, namesAddr)
		if err != nil || words == nil {
			return nil, err
		}
		placed, err := t.placeText(job, words)
		if err != nil || !placed {
			return nil, err
		}
		t.treesLost = !t.placeTrees(words)
	} else if file.Truncated && uint64(len(data)) < size {
		return nil, nil // part of a table would give some names without their lines and inlined calls
	}
	if !file.Executable(t.entry(0)) || !file.Executable(t.entry(t.count)-1) {
		return nil, nil
	}
	t.findWrapperID()
	return t, nil
}
