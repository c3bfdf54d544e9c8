package audit

import (
	"strings"

	"trueflame/elf/program"
)

// maxReach bounds the functions followed from one call. Past it, the call may lead anywhere.
const maxReach = 500

// reach is the set of functions that can be running, as the next frame of a stack, after a call.
type reach struct {
	program  *program.Program
	funcs    map[uint64]program.Func
	anywhere bool
	// calls are the further calls that those functions make.
	calls         []uint64
	callsAnywhere bool
}

// reachOf follows tail jumps, PLT stubs, veneers and cold parts, and the calls of wrappers that Go leaves out.
func reachOf(p *program.Program, targets ...uint64) *reach {
	r := &reach{program: p, funcs: map[uint64]program.Func{}}
	for pending := targets; len(pending) > 0 && !r.anywhere; pending = pending[1:] {
		f, ok := p.FuncAt(pending[0])
		if _, seen := r.funcs[f.Start]; ok && seen {
			continue
		}
		if !ok || len(r.funcs) >= maxReach {
			r.anywhere = true
			break
		}
		r.funcs[f.Start] = f
		if f.Go != nil && isMorestack(f.Name) {
			continue // it restarts its caller, by way of the scheduler
		}
		exits := p.ExitsOf(f)
		r.anywhere = exits.JumpsAnywhere && !jumpsOnlyWithin(f)
		pending = append(pending[:len(pending):len(pending)], exits.Jumps...)
		if f.Go != nil && f.Go.Wrapper() {
			pending, r.anywhere = append(pending, exits.Calls...), r.anywhere || exits.CallsAnywhere
		} else {
			r.calls, r.callsAnywhere = append(r.calls, exits.Calls...), r.callsAnywhere || exits.CallsAnywhere
		}
	}
	return r
}

// jumpsOnlyWithin is true of compiled Go, where an indirect jump is a switch's, except in wrappers.
func jumpsOnlyWithin(f program.Func) bool { return f.Go != nil && !f.Go.Assembly() && !f.Go.Wrapper() }

func isMorestack(name string) bool { return strings.HasPrefix(name, "runtime.morestack") }

func (r *reach) has(callee program.Func) bool {
	if _, ok := r.funcs[callee.Start]; ok || r.anywhere {
		return true
	}
	// An exception's landing pad in a cold part is entered by the unwinder, not by a jump.
	hot, _, isCold := strings.Cut(callee.Name, ".cold")
	for _, f := range r.funcs {
		if isCold && f.Name == hot {
			return true
		}
	}
	return false
}
