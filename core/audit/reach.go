package audit

import (
	"slices"
	"strings"

	"trueflame/elf/program"
)

// maxReach bounds the functions followed from one call. Past it, the call may lead anywhere.
const maxReach = 500

// reach is the set of functions that can be running, as the next frame of a stack, after a call.
// If main calls parse, which calls read and then jumps to finish, the reach of main's call holds
// parse and finish. It does not hold read, whose frame would have that of parse above it.
type reach struct {
	// funcs are keyed by their entries.
	funcs map[uint64]program.Func
	// anywhere is set if any function may be running, as after an indirect jump.
	anywhere bool
	// calls are the further calls that those functions make.
	calls         []uint64
	callsAnywhere bool
}

// reachOf follows tail jumps, PLT stubs, veneers and cold parts, and the calls of wrappers that Go leaves out.
func reachOf(p *program.Program, targets []uint64) *reach {
	r := &reach{funcs: map[uint64]program.Func{}}
	queue := slices.Clone(targets)
	for next := 0; next < len(queue) && !r.anywhere; next++ {
		f, known := p.FuncAt(queue[next])
		if _, seen := r.funcs[f.Start]; known && seen {
			continue
		}
		if !known || len(r.funcs) >= maxReach {
			r.anywhere = true
			break
		}
		r.funcs[f.Start] = f
		if f.Go != nil && isMorestack(f.Name) {
			continue // it restarts its caller, by way of the scheduler
		}
		exits := p.ExitsOf(f)
		queue = append(queue, exits.Jumps...)
		r.anywhere = exits.JumpsAnywhere && !jumpsOnlyWithin(f)
		if f.Go != nil && f.Go.Wrapper() { // it leaves no frame, so its calls are as good as jumps
			queue = append(queue, exits.Calls...)
			r.anywhere = r.anywhere || exits.CallsAnywhere
		} else {
			r.calls = append(r.calls, exits.Calls...)
			r.callsAnywhere = r.callsAnywhere || exits.CallsAnywhere
		}
	}
	return r
}

// jumpsOnlyWithin is true of compiled Go, where an indirect jump is a switch's, except in wrappers.
func jumpsOnlyWithin(f program.Func) bool { return f.Go != nil && !f.Go.Assembly() && !f.Go.Wrapper() }

func isMorestack(name string) bool { return strings.HasPrefix(name, "runtime.morestack") }

func (r *reach) has(callee program.Func) bool { return r.anywhere || r.holds(callee) }

// holds tells whether the code shows a way to a function.
func (r *reach) holds(callee program.Func) bool {
	if _, ok := r.funcs[callee.Start]; ok {
		return true
	}
	// An exception's landing pad in a cold part is entered by the unwinder, not by a jump.
	hot, _, isCold := strings.Cut(callee.Name, ".cold")
	if !isCold {
		return false
	}
	for _, f := range r.funcs {
		if f.Name == hot {
			return true
		}
	}
	return false
}
