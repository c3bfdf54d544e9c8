package program

import (
	"slices"

	"trueflame/elf/code"
)

// maxFlow bounds the instructions followed from one call.
const maxFlow = 2000

// Flow is the code that can be running just below a direct call in a stack: what the call's
// target reaches by jumps and, since unwinders skip frames, by one further direct call.
// It is found by following instructions, so it needs no symbols.
type Flow struct {
	// lengths has the length of the instruction at each address reached.
	lengths map[uint64]uint8
	// Partial is set if the target can go on to other code too, as by an indirect jump.
	Partial bool
	// CallsPointer is set if that further call may go to other code too: it is indirect, or its callee makes an indirect jump.
	CallsPointer bool
}

// Holds tells whether an address lies in one of the instructions reached.
func (f *Flow) Holds(addr uint64) bool {
	for back := range uint64(longestInstruction) {
		if uint64(f.lengths[addr-back]) > back {
			return true
		}
	}
	return false
}

// FlowFrom follows the code from the target of a direct call.
func (p *Program) FlowFrom(call code.Instruction) *Flow {
	f := &Flow{lengths: map[uint64]uint8{}}
	further, whole := p.follow(f, []code.Instruction{call})
	direct := slices.DeleteFunc(slices.Clone(further), func(i code.Instruction) bool { return i.Indirect })
	f.CallsPointer = len(direct) < len(further)
	if whole {
		_, calleesWhole := p.follow(f, direct)
		f.CallsPointer = f.CallsPointer || !calleesWhole
	}
	f.Partial = !whole || len(f.lengths) >= maxFlow
	return f
}

// neverReturns tells whether an instruction is a call that ends its function, like that of __stack_chk_fail.
func (p *Program) neverReturns(i code.Instruction) bool {
	if i.Flow != code.Call {
		return false
	}
	f, known := p.BodyAt(i.Addr)
	return known && !f.Contains(i.End())
}

// follow adds the code that some branches reach without a call, and returns the calls in it.
func (p *Program) follow(f *Flow, branches []code.Instruction) (calls []code.Instruction, whole bool) {
	whole = true
	for next := 0; next < len(branches); next++ {
		addr, mode := branches[next].Target, branches[next].TargetMode
		guarded := 0 // how many instructions from here on are conditional, whatever their encoding
		for f.lengths[addr] == 0 && len(f.lengths) < maxFlow {
			i, _ := p.InstructionAt(mode, addr)
			f.lengths[addr] = uint8(i.Len)
			switch {
			case i.Flow == code.Unknown, i.Flow == code.Jump && i.Indirect:
				whole = false
			case i.Flow == code.Jump:
				branches = append(branches, i)
			case i.Flow == code.Call:
				calls = append(calls, i)
			}
			if !i.GoesOn() && guarded == 0 || p.neverReturns(i) {
				break
			}
			addr, guarded = i.End(), max(guarded-1, i.Guards)
		}
	}
	return calls, whole
}
