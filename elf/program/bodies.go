package program

import "trueflame/elf/code"

// BodyAt is FuncAt for those who need no name. Where no symbol is left, the unwind table gives the bounds.
func (p *Program) BodyAt(addr uint64) (Func, bool) {
	if f, ok := p.FuncAt(addr); ok {
		return f, true
	}
	if len(p.Arch.Modes) > 1 { // only a symbol tells the instruction set
		return Func{}, false
	}
	start, end, ok := p.UnwoundRange(addr)
	if !ok {
		return Func{}, false
	}
	return Func{Start: start, End: end, Mode: p.Arch.Modes[0]}, true
}

// StartsInstruction tells whether an instruction starts at an address in a function.
// That is not known if the function has no code, or does not decode.
func (p *Program) StartsInstruction(f Func, addr uint64) (starts, known bool) {
	if f.Mode.FixedWidth() {
		return addr%uint64(f.Mode.Unit()) == 0, true
	}
	marks, decoded := p.starts[f.Start]
	if !decoded {
		marks = p.markStarts(f)
		p.starts[f.Start] = marks
	}
	offset := addr - f.Start
	if offset >= uint64(len(marks)) {
		return false, false
	}
	return marks[offset], true
}

// markStarts marks the bytes of a function at which an instruction starts, or returns nil if it does not decode.
// It decodes from the entry and again from the target of each jump, since code may
// jump over a constant, or over the prefix of an instruction.
func (p *Program) markStarts(f Func) []bool {
	size := f.End - f.Start
	if size > maxFuncSize {
		return nil
	}
	data := p.Read(f.Start, size)
	marks := make([]bool, len(data))
	pending := []uint64{0}
	for len(pending) > 0 {
		at := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for at < uint64(len(data)) && !marks[at] {
			i := code.Decode(f.Mode, f.Start+at, data[at:])
			if i.Flow == code.Unknown {
				return nil
			}
			if i.Flow == code.Jump && !i.Indirect && f.Contains(i.Target) {
				pending = append(pending, i.Target-f.Start)
			}
			marks[at] = true
			at += uint64(i.Len)
		}
	}
	return marks
}

// MayStartInstruction is false only if an address is known to lie inside an instruction or outside the code.
func (p *Program) MayStartInstruction(addr uint64) bool {
	f, ok := p.BodyAt(addr)
	if !ok {
		return p.Executable(addr)
	}
	starts, known := p.StartsInstruction(f, addr)
	return starts || !known
}
