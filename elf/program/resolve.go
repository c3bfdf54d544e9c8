package program

import (
	"slices"
	"strings"

	"trueflame/elf"
	"trueflame/elf/debuginfo"
	"trueflame/elf/pclntab"
	"trueflame/internal/platform"
)

// chains collects the answers in a few large blocks instead of one allocation each.
type chains struct {
	at    [][]elf.Frame
	block []elf.Frame
}

func (c *chains) set(i int, chain []elf.Frame) {
	if len(chain) > cap(c.block)-len(c.block) {
		c.block = make([]elf.Frame, 0, max(1024, len(chain)))
	}
	start := len(c.block)
	c.block = append(c.block, chain...)
	c.at[i] = slices.Clip(c.block[start:])
}

// Resolve returns the chain at each of sorted, distinct addresses, empty where
// there is none. Go's table answers first, then DWARF, then the symbol tables;
// DWARF is not read unless an address needs it.
func (p *Program) Resolve(job *platform.Job, addresses []uint64) ([][]elf.Frame, error) {
	found := &chains{at: make([][]elf.Frame, len(addresses))}
	if err := p.resolveGo(job, addresses, found); err != nil {
		return nil, err
	}
	for _, part := range p.Parts {
		if !p.onlyGo && !part.Supplement() && debuginfo.Present(part.File) {
			if err := p.resolveDWARF(job, part, addresses, found); err != nil {
				return nil, err
			}
		}
	}
	for i, addr := range addresses {
		if len(found.at[i]) == 0 {
			if s := p.symbolAt(addr); s != nil {
				found.set(i, []elf.Frame{{Name: s.Name()}})
			}
		}
	}
	return found.at, nil
}

// Stripped tells whether a debug file could name more than the program's files do.
func (p *Program) Stripped() bool {
	hasNames := func(part *Binary) bool { return debuginfo.Present(part.File) || part.Has(".symtab") }
	return !p.onlyGo && !slices.ContainsFunc(p.Parts, hasNames)
}

func (p *Program) resolveGo(job *platform.Job, addresses []uint64, found *chains) error {
	if p.Go == nil {
		return nil
	}
	var resolver pclntab.Resolver
	var chain []elf.Frame
	for i, addr := range addresses {
		if i%1024 == 0 {
			if err := job.Step("Naming frames", int64(i), int64(len(addresses))); err != nil {
				return err
			}
		}
		if f, ok := p.Go.At(addr); ok {
			chain = resolver.Frames(chain[:0], f, addr)
			found.set(i, chain)
		}
	}
	return nil
}

func (p *Program) resolveDWARF(job *platform.Job, part *Binary, addresses []uint64, found *chains) error {
	// unnamed[i] is addresses[indices[i]].
	var unnamed []uint64
	var indices []int
	for i, addr := range addresses {
		if len(found.at[i]) == 0 && part.Executable(addr) && !p.IsGo(addr) {
			unnamed = append(unnamed, addr)
			indices = append(indices, i)
		}
	}
	if len(unnamed) == 0 {
		return nil
	}
	data, err := part.DWARF(job)
	if err != nil {
		return err
	}
	with, err := p.supplements(job, part)
	if err != nil {
		return err
	}
	return data.Resolve(job, with, unnamed, func(i int, chain []elf.Frame, certain bool) {
		if certain {
			found.set(indices[i], p.complete(unnamed[i], chain))
		}
	})
}

func (p *Program) supplements(job *platform.Job, part *Binary) (debuginfo.Supplements, error) {
	var with debuginfo.Supplements
	for _, other := range p.Parts {
		split := debuginfo.IsSplit(other.File)
		isWanted := split || other.BuildID == part.AltBuildID
		if !other.Supplement() || !isWanted {
			continue
		}
		data, err := other.DWARF(job)
		if err != nil {
			return with, err
		}
		if split {
			with.Split = append(with.Split, data)
		} else {
			with.Alt = data
		}
	}
	return with, nil
}

// complete mends a chain from DWARF with the symbol table, and cuts it where names are missing.
func (p *Program) complete(addr uint64, chain []elf.Frame) []elf.Frame {
	outermost := &chain[len(chain)-1]
	// GCC gives a C++ function of internal linkage no mangled name in DWARF, hence no class or namespace.
	if !strings.HasPrefix(outermost.Name, "_Z") && !strings.HasPrefix(outermost.Name, "_R") {
		s := p.symbolAt(addr)
		if s != nil && (outermost.Name == "" || s.Mangled()) {
			outermost.Name = s.Name()
		}
	}
	for i, frame := range slices.Backward(chain) {
		if frame.Name == "" {
			return chain[i+1:]
		}
	}
	return chain
}
