package audit

import (
	"trueflame/core/calls"
	"trueflame/core/table"
	"trueflame/elf/program"
)

// readFrames returns, for each location, what a walk by frame pointers finds there.
func (a *auditor) readFrames() ([]program.FrameState, error) {
	frames := make([]program.FrameState, a.profile.Locations.Len())
	decoded := map[funcKey]*funcFrames{}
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
			frames[id] = a.frameAt(b, f, id, decoded)
		}
	}
	return frames, nil
}

type funcKey struct {
	program *program.Program
	entry   uint64
}

// funcFrames is what was read from one function's code.
type funcFrames struct {
	prologue program.Prologue
	// byAddress is nil until it is needed, since it takes decoding the whole function.
	byAddress *program.FrameMap
}

func (a *auditor) frameAt(b *calls.Binding, f program.Func, id table.LocationID, decoded map[funcKey]*funcFrames) program.FrameState {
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
	if decoded[key] == nil {
		decoded[key] = &funcFrames{prologue: b.Program.PrologueOf(f)}
	}
	own := decoded[key]
	if !interrupted {
		return own.prologue.AtCalls()
	}
	if own.byAddress == nil {
		own.byAddress = b.Program.FrameMapOf(f, own.prologue)
	}
	return own.byAddress.At(b.Link(id))
}
