// Package program joins the files of one executable or library, and answers
// questions about its code: what is at an address, and where a call can lead.
package program

import (
	"trueflame/elf"
	"trueflame/elf/debuginfo"
	"trueflame/elf/pclntab"
	"trueflame/internal/platform"
)

// Binary is an ELF file with its tables, each read when first needed and then kept.
type Binary struct {
	*elf.File
	Name string

	goTable       *pclntab.Table
	goTableSought bool
	dwarf         *debuginfo.Data
}

// Open reads a file's headers.
func Open(source platform.File) (*Binary, error) {
	file, err := elf.Open(source)
	if err != nil {
		return nil, err
	}
	return &Binary{File: file, Name: source.Name}, nil
}

// GoTable returns Go's function table, or nil if the file has none.
func (b *Binary) GoTable(job *platform.Job) (*pclntab.Table, error) {
	if !b.goTableSought {
		table, err := pclntab.Find(job, b.File)
		if err != nil {
			return nil, err
		}
		b.goTable = table
		b.goTableSought = true
	}
	return b.goTable, nil
}

// DWARF returns the file's DWARF, which may be empty.
func (b *Binary) DWARF(job *platform.Job) (*debuginfo.Data, error) {
	var err error
	if b.dwarf == nil {
		b.dwarf, err = debuginfo.Load(job, b.File)
	}
	return b.dwarf, err
}

// Supplement tells whether the file is a dwz multifile or split DWARF, which describe no memory.
func (b *Binary) Supplement() bool { return len(b.Segments) == 0 }
