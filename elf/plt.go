package elf

import (
	"bytes"

	"trueflame/elf/arch"
	"trueflame/internal/platform"
)

// pltStubs names PLT entries "name@plt". Linkers lay them out differently, so
// each is decoded to find its slot, whose relocation holds the name.
func (f *File) pltStubs(job *platform.Job, dynamic rawSymtab) ([]Symbol, error) {
	if dynamic.count() == 0 {
		return nil, nil
	}
	bySlot := map[uint64][]arch.Stub{}
	for _, name := range []string{".plt", ".plt.sec", ".plt.got"} {
		addr, size := f.SectionRange(name)
		for _, s := range f.Arch.Stubs(addr, f.Read(addr, size)) {
			bySlot[s.Slot] = append(bySlot[s.Slot], s)
		}
	}
	var symbols []Symbol
	err := f.eachRelocation(job, func(slot uint64, _, symbol uint32, _ uint64) {
		if symbol == 0 || int(symbol) >= dynamic.count() {
			return
		}
		for _, s := range bySlot[slot] {
			name, _, _ := bytes.Cut(dynamic.at(int(symbol)).name, []byte{0})
			symbols = append(symbols, Symbol{Start: s.Start, End: s.End, Mode: f.Arch.Modes[0], name: append(bytes.Clone(name), "@plt"...)})
		}
	})
	return symbols, err
}
