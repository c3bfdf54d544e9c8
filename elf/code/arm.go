package code

import "math/bits"

const (
	armSP, armLR, armPC = 13, 14, 15
	armAlways           = 0xe
)

// armDestination returns the register that a data-processing instruction or a word load writes.
func armDestination(w uint32) (register uint32, ok bool) {
	isData := w>>26&3 == 0 && w>>23&3 != 2 && (w>>25&1 == 1 || w&0x90 != 0x90) // not a comparison, multiplication or halfword access
	isLoad := w>>26&3 == 1 && w>>20&1 == 1 && w&0x02000010 != 0x02000010
	return w >> 12 & 15, (isData || isLoad) && w>>28 != 15
}

func decodeARM(addr uint64, code []byte) Instruction {
	w := word(code)
	i := Instruction{Addr: addr, Len: 4, TargetMode: ARM}
	condition, base := w>>28, w>>16&15
	destination, writes := armDestination(w)
	switch {
	case w>>25&7 == 0b101: // B, BL, and BLX to Thumb
		i.Flow, i.Target = Jump, uint64(uint32(int64(addr)+8+4*signed(w, 24)))
		if condition == 15 {
			i.Target += uint64(w >> 24 & 1 * 2)
			i.TargetMode = Thumb
		}
		if condition == 15 || w>>24&1 == 1 {
			i.Flow = Call
		}
	case condition == 15: // no other instruction without a condition branches
	case w&0x0ffffff0 == 0x012fff30: // BLX register
		i.Flow, i.Indirect = Call, true
	case w&0x0fffffff == 0x012fff1e, w&0x0fffffff == 0x01a0f00e, w&0x0fffffff == 0x028ef000, // BX LR; MOV PC, LR; ADD PC, LR, #0
		w&0x0e108000 == 0x08108000,                                      // LDM with PC
		writes && destination == armPC && w>>26&1 == 1 && base == armSP: // LDR PC, [SP]
		i.Flow = Return
	case w&0x0ffffff0 == 0x012fff10, writes && destination == armPC:
		i.Flow, i.Indirect = Jump, true
	case w&0x0ff000f0 == 0x07f000f0: // UDF
		i.Flow = Trap
	}
	i.Conditional = condition < armAlways && (i.Flow == Jump || i.Flow == Return)
	return i
}

func callsBeforeARM(ret uint64, before []byte) []Instruction {
	calls := appendCall(nil, decodeARM, ret, before, 4)
	if len(before) >= 8 && linksByHand(ret, before[len(before)-8:]) {
		calls = append(calls, Instruction{Addr: ret - 4, Len: 4, Flow: Call, Indirect: true})
	}
	return calls
}

// linksByHand recognises the call of cores without BLX: "mov lr, pc", then a jump.
func linksByHand(ret uint64, pair []byte) bool {
	link := word(pair) & 0x0fffffff
	return (link == 0x01a0e00f || link == 0x028fe000) && decodeARM(ret-4, pair[4:]).Flow == Jump
}

func stackWriteARM(code []byte) StackWrite {
	w := word(code)
	if w>>28 == 15 {
		return StackWrite{Writes: w&0xff1f0000 == 0xf40d0000 && w&15 != armPC} // NEON's VLDn and VSTn, post-indexed
	}
	baseIsSP := w>>16&15 == armSP
	updatesSP := baseIsSP && w>>21&1 == 1   // the W bit
	postIndexed := baseIsSP && w>>24&1 == 0 // the P bit
	downward := int64(1)
	if w>>23&1 == 1 { // the U bit
		downward = -1
	}
	destination, writes := armDestination(w)
	switch class := w >> 25 & 7; {
	case class == 0b100 && updatesSP: // PUSH, POP
		return grows(downward * 4 * int64(bits.OnesCount16(uint16(w))))
	case class == 0b110 && updatesSP: // VPUSH, VPOP
		return grows(downward * 4 * int64(w&0xff))
	case class == 0b010 && (updatesSP || postIndexed): // LDR, STR
		return grows(downward * int64(w&0xfff))
	case class == 0 && w&0x90 == 0x90 && w&0x60 != 0 && (updatesSP || postIndexed): // LDRD, STRD and halfwords
		return StackWrite{Writes: true, Constant: w>>22&1 == 1, Grows: downward * int64(w>>4&0xf0|w&0xf)}
	case w&0x0feff000 == 0x024dd000: // SUB SP, SP, #n
		return grows(armImmediate(w))
	case w&0x0feff000 == 0x028dd000: // ADD SP, SP, #n
		return grows(-armImmediate(w))
	default:
		return StackWrite{Writes: writes && destination == armSP}
	}
}

func armImmediate(w uint32) int64 { return int64(int32(bits.RotateLeft32(w&0xff, -2*int(w>>8&0xf)))) }
