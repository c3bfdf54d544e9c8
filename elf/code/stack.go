package code

import "bytes"

// StackWrite is what an instruction does to the stack pointer, calls and returns aside.
type StackWrite struct {
	Writes bool
	// Constant is set where SP moves by a fixed amount: down by Grows.
	Constant bool
	Grows    int64
}

func grows(by int64) StackWrite { return StackWrite{Writes: true, Constant: true, Grows: by} }

// StackWriteOf examines one whole instruction. Go has no Thumb, so neither has this.
func StackWriteOf(mode Mode, code []byte) StackWrite {
	switch mode {
	case AMD64:
		return stackWriteAMD64(code)
	case ARM64:
		return stackWriteARM64(word(code))
	case ARM:
		return stackWriteARM(word(code))
	default:
		return StackWrite{}
	}
}

// SetsFramePointer tells whether some code copies SP to the frame pointer. arm has no agreed one.
func SetsFramePointer(mode Mode, code []byte) bool {
	for at := 0; mode == ARM64 && at+4 <= len(code); at += 4 {
		if word(code[at:])&0xffc003ff == 0x910003fd { // ADD X29, SP, #n
			return true
		}
	}
	return mode == AMD64 && bytes.Contains(code, []byte{0x48, 0x89, 0xe5}) // MOV %RSP, %RBP
}
