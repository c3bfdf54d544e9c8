// Package code reads calls, branches and stack-pointer writes out of machine code.
//
// x86 is decoded by golang.org/x/arch. The ARM instruction sets are matched by
// their encodings instead: that library has no Thumb, and rejects newer arm64
// instructions that must not stop a walk. Whatever is not recognised is unknown, never an error.
package code

import "encoding/binary"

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
	// TargetMode is the instruction set of the code at Target.
	TargetMode Mode
	// Guards is how many of the following instructions are made conditional by this one, Thumb's IT.
	Guards int
}

// End returns the address of the following instruction.
func (i Instruction) End() uint64 { return i.Addr + uint64(i.Len) }

// GoesOn tells whether the following instruction can run after this one.
func (i Instruction) GoesOn() bool { return i.Flow == Next || i.Flow == Call || i.Conditional }

// StackWrite is what an instruction does to the stack pointer, calls and returns aside.
type StackWrite struct {
	Writes bool
	// Constant is set where SP moves by a fixed amount: down by Grows.
	Constant bool
	Grows    int64
}

func grows(by int64) StackWrite { return StackWrite{Writes: true, Constant: true, Grows: by} }

// appendCall appends the instruction in the last length bytes before a return address, if it is a call.
func appendCall(calls []Instruction, decode func(uint64, []byte) Instruction, ret uint64, before []byte, length int) []Instruction {
	if len(before) < length {
		return calls
	}
	i := decode(ret-uint64(length), before[len(before)-length:])
	if i.Flow != Call || i.Len != length {
		return calls
	}
	return append(calls, i)
}

func word(code []byte) uint32 { return binary.LittleEndian.Uint32(code) }

// signed extends the low bits of v.
func signed(v uint32, bits int) int64 { return int64(int32(v<<(32-bits)) >> (32 - bits)) }
