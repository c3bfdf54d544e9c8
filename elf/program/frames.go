package program

import (
	"strings"

	"trueflame/elf/code"
)

// FrameState says what a walk by frame pointers finds at an address.
type FrameState uint8

const (
	// FrameUnknown is for code that does not tell.
	FrameUnknown FrameState = iota
	// Framed code has set up its frame record, so the walk finds its caller.
	Framed
	// Frameless code needs no record here: it calls nothing, or is entering or leaving its function.
	// The walk passes over its caller, and goes on.
	Frameless
	// NoFramePointer is for a function that makes calls and never sets up a record.
	// It may use the register for anything.
	NoFramePointer
)

// Prologue says whether and where a function sets up its frame record.
type Prologue struct {
	state FrameState
	// end is the first address at which the record is set up.
	end uint64
}

// PrologueOf decodes a function up to its frame record, which a compiler may put behind an early exit.
func (p *Program) PrologueOf(f Func) Prologue {
	hasConvention := f.Mode == code.AMD64 || f.Mode == code.ARM64
	runsInAnothersFrame := strings.Contains(f.Name, ".cold")
	if !hasConvention || runsInAnothersFrame {
		return Prologue{}
	}
	maySet := code.SetsFramePointer(f.Mode, p.Read(f.Start, min(f.End-f.Start, maxFuncSize)))
	const pushRBP = "\x55"
	state, decoded, atRecord := Frameless, false, f.Mode == code.ARM64
	for i, raw := range p.Instructions(f) {
		decoded = true
		switch {
		case i.Flow == code.Unknown:
			return Prologue{}
		case i.Flow == code.Call && !maySet: // saves decoding the rest
			return Prologue{state: NoFramePointer}
		case i.Flow == code.Call:
			state = NoFramePointer
		case atRecord && len(raw) <= 4 && code.SetsFramePointer(f.Mode, raw):
			return Prologue{state: Framed, end: i.End()}
		case maySet && f.Mode == code.AMD64 && code.StackWriteOf(f.Mode, raw).Writes:
			// A copy of SP to RBP makes a record only while SP points at the saved RBP. Otherwise it takes a local's address.
			atRecord = string(raw) == pushRBP
		}
	}
	if !decoded {
		return Prologue{}
	}
	return Prologue{state: state}
}

// FrameAt returns the state of a function that was interrupted at an address.
func (p *Program) FrameAt(f Func, prologue Prologue, addr uint64) FrameState {
	if prologue.state != Framed {
		return prologue.state
	}
	if i, _ := p.InstructionAt(f.Mode, addr); addr < prologue.end || i.Flow == code.Return {
		return Frameless
	}
	return Framed
}

// AtCalls returns the state of the function while it waits for a call to return.
func (p Prologue) AtCalls() FrameState { return p.state }

// StartsThread tells whether a return address follows the call with which a new thread begins.
// That needs no symbol, and a stripped C library has none for it.
func (p *Program) StartsThread(ret uint64) bool {
	call, found := p.CallBefore(ret)
	return found && call.Indirect && code.StartsThread(p.Arch.Modes[0], p.Read(ret-code.ThreadStartLen, code.ThreadStartLen))
}
