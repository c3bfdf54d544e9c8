// Package code reads calls, branches and stack-pointer writes out of machine code.
//
// x86 is decoded by golang.org/x/arch. The ARM instruction sets are matched by
// their encodings instead: that library has no Thumb, and rejects newer arm64
// instructions that must not stop a walk. Whatever is not recognised is unknown, never an error.
package code

import "encoding/binary"

// Mode is an instruction set.
type Mode uint8

// The instruction sets.
const (
	AMD64 Mode = iota
	ARM64
	ARM
	Thumb
)

// Flow says where control goes after an instruction.
type Flow uint8

// The kinds of flow.
const (
	// Next goes on with the following instruction.
	Next Flow = iota
	Call
	Jump
	Return
	// Trap does not go on: padding, or a deliberate fault.
	Trap
	// Unknown could not be decoded, so its length is a guess.
	Unknown
)

// Instruction is one decoded instruction.
type Instruction struct {
	Addr uint64
	Len  int
	Flow Flow
	// Conditional is set for a jump or return that may also go on.
	Conditional bool
	// Indirect is set for a call or jump whose Target is not in the instruction.
	Indirect bool
	Target   uint64
}

// End returns the address of the following instruction.
func (i Instruction) End() uint64 { return i.Addr + uint64(i.Len) }

// GoesOn tells whether the following instruction can run after this one.
func (i Instruction) GoesOn() bool { return i.Flow == Next || i.Flow == Call || i.Conditional }

// Decode reads the instruction at the start of code, which is not empty and lies at addr.
func Decode(mode Mode, addr uint64, code []byte) Instruction {
	switch {
	case mode == AMD64:
		return decodeAMD64(addr, code)
	case mode == Thumb && len(code) >= 2:
		return decodeThumb(addr, code)
	case len(code) < 4:
		return Instruction{Addr: addr, Len: len(code), Flow: Unknown}
	case mode == ARM64:
		return decodeARM64(addr, word(code))
	default:
		return decodeARM(addr, word(code))
	}
}

// LookBack is how many bytes CallsBefore wants.
const LookBack = 8

// CallsBefore returns each reading of the bytes before a return address that is
// a call, direct ones first. Lengths vary, so there can be several.
func CallsBefore(mode Mode, ret uint64, before []byte) []Instruction {
	var calls []Instruction
	try := func(length int) {
		if len(before) < length {
			return
		}
		if i := Decode(mode, ret-uint64(length), before[len(before)-length:]); i.Flow == Call && i.Len == length {
			calls = append(calls, i)
		}
	}
	switch {
	case mode == AMD64:
		return callsBeforeAMD64(ret, before)
	case mode == Thumb && ret%2 == 0:
		try(4)
		try(2)
	case mode != Thumb && ret%4 == 0:
		try(4)
		if mode == ARM && len(before) >= 8 && linksByHand(ret, before[len(before)-8:]) {
			calls = append(calls, Instruction{Addr: ret - 4, Len: 4, Flow: Call, Indirect: true})
		}
	}
	return calls
}

func word(code []byte) uint32 { return binary.LittleEndian.Uint32(code) }

// signed extends the low bits of v.
func signed(v uint32, bits int) int64 { return int64(int32(v<<(32-bits)) >> (32 - bits)) }
