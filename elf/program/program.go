package program

import (
	"trueflame/elf"
	"trueflame/elf/code"
	"trueflame/elf/pclntab"
	"trueflame/internal/platform"
)

// Program is one build, from all the files known to belong to it.
type Program struct {
	// Binary is the first of Parts, and has the code if any has.
	*Binary
	Parts []*Binary
	// Go is nil unless the program holds Go code.
	Go *pclntab.Table

	// onlyGo is set where no other table could add a name, and so none is read.
	onlyGo  bool
	symbols []*elf.SymbolTable
	exits   map[uint64]*Exits
	audits  map[uint64]*Assembly
	// starts has the result of markStarts for each function's entry.
	starts map[uint64][]bool
}

// New joins files that belong to one build.
func New(job *platform.Job, parts ...*Binary) (*Program, error) {
	p := &Program{Binary: parts[0], Parts: parts, exits: map[uint64]*Exits{}, audits: map[uint64]*Assembly{}, starts: map[uint64][]bool{}}
	var err error
	p.Go, err = p.GoTable(job)
	if err != nil {
		return nil, err
	}
	p.onlyGo = p.Go != nil && p.Go.CoversText()
	for _, part := range parts {
		if part.Supplement() || p.onlyGo {
			continue
		}
		table, err := part.Symbols(job)
		if err != nil {
			return nil, err
		}
		p.symbols = append(p.symbols, table)
	}
	return p, nil
}

// HasCode tells whether there is machine code that stacks can be checked against.
// A truncated binary's code is not enough: which callers need follow no call is known only
// from its functions, so those must have survived too, or have come with another file.
func (p *Program) HasCode() bool {
	if !p.Binary.HasCode() {
		return false
	}
	if !p.Truncated || p.Go != nil {
		return true
	}
	return !p.MayHaveLostGoTable() && !p.Stripped()
}

// MayHaveLostGoTable tells whether a truncated file may hold Go code, though no table was found in it.
func (p *Program) MayHaveLostGoTable() bool {
	return p.Truncated && p.Go == nil && (p.GoBuildID != "" || !p.SegmentsIntact())
}

// Func is a function as it lies in memory, whatever was inlined into it.
type Func struct {
	Start, End uint64
	// Name is the raw symbol.
	Name string
	Mode code.Mode
	// Go is set for a function in Go's table.
	Go *pclntab.Func
}

// Contains tells whether the function holds an address.
func (f Func) Contains(addr uint64) bool { return addr >= f.Start && addr < f.End }

// FuncAt returns the function that holds an address.
func (p *Program) FuncAt(addr uint64) (Func, bool) {
	if p.Go != nil {
		if f, ok := p.Go.At(addr); ok {
			return p.goFunc(f), true
		}
	}
	s := p.symbolAt(addr)
	if s == nil {
		return Func{}, false
	}
	return Func{Start: s.Start, End: s.End, Name: s.Name(), Mode: s.Mode}, true
}

func (p *Program) goFunc(f pclntab.Func) Func {
	return Func{Start: f.Entry, End: f.Limit, Name: f.Name(), Mode: p.Arch.Modes[0], Go: &f}
}

// IsGo tells whether an address is in Go's table.
func (p *Program) IsGo(addr uint64) bool {
	if p.Go == nil {
		return false
	}
	_, ok := p.Go.At(addr)
	return ok
}

func (p *Program) symbolAt(addr uint64) *elf.Symbol {
	for _, table := range p.symbols {
		if s := table.At(addr); s != nil {
			return s
		}
	}
	return nil
}

// Aliases returns every symbol of the function at an address.
func (p *Program) Aliases(addr uint64) []string {
	var names []string
	for _, table := range p.symbols {
		names = append(names, table.Aliases(addr)...)
	}
	return names
}

// Marker returns the address of a kernel's "_text" or "_stext".
func (p *Program) Marker(name string) (uint64, bool) {
	for _, table := range p.symbols {
		if addr, ok := table.Marker(name); ok {
			return addr, true
		}
	}
	return 0, false
}

// modesAt returns the instruction sets that an address may be in. Only a symbol tells which of several it is.
func (p *Program) modesAt(addr uint64) []code.Mode {
	if len(p.Arch.Modes) > 1 {
		if f, ok := p.FuncAt(addr); ok {
			return []code.Mode{f.Mode}
		}
	}
	return p.Arch.Modes
}
