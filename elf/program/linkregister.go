package program

import "trueflame/elf/code"

// ReturnsByLinkRegister tells whether the link register is certain to hold the return address at pc.
// It is if some path from there returns by the register, or saves it, before anything writes it.
// That needs neither symbols nor unwind tables.
func (p *Program) ReturnsByLinkRegister(pc uint64) bool {
	const mostInstructions = 4096
	mode := p.Arch.Modes[0]
	seen := map[uint64]bool{}
	for paths := []uint64{pc}; len(paths) > 0 && len(seen) < mostInstructions; {
		addr := paths[0]
		paths = paths[1:]
		if seen[addr] || !p.Executable(addr) {
			continue
		}
		seen[addr] = true
		i, bytes := p.InstructionAt(mode, addr)
		switch code.LinkUseOf(mode, bytes) {
		case code.LinkIsReturn:
			return true
		case code.LinkUntouched:
			if i.GoesOn() {
				paths = append(paths, i.End())
			}
			if i.Flow == code.Jump && !i.Indirect {
				paths = append(paths, i.Target)
			}
		case code.LinkUnknown:
		}
	}
	return false
}
