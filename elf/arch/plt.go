package arch

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Stub is a PLT entry, which jumps to the address held in a slot of the global offset table.
type Stub struct{ Start, End, Slot uint64 }

// amd64Stubs finds "[endbr64] [bnd] jmp *slot(%rip)" in entries of 8 or 16 bytes.
func amd64Stubs(addr uint64, plt []byte) []Stub {
	const jumpLength, push = 6, 0x68
	endbr64, bnd, jumpThroughRIP := []byte{0xf3, 0x0f, 0x1e, 0xfa}, []byte{0xf2}, []byte{0xff, 0x25}
	var stubs []Stub
	for at := 0; at+8 <= len(plt); at += 8 {
		jump := bytes.TrimPrefix(bytes.TrimPrefix(plt[at:], endbr64), bnd)
		if len(jump) <= jumpLength || !bytes.HasPrefix(jump, jumpThroughRIP) {
			continue
		}
		afterJump := len(plt) - len(jump) + jumpLength
		displacement := int32(binary.LittleEndian.Uint32(jump[2:]))
		s := Stub{Start: addr + uint64(at), Slot: addr + uint64(afterJump) + uint64(displacement)}
		isLazy := jump[jumpLength] == push
		if isLazy || afterJump-at > 8 {
			at += 8
		}
		s.End = addr + uint64(at) + 8
		stubs = append(stubs, s)
	}
	return stubs
}

// arm64Stubs finds "[bti c]; adrp x16, page; ldr x17, [x16, #offset]; … br x17".
func arm64Stubs(addr uint64, plt []byte) []Stub {
	const btiC, brX17 = 0xd503245f, 0xd61f0220
	var stubs []Stub
	for at := 0; at+16 <= len(plt); at += 4 {
		adrp, ldr := wordAt(plt, at), wordAt(plt, at+4)
		if adrp&0x9f00001f != 0x90000010 || ldr&0xffc003ff != 0xf9400211 {
			continue
		}
		// ADRP counts pages from its own, in a signed number of 21 bits that it keeps in two parts.
		high, low := adrp>>5&0x7ffff, adrp>>29&3
		pages := int64(int32((high<<2|low)<<11) >> 11)
		offsetInPage := uint64(ldr>>10&0xfff) * 8
		s := Stub{Start: addr + uint64(at), End: addr + uint64(at) + 16}
		s.Slot = s.Start&^0xfff + uint64(pages<<12) + offsetInPage
		if wordAt(plt, at-4) == btiC {
			s.Start -= 4
		}
		if wordAt(plt, at+16) == brX17 { // an autia1716 before it makes the entry one longer
			s.End += 4
		}
		stubs = append(stubs, s)
	}
	return stubs
}

// armStubs finds "[bx pc; nop]; add ip, pc, #a; add ip, ip, #b; … ldr pc, [ip, #c]!".
func armStubs(addr uint64, plt []byte) []Stub {
	const (
		addToPC, addToIP, loadPC = 0xe28fc000, 0xe28cc000, 0xe5bcf000
		operandBits              = 0xfff
		thumbBXPC                = 0x4778
	)
	is := func(at int, opcode uint32) bool { return wordAt(plt, at)&^operandBits == opcode }
	addend := func(at int) uint32 { // 8 bits, rotated
		w := wordAt(plt, at)
		return bits.RotateLeft32(w&0xff, -2*int(w>>8&0xf))
	}
	var stubs []Stub
	for at := 0; at+12 <= len(plt); at += 4 {
		if !is(at, addToPC) {
			continue
		}
		s := Stub{Start: addr + uint64(at)}
		if wordAt(plt, at-4)&0xffff == thumbBXPC {
			s.Start -= 4
		}
		slot := uint32(addr) + uint32(at) + 8 + addend(at) // PC reads as 8 bytes ahead
		at += 4
		for is(at, addToIP) {
			slot += addend(at)
			at += 4
		}
		if is(at, loadPC) {
			s.End = addr + uint64(at) + 4
			s.Slot = uint64(slot + wordAt(plt, at)&operandBits)
			stubs = append(stubs, s)
		}
	}
	return stubs
}

// wordAt returns 0 outside the table.
func wordAt(plt []byte, at int) uint32 {
	if at < 0 || at+4 > len(plt) {
		return 0
	}
	return binary.LittleEndian.Uint32(plt[at:])
}
