package code

import (
	"encoding/binary"
	"math/bits"
)

// decodeThumb sees one instruction, so it cannot tell that an earlier IT has made it conditional.
func decodeThumb(addr uint64, code []byte) Instruction {
	first := uint32(binary.LittleEndian.Uint16(code))
	switch {
	case first>>11 < 0b11101:
		return decodeThumb16(addr, first)
	case len(code) < 4:
		return Instruction{Addr: addr, Len: len(code), Flow: Unknown}
	default:
		return decodeThumb32(addr, first, uint32(binary.LittleEndian.Uint16(code[2:])))
	}
}

func callsBeforeThumb(ret uint64, before []byte) []Instruction {
	calls := appendCall(nil, decodeThumb, ret, before, 4)
	return appendCall(calls, decodeThumb, ret, before, 2)
}

func decodeThumb16(addr uint64, h uint32) Instruction {
	i := Instruction{Addr: addr, Len: 2, TargetMode: Thumb}
	switch {
	case h&0xff87 == 0x4780: // BLX register
		i.Flow, i.Indirect = Call, true
	case h == 0x4770, h == 0x46f7, h&0xff00 == 0xbd00: // BX LR; MOV PC, LR; POP with PC
		i.Flow = Return
	case h&0xff87 == 0x4700, h&0xfd87 == 0x4487: // BX; MOV or ADD to PC
		i.Flow, i.Indirect = Jump, true
	case h>>11 == 0b11100: // B
		i.Flow, i.Target = Jump, addr+4+uint64(2*signed(h, 11))
	case h>>12 == 0b1101 && h>>9&7 != 7: // B.cond
		i.Flow, i.Conditional, i.Target = Jump, true, addr+4+uint64(2*signed(h, 8))
	case h&0xf500 == 0xb100: // CBZ, CBNZ
		i.Flow, i.Conditional, i.Target = Jump, true, addr+4+uint64(h>>9&1<<6|h>>3&0x1f<<1)
	case h>>8 == 0xbf && h&0xf != 0: // IT, whose mask ends with a set bit
		i.Guards = 4 - bits.TrailingZeros32(h)
	}
	return i
}

func decodeThumb32(addr uint64, first, second uint32) Instruction {
	i := Instruction{Addr: addr, Len: 4, TargetMode: Thumb}
	sign, j1, j2 := first>>10&1, second>>13&1, second>>11&1
	// The names are those of Arm's manual. A far branch counts halfwords in S:I1:I2:imm10:imm11.
	i1, i2 := ^(j1^sign)&1, ^(j2^sign)&1
	far := 2 * signed(sign<<23|i1<<22|i2<<21|first&0x3ff<<11|second&0x7ff, 24)
	isBranch := first>>11 == 0b11110
	switch {
	case isBranch && second&0xd000 == 0xd000: // BL
		i.Flow, i.Target = Call, addr+4+uint64(far)
	case isBranch && second&0xd001 == 0xc000: // BLX to ARM
		i.Flow, i.Target, i.TargetMode = Call, (addr+4)&^3+uint64(far), ARM
	case isBranch && second&0xd000 == 0x9000: // B.W
		i.Flow, i.Target = Jump, addr+4+uint64(far)
	case isBranch && second&0xd000 == 0x8000 && first>>7&7 != 7: // B.cond.W
		i.Conditional = true
		i.Flow, i.Target = Jump, addr+4+uint64(2*signed(sign<<19|j2<<18|j1<<17|first&0x3f<<11|second&0x7ff, 20))
	case first == 0xe8bd && second>>15 == 1, first == 0xf85d && second>>12 == armPC: // POP.W with PC
		i.Flow = Return
	case first&0xff70 == 0xf850 && second>>12 == armPC, first&0xfff0 == 0xe8d0 && second&0xffe0 == 0xf000: // LDR PC; TBB, TBH
		i.Flow, i.Indirect = Jump, true
	}
	return i
}
