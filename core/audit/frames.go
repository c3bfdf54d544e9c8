package audit

import (
	"trueflame/core/calls"
	"trueflame/core/table"
	"trueflame/elf/program"
)

// readFrames returns, for each location, what a walk by frame pointers finds there.
func (a *auditor) readFrames() ([]program.FrameState, error) {
	frames := make([]program.FrameState, a.profile.Locations.Len())
	prologues := map[funcKey]program.Prologue{}
	for i := range frames {
		if i%256 == 0 {
			if err := a.job.Step(stage, int64(i), int64(len(frames))); err != nil {
				return nil, err
			}
		}
		id := table.LocationID(i)
		b := a.bindings.Of(a.profile, id)
		if b == nil || !b.Program.HasCode() {
			continue
		}
		if f, ok := b.FuncOf(id); ok {
			frames[id] = a.frameAt(b, f, id, prologues)
		}
	}
	return frames, nil
}

type funcKey struct {
	program *program.Program
	entry   uint64
}

func (a *auditor) frameAt(b *calls.Binding, f program.Func, id table.LocationID, prologues map[funcKey]program.Prologue) program.FrameState {
	interrupted := !a.profile.Producer.LeafIsCaller && (!a.graph.IsCaller[id] || a.entersKernel(id))
	if f.Go != nil {
		switch {
		case f.Go.Assembly(): // it is free to use the register
			return program.FrameUnknown
		case interrupted && f.Go.SPDelta(b.Link(id)) == 0:
			return program.Frameless
		default:
			return program.Framed
		}
	}
	key := funcKey{b.Program, f.Start}
	prologue, known := prologues[key]
	if !known {
		prologue = b.Program.PrologueOf(f)
		prologues[key] = prologue
	}
	if interrupted {
		return b.Program.FrameAt(f, prologue, b.Link(id))
	}
	return prologue.AtCalls()
}
