package elf

import (
	"bytes"
	"debug/elf"
	"fmt"
	"io"
	"slices"

	"github.com/ulikunitz/xz"

	"trueflame/internal/platform"
)

// maxMiniDebugInfo bounds .gnu_debugdata, which holds only a symbol table.
const maxMiniDebugInfo = 256 << 20

// Symbols returns the functions of .symtab, .dynsym, MiniDebugInfo and the PLT.
func (f *File) Symbols(job *platform.Job) (*SymbolTable, error) {
	if f.symbols != nil {
		return f.symbols, nil
	}
	t := &SymbolTable{markers: map[string]uint64{}}
	dynamic, err := f.readSymtab(job, elf.SHT_DYNSYM)
	if err != nil {
		return nil, err
	}
	full, err := f.readSymtab(job, elf.SHT_SYMTAB)
	if err != nil {
		return nil, err
	}
	if full.count() == 0 {
		full, err = f.readMiniDebugInfo(job)
		if err != nil {
			return nil, err
		}
	}
	stubs, err := f.pltStubs(job, dynamic)
	if err != nil {
		return nil, err
	}
	t.symbols = append(make([]Symbol, 0, len(stubs)+dynamic.count()+full.count()), stubs...)
	t.add(dynamic)
	unsized := t.add(full)
	t.index()
	t.extend(unsized)
	f.symbols = t
	return t, nil
}

// rawSymtab is a symbol table still in its bytes: debug/elf would make a string of every name.
type rawSymtab struct {
	file             *File
	entries, strings []byte
}

type rawSymbol struct {
	name        []byte
	value, size uint64
	info        uint8
	section     int
}

func (f *File) readSymtab(job *platform.Job, kind elf.SectionType) (rawSymtab, error) {
	s := f.headers.SectionByType(kind)
	if s == nil || int(s.Link) >= len(f.headers.Sections) {
		return rawSymtab{}, nil
	}
	contents, err := f.readSections(job, s, f.headers.Sections[s.Link])
	if err != nil {
		return rawSymtab{}, err
	}
	return rawSymtab{file: f, entries: contents[0], strings: contents[1]}, nil
}

func (f *File) readMiniDebugInfo(job *platform.Job) (rawSymtab, error) {
	contents, err := f.Sections(job, ".gnu_debugdata")
	if err != nil || contents[0] == nil {
		return rawSymtab{}, err
	}
	inner, err := openXZ(contents[0])
	if err != nil {
		f.Damaged(fmt.Errorf("its MiniDebugInfo cannot be read: %w", err))
		return rawSymtab{}, nil
	}
	return inner.readSymtab(job, elf.SHT_SYMTAB)
}

func openXZ(packed []byte) (*File, error) {
	r, err := xz.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(r, maxMiniDebugInfo))
	if err != nil {
		return nil, err
	}
	return Open(platform.Bytes("MiniDebugInfo", data))
}

func (r rawSymtab) count() int {
	if r.file == nil {
		return 0
	}
	return len(r.entries) / r.entrySize()
}

func (r rawSymtab) entrySize() int { return 8 + 2*r.file.WordSize }

func (r rawSymtab) at(i int) rawSymbol {
	f := r.file
	e := r.entries[i*r.entrySize():]
	s := rawSymbol{name: r.strings[min(int(f.Order.Uint32(e)), len(r.strings)):]}
	if f.WordSize == 4 { // Elf32_Sym and Elf64_Sym order their fields differently
		s.value, s.size = f.Word(e[4:]), f.Word(e[8:])
		s.info = e[12]
		s.section = int(f.Order.Uint16(e[14:]))
	} else {
		s.info = e[4]
		s.section = int(f.Order.Uint16(e[6:]))
		s.value, s.size = f.Word(e[8:]), f.Word(e[16:])
	}
	return s
}

// add takes a table's functions. It returns those that have no size, ending at
// their section's end, if the table is full enough to tell where they stop.
func (t *SymbolTable) add(table rawSymtab) (unsized []Symbol) {
	hasLocals := false
	for i := range table.count() {
		raw := table.at(i)
		sections, architecture := table.file.headers.Sections, table.file.Arch
		inCode := raw.section < len(sections) && sections[raw.section].Flags&elf.SHF_EXECINSTR != 0
		// $a, $t, $d and $x are no names: they mark the kind of code that follows.
		isNamed := len(raw.name) > 0 && raw.name[0] != 0 && raw.name[0] != '$'
		if !inCode || !isNamed {
			continue
		}
		s := Symbol{Start: raw.value, Mode: architecture.Modes[0], name: raw.name, rank: rankOf(raw.info)}
		kind := elf.ST_TYPE(raw.info)
		isFunction := kind == elf.STT_FUNC || kind == elf.STT_GNU_IFUNC
		isLabel := kind == elf.STT_NOTYPE
		isLocal := elf.ST_BIND(raw.info) == elf.STB_LOCAL
		if isFunction && s.Start&architecture.ModeBit != 0 {
			s.Start &^= architecture.ModeBit
			s.Mode = architecture.Modes[1]
		}
		hasLocals = hasLocals || isFunction && isLocal
		switch {
		case raw.size > 0 && (isFunction || isLabel):
			s.End = s.Start + raw.size
			t.symbols = append(t.symbols, s)
		case raw.size == 0 && slices.Contains([]string{"_text", "_stext"}, s.Name()):
			t.markers[s.Name()] = s.Start
		case isFunction, isLabel && !isLocal && !isBoundary(s.rawName()):
			s.End = sections[raw.section].Addr + sections[raw.section].Size
			unsized = append(unsized, s)
		}
	}
	if !hasLocals { // stripped static functions may follow any of them
		return nil
	}
	return unsized
}

// isBoundary recognises linker-made labels such as __start_foo and _etext.
func isBoundary(name []byte) bool { return name[0] == '_' && string(name) != "_start" }

func rankOf(info uint8) aliasRank {
	switch elf.ST_BIND(info) {
	case elf.STB_GLOBAL:
		return rankGlobal
	case elf.STB_WEAK:
		return rankWeak
	default:
		return rankLocal
	}
}

// extend adds the symbols that have no size, as hand-written assembly often has
// none. Each runs up to the next symbol.
func (t *SymbolTable) extend(unsized []Symbol) {
	unsized = slices.DeleteFunc(unsized, func(s Symbol) bool { return t.At(s.Start) != nil })
	if len(unsized) == 0 {
		return
	}
	others := SymbolTable{symbols: unsized}
	others.index()
	for i := range unsized {
		for _, table := range []*SymbolTable{t, &others} {
			if next := table.after(unsized[i].Start); next < len(table.symbols) {
				unsized[i].End = min(unsized[i].End, table.symbols[next].Start)
			}
		}
	}
	t.symbols = append(t.symbols, unsized...)
	t.index()
}
