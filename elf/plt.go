package elf

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"trueflame/internal/platform"
)

// stub is a PLT entry that jumps through a slot of the global offset table.
type stub struct{ start, end, slot uint64 }

// pltStubs names PLT entries "name@plt". Linkers lay them out differently, so
// each is decoded to find its slot, whose relocation holds the name.
func (f *File) pltStubs(job *platform.Job, dynamic rawSymtab) ([]Symbol, error) {
	if dynamic.count() == 0 {
		return nil, nil
	}
	decode := map[string]func(uint64, []byte) []stub{AMD64: amd64Stubs, ARM64: arm64Stubs, ARM: armStubs}[f.Arch]
	bySlot := map[uint64][]stub{}
	for _, name := range []string{".plt", ".plt.sec", ".plt.got"} {
		addr, size := f.SectionRange(name)
		for _, s := range decode(addr, f.Read(addr, size)) {
			bySlot[s.slot] = append(bySlot[s.slot], s)
		}
	}
	var symbols []Symbol
	err := f.eachRelocation(job, func(slot uint64, _, symbol uint32, _ uint64) {
		if symbol == 0 || int(symbol) >= dynamic.count() {
			return
		}
		for _, s := range bySlot[slot] {
			name, _, _ := bytes.Cut(dynamic.at(int(symbol)).name, []byte{0})
			symbols = append(symbols, Symbol{Start: s.start, End: s.end, name: append(bytes.Clone(name), "@plt"...)})
		}
	})
	return symbols, err
}

// amd64Stubs finds "[endbr64] [bnd] jmp *slot(%rip)" in entries of 8 or 16 bytes.
func amd64Stubs(addr uint64, code []byte) []stub {
	var stubs []stub
	for at := 0; at+8 <= len(code); at += 8 {
		jump := bytes.TrimPrefix(bytes.TrimPrefix(code[at:], []byte{0xf3, 0x0f, 0x1e, 0xfa}), []byte{0xf2})
		if len(jump) < 7 || jump[0] != 0xff || jump[1] != 0x25 {
			continue
		}
		next := len(code) - len(jump) + 6
		s := stub{start: addr + uint64(at), slot: addr + uint64(next) + uint64(int32(binary.LittleEndian.Uint32(jump[2:])))}
		if next-at > 8 || jump[6] == 0x68 { // a lazy entry goes on with a push
			at += 8
		}
		s.end = addr + uint64(at) + 8
		stubs = append(stubs, s)
	}
	return stubs
}

// arm64Stubs finds "[bti c]; adrp x16, page; ldr x17, [x16, #offset]; … br x17".
func arm64Stubs(addr uint64, code []byte) []stub {
	const btiC, brX17 = 0xd503245f, 0xd61f0220
	var stubs []stub
	for at := 0; at+16 <= len(code); at += 4 {
		adrp, ldr := wordAt(code, at), wordAt(code, at+4)
		if adrp&0x9f00001f != 0x90000010 || ldr&0xffc003ff != 0xf9400211 {
			continue
		}
		pages := int64(int32((adrp>>5&0x7ffff<<2|adrp>>29&3)<<11) >> 11)
		s := stub{start: addr + uint64(at), end: addr + uint64(at) + 16}
		s.slot = s.start&^0xfff + uint64(pages<<12) + uint64(ldr>>10&0xfff)*8
		if wordAt(code, at-4) == btiC {
			s.start -= 4
		}
		if wordAt(code, at+16) == brX17 { // after an autia1716
			s.end += 4
		}
		stubs = append(stubs, s)
	}
	return stubs
}

// armStubs finds "[bx pc; nop]; add ip, pc, #a; add ip, ip, #b; … ldr pc, [ip, #c]!".
func armStubs(addr uint64, code []byte) []stub {
	immediate := func(w uint32) uint32 { return bits.RotateLeft32(w&0xff, -2*int(w>>8&0xf)) }
	var stubs []stub
	for at := 0; at+12 <= len(code); at += 4 {
		if wordAt(code, at)&0xfffff000 != 0xe28fc000 {
			continue
		}
		s := stub{start: addr + uint64(at)}
		if wordAt(code, at-4)&0xffff == 0x4778 {
			s.start -= 4
		}
		slot := uint32(addr) + uint32(at) + 8 + immediate(wordAt(code, at))
		for at += 4; wordAt(code, at)&0xfffff000 == 0xe28cc000; at += 4 {
			slot += immediate(wordAt(code, at))
		}
		if load := wordAt(code, at); load&0xfffff000 == 0xe5bcf000 {
			s.end, s.slot = addr+uint64(at)+4, uint64(slot+load&0xfff)
			stubs = append(stubs, s)
		}
	}
	return stubs
}

// wordAt returns 0 outside code.
func wordAt(code []byte, at int) uint32 {
	if at < 0 || at+4 > len(code) {
		return 0
	}
	return binary.LittleEndian.Uint32(code[at:])
}
