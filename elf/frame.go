package elf

// Frame is one logical frame at an address. A chain of them runs leaf first:
// all but the last are inlined.
type Frame struct {
	// Name is the raw symbol where one is known, else the name in the source.
	Name         string
	File         string
	Line, Column int32
	StartLine    int32
}
