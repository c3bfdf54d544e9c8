package code

import "math/bits"

// StoresAtSP tells whether one whole instruction writes to the word that SP points at and leaves SP as it is,
// and whether what it puts there is the link register. It knows only stores at a constant offset from SP,
// and only on the architectures that have a link register.
func StoresAtSP(mode Mode, code []byte) (stores, isLink bool) {
	if len(code) != 4 || StackWriteOf(mode, code).Writes {
		return false, false
	}
	switch mode {
	case ARM64:
		s := storeARM64(word(code))
		return s.overlaps(8), s.linkAt(0)
	case ARM:
		s := storeARM(word(code))
		return s.overlaps(4), s.linkAt(0)
	default:
		return false, false
	}
}

// store is a write of size bytes at an offset from SP. The zero value is none.
type store struct {
	offset, size int64
	// link is the offset at which it writes the link register, if hasLink.
	link    int64
	hasLink bool
}

func (s store) overlaps(wordSize int64) bool {
	return s.size > 0 && s.offset < wordSize && s.offset+s.size > 0
}

func (s store) linkAt(offset int64) bool { return s.hasLink && s.link == offset }

func storeARM64(w uint32) store {
	const linkRegister = 30
	isLoad, isVector := w>>22&1 == 1, w>>26&1 == 1
	if w>>5&31 != spNumber || isLoad {
		return store{}
	}
	scale := w >> 30
	if isVector && w>>23&1 == 1 {
		scale = 4
	}
	isSingleStore := isVector || w>>23&1 == 0 // the others load with a sign, or prefetch
	holdsLink := func(register uint32, scale uint32) bool {
		return !isVector && scale == 3 && register&31 == linkRegister
	}
	switch {
	case w&0x3b000000 == 0x39000000 && isSingleStore: // STR, with a scaled offset
		offset := int64(w>>10&0xfff) << scale
		return store{offset, 1 << scale, offset, holdsLink(w, scale)}
	case w&0x3b200c00 == 0x38000000 && isSingleStore: // STUR
		offset := signed(w>>12, 9)
		return store{offset, 1 << scale, offset, holdsLink(w, scale)}
	case w&0x3a800000 == 0x28000000: // STP, STNP
		scale = 2 + w>>31
		if isVector {
			scale = 2 + w>>30
		}
		offset := signed(w>>15, 7) << scale
		if holdsLink(w>>10, scale) {
			return store{offset, 2 << scale, offset + 8, true}
		}
		return store{offset, 2 << scale, offset, holdsLink(w, scale)}
	case w&0xbe800000 == 0x0c000000: // ST1 to ST4, which have no offset
		return store{size: 1}
	default:
		return store{}
	}
}

func storeARM(w uint32) store {
	isLoad := w>>20&1 == 1
	if w>>16&15 != armSP || isLoad || w>>28 == 15 {
		return store{}
	}
	sign, before := int64(-1), w>>24&1 == 1
	if w>>23&1 == 1 { // the U bit
		sign = 1
	}
	switch class := w >> 25 & 7; {
	case class == 0b010: // STR, STRB
		offset, isByte := sign*int64(w&0xfff), w>>22&1 == 1
		if isByte {
			return store{offset: offset, size: 1}
		}
		return store{offset, 4, offset, w>>12&15 == armLR}
	case class == 0b100 && sign > 0 && !before: // STMIA, which puts the lowest register at SP
		return store{size: 4 * int64(bits.OnesCount16(uint16(w))), hasLink: bits.TrailingZeros32(w) == armLR}
	case class == 0b110 && before && w>>9&7 == 0b101: // VSTR
		return store{offset: sign * 4 * int64(w&0xff), size: 4 << (w >> 8 & 1)}
	default:
		return store{}
	}
}
