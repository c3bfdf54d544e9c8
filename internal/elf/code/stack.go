package code

// StackWrite is what an instruction does to the stack pointer, calls and returns aside.
type StackWrite struct {
	Writes bool
	// Constant is set where SP moves by a fixed amount: down by Grows.
	Constant bool
	Grows    int64
}

func grows(bytes int64) StackWrite { return StackWrite{Writes: true, Constant: true, Grows: bytes} }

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
