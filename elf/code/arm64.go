package code

import (
	"strings"

	"golang.org/x/arch/arm64/arm64asm"
)

func decodeARM64(addr uint64, code []byte) Instruction {
	w := word(code)
	i := Instruction{Addr: addr, Len: 4, TargetMode: ARM64}
	branch := func(flow Flow, conditional bool, words int64) {
		i.Flow, i.Conditional, i.Target = flow, conditional, addr+uint64(4*words)
	}
	switch {
	case w>>26 == 0b100101: // BL
		branch(Call, false, signed(w, 26))
	case w>>26 == 0b000101: // B
		branch(Jump, false, signed(w, 26))
	case w>>24 == 0x54, w>>25&0x3f == 0b011010: // B.cond, CBZ, CBNZ
		branch(Jump, true, signed(w>>5, 19))
	case w>>25&0x3f == 0b011011: // TBZ, TBNZ
		branch(Jump, true, signed(w>>5, 14))
	case w&0xfeff0000 == 0xd63f0000: // BLR, and its authenticating forms
		i.Flow, i.Indirect = Call, true
	case w&0xfeff0000 == 0xd61f0000: // BR
		i.Flow, i.Indirect = Jump, true
	case w&0xffff0000 == 0xd65f0000: // RET
		i.Flow = Return
	case w>>16 == 0, w&0xffe0001f == 0xd4200000: // UDF, BRK
		i.Flow = Trap
	}
	return i
}

func callsBeforeARM64(ret uint64, before []byte) []Instruction {
	return appendCall(nil, decodeARM64, ret, before, 4)
}

func setsFramePointerARM64(code []byte) bool {
	for at := 0; at+4 <= len(code); at += 4 {
		if word(code[at:])&0xffc003ff == 0x910003fd { // ADD X29, SP, #n
			return true
		}
	}
	return false
}

const spNumber = 31

// writeBack returns the base register that a load or store updates, and by how much if that is a constant.
func writeBack(w uint32) (base uint32, by int64, constant, ok bool) {
	base = w >> 5 & 31
	switch {
	case w&0x3a800000 == 0x28800000: // a pair, pre- or post-indexed
		scale := 2 + w>>31
		if w>>26&1 == 1 {
			scale = 2 + w>>30
		}
		return base, signed(w>>15, 7) << scale, true, true
	case w&0x3b200400 == 0x38000400: // one register, pre- or post-indexed
		return base, signed(w>>12, 9), true, true
	case w&0xbe800000 == 0x0c800000: // LD1 to ST4, post-indexed
		return base, 0, false, true
	}
	return 0, 0, false, false
}

func stackWriteARM64(code []byte) StackWrite {
	w := word(code)
	if base, by, constant, ok := writeBack(w); ok && base == spNumber {
		return StackWrite{Writes: true, Constant: constant, Grows: -by}
	}
	if w&31 != spNumber {
		return StackWrite{}
	}
	switch {
	case w&0x3f800000 == 0x11000000 && w>>5&31 == spNumber: // ADD or SUB SP, SP, #n
		amount := int64(w>>10&0xfff) << (12 * (w >> 22 & 1))
		if w>>30&1 == 0 {
			amount = -amount
		}
		return grows(amount)
	case w&0x3f800000 == 0x11000000, // ADD or SUB of a constant, MOV among them
		w&0x3fe00000 == 0x0b200000,                 // ADD or SUB of an extended register
		w&0x1f800000 == 0x12000000 && w>>29&3 != 3, // AND, ORR, EOR of a constant
		w&0xffa0f800 == 0x04205000:                 // SVE's ADDVL and ADDPL
		return StackWrite{Writes: true}
	}
	return StackWrite{}
}

// writesRegisterARM64 takes a register from 0 to 30.
func writesRegisterARM64(code []byte, n uint32) bool {
	w := word(code)
	if base, _, _, ok := writeBack(w); ok && base == n {
		return true
	}
	switch {
	case w&0x3f200c00 == 0x38200000: // LSE atomics load into Rt
		return w&31 == n
	case w&0x3fa07c00 == 0x08a07c00: // CAS loads into Rs
		return w>>16&31 == n
	}
	inst, err := arm64asm.Decode(code)
	if err != nil {
		return false
	}
	for _, arg := range inst.Args[:destinations(inst.Op)] {
		if stack, ok := arg.(arm64asm.RegSP); ok {
			arg = arm64asm.Reg(stack)
		}
		if arg == arm64asm.X0+arm64asm.Reg(n) || arg == arm64asm.W0+arm64asm.Reg(n) {
			return true
		}
	}
	return false
}

// destinations returns how many of an instruction's first operands it writes.
func destinations(op arm64asm.Op) int {
	switch name := op.String(); name {
	case "CMP", "CMN", "TST", "CCMP", "CCMN", "CBZ", "CBNZ", "TBZ", "TBNZ", "BR", "BLR", "RET":
		return 0
	case "LDP", "LDNP", "LDPSW", "LDXP", "LDAXP":
		return 2
	default:
		if strings.HasPrefix(name, "ST") && !strings.Contains(name, "X") { // an exclusive store writes its status
			return 0
		}
		return 1
	}
}
