// Package pclntab reads the function table that every Go binary carries, stripped
// or not, from Go 1.2 on. debug/gosym gives no inline trees, stack deltas or
// flags, and has to be told where the text starts.
//
// The layouts follow runtime/symtab.go and runtime/runtime2.go of each release.
// Reads outside the table give zeros, so a damaged one names less but never panics.
package pclntab

import (
	"bytes"
	"encoding/binary"
	"sort"

	"trueflame/elf"
)

// generation is a table's magic number, and names the release that brought it.
type generation int

const (
	go12 generation = iota
	go116
	go118
	go120
)

var generations = map[uint32]generation{0xfffffffb: go12, 0xfffffffa: go116, 0xfffffff0: go118, 0xfffffff1: go120}

// Table is the function table of one binary. An address leads through its parts like this:
//
//	funcIndex   rows of an entry and an offset, in order of address, and the end of the last function
//	funcs       at that offset, the function's record, which has offsets into names and pcTables
//	pcTables    for each address in the function: its line, file number, inlined call and SP
//	units       for each file number, an offset into files
type Table struct {
	file       *elf.File
	generation generation
	// Quantum is the size that all instructions are a multiple of.
	Quantum uint64
	word    int
	count   int

	// data is the whole table, which lies at addr.
	data []byte
	addr uint64
	// The parts of the table. Before Go 1.16 most offsets count from its start.
	names, units, files, pcTables, funcs, funcIndex []byte

	// module is known from Go 1.18 on, when entries became offsets.
	module module
	layout layout
	// treesLost is set if no word of moduledata leads to the inline trees.
	treesLost bool
	// wrapperID is the funcID of wrappers, or 0 before there was one.
	wrapperID uint8
	// strings interns names and paths by where they lie in the table.
	strings map[*byte]string
}

func u32(data []byte, at int) uint32 {
	if at < 0 || at+4 > len(data) {
		return 0
	}
	return binary.LittleEndian.Uint32(data[at:])
}

func u8(data []byte, at int) uint8 {
	if at < 0 || at >= len(data) {
		return 0
	}
	return data[at]
}

func from(data []byte, at uint64) []byte { return data[min(at, uint64(len(data))):] }

func (t *Table) wordAt(data []byte, at int) uint64 {
	if t.word == 4 {
		return uint64(u32(data, at))
	}
	return uint64(u32(data, at)) | uint64(u32(data, at+4))<<32
}

func (t *Table) stringAt(data []byte, at uint32) string {
	if uint64(at) >= uint64(len(data)) {
		return ""
	}
	s, ok := t.strings[&data[at]]
	if !ok {
		raw, _, _ := bytes.Cut(data[at:], []byte{0})
		s = string(raw)
		t.strings[&data[at]] = s
	}
	return s
}

// minTableSize is enough for the header of every release.
const minTableSize = 80

// parse reads a table's header, and returns nil if data does not start with a plausible one.
func parse(file *elf.File, data []byte) *Table {
	gen, ok := generations[u32(data, 0)]
	if !ok || len(data) < minTableSize {
		return nil
	}
	// The magic number is followed by two zeros, two sizes of one byte each, and then words.
	quantum, wordSize := data[6], int(data[7])
	knownQuantum := quantum == 1 || quantum == 4
	if data[4] != 0 || data[5] != 0 || !knownQuantum || wordSize != file.WordSize {
		return nil
	}
	t := &Table{file: file, data: data, generation: gen, Quantum: uint64(quantum), word: wordSize, strings: map[*byte]string{}}
	field := func(i int) uint64 { return t.wordAt(data, 8+i*t.word) }
	count := field(0)
	if count == 0 || count > uint64(len(data)/8) {
		return nil
	}
	t.count = int(count)
	if gen == go12 {
		t.names, t.pcTables, t.funcs, t.files = data, data, data, data
		t.funcIndex = data[8+t.word:]
		fileListOffset := u32(t.funcIndex, (2*t.count+1)*t.word) // it follows the index
		t.units = from(data, uint64(fileListOffset))
	} else {
		// The parts' offsets follow the counts of functions and files and, from Go 1.18, the start of the text.
		first := 2
		if gen >= go118 {
			first = 3
		}
		t.names = from(data, field(first))
		t.units = from(data, field(first+1))
		t.files = from(data, field(first+2))
		t.pcTables = from(data, field(first+3))
		t.funcs = from(data, field(first+4))
		t.funcIndex = t.funcs
	}
	if len(t.funcIndex) < (2*t.count+1)*t.entrySize() {
		return nil
	}
	return t
}

// entrySize is the size of a function's entry field, and of each half of an index row.
func (t *Table) entrySize() int {
	if t.generation >= go118 {
		return 4
	}
	return t.word
}

// entry returns where the i'th function starts. For i equal to the count, it is where the last one ends.
func (t *Table) entry(i int) uint64 {
	if t.generation >= go118 {
		return t.module.textAddr(u32(t.funcIndex, 8*i))
	}
	return t.wordAt(t.funcIndex, 2*i*t.word)
}

// read returns bytes of the binary. From Go 1.26, inline trees are inside the table.
func (t *Table) read(addr, n uint64) []byte {
	if rest := from(t.data, addr-t.addr); n <= uint64(len(rest)) {
		return rest[:n]
	}
	return t.file.Read(addr, n)
}

// CoversText tells whether all of the binary's code is Go's.
func (t *Table) CoversText() bool {
	const padding = 64
	start, size := t.file.SectionRange(".text")
	linkedWithC := t.file.Has(".plt") || t.file.Has(".init")
	spansText := t.entry(0) == start && t.entry(t.count)+padding >= start+size
	return spansText && !linkedWithC
}

// KnowsInlining tells whether chains have their inlined calls and lines. If not, each is one bare function.
func (t *Table) KnowsInlining() bool { return !t.treesLost }

// Len returns the number of functions.
func (t *Table) Len() int { return t.count }

// Func returns the i'th function in order of address.
func (t *Table) Func(i int) Func {
	size := t.entrySize()
	offset := uint64(u32(t.funcIndex, (2*i+1)*size))
	return Func{table: t, Entry: t.entry(i), Limit: t.entry(i + 1), offset: offset, fields: from(t.funcs, offset+uint64(size))}
}

// Named looks through all functions for one.
func (t *Table) Named(name string) (Func, bool) {
	terminated := append([]byte(name), 0)
	for i := range t.count {
		f := t.Func(i)
		if bytes.HasPrefix(from(t.names, uint64(f.field(fieldName))), terminated) {
			return f, true
		}
	}
	return Func{}, false
}

// At returns the function at an address. C code that the Go linker placed among Go's has none.
func (t *Table) At(pc uint64) (Func, bool) {
	i := sort.Search(t.count+1, func(i int) bool { return t.entry(i) > pc }) - 1
	if i < 0 || i >= t.count {
		return Func{}, false
	}
	f := t.Func(i)
	return f, f.field(fieldPCLine) != 0
}
