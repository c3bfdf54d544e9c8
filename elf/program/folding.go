package program

import (
	"bytes"
	"maps"

	"trueflame/elf"
	"trueflame/elf/debuginfo"
	"trueflame/internal/platform"
)

// Twins returns the symbols that cover exactly the same code as the function at an address, its own among them.
// It returns none if the function has only one.
func (p *Program) Twins(addr uint64) []elf.Symbol {
	var most []elf.Symbol
	for _, table := range p.symbols { // a debug file has more than the stripped binary
		if twins := table.Twins(addr); len(twins) > max(len(most), 1) {
			most = twins
		}
	}
	return most
}

// MayBeFolded tells whether the program's linker can fold identical functions. GNU ld cannot; the others sign their work.
func (p *Program) MayBeFolded(job *platform.Job) (bool, error) {
	for _, part := range p.Parts {
		comment, err := part.Sections(job, ".comment")
		if err != nil {
			return false, err
		}
		if part.Has(".note.gnu.gold-version") || bytes.Contains(comment[0], []byte("LLD")) || bytes.Contains(comment[0], []byte("mold ")) {
			return true, nil
		}
	}
	return false, nil
}

// Callees returns the function that the source calls before each of some sorted return addresses, where DWARF says.
func (p *Program) Callees(job *platform.Job, returns []uint64) (map[uint64]string, error) {
	return askDWARF(job, p, func(data *debuginfo.Data, with debuginfo.Supplements) (map[uint64]string, error) {
		return data.Callees(job, with, returns)
	})
}

// Defined returns those of some names that DWARF knows as functions with code of their own.
func (p *Program) Defined(job *platform.Job, names map[string]bool) (map[string]bool, error) {
	return askDWARF(job, p, func(data *debuginfo.Data, with debuginfo.Supplements) (map[string]bool, error) {
		return data.Defined(job, with, names)
	})
}

// askDWARF joins the answers of each of a program's files that has DWARF.
func askDWARF[K comparable, V any](job *platform.Job, p *Program, ask func(*debuginfo.Data, debuginfo.Supplements) (map[K]V, error)) (map[K]V, error) {
	answers := map[K]V{}
	for _, part := range p.Parts {
		if part.Supplement() || !debuginfo.Present(part.File) {
			continue
		}
		data, err := part.DWARF(job)
		if err != nil {
			return nil, err
		}
		with, err := p.supplements(job, part)
		if err != nil {
			return nil, err
		}
		own, err := ask(data, with)
		if err != nil {
			return nil, err
		}
		maps.Copy(answers, own)
	}
	return answers, nil
}

// Imports tells whether the program has a PLT stub for a function of another file.
func (p *Program) Imports(name string) bool {
	for _, table := range p.symbols {
		if table.Has(name + "@plt") {
			return true
		}
	}
	return false
}
