package audit

import (
	"slices"
	"strings"

	"trueflame/core/table"
)

// markUnreliable marks Go assembly, except where its code shows the unwind table to be right.
// Profiles that are not taken by a signal never stop inside assembly that moves SP.
func (a *auditor) markUnreliable() {
	a.unreliable = make([]bool, len(a.language))
	for i, language := range a.language {
		id := table.LocationID(i)
		a.unreliable[i] = a.sampledBySignal && language == goAssembly && !a.legitimate(id)
		if b := a.bindings.Of(a.profile, id); a.unreliable[i] && b != nil {
			if f, ok := b.FuncOf(id); ok && f.Go != nil {
				a.unreliable[i] = b.Astray(id) || f.Go.StopsUnwinding() || b.Program.CheckAssembly(f).Partial
			}
		}
	}
}

// culprit is a function that may have misled Go's unwinder. It is zero if there is none.
type culprit struct {
	name      string
	inRuntime bool
}

// culpritIn returns the unreliable frame nearest the leaf.
func (a *auditor) culpritIn(stack []table.LocationID) culprit {
	i := slices.IndexFunc(stack, func(id table.LocationID) bool { return a.unreliable[id] })
	if i < 0 {
		return culprit{}
	}
	f := a.outermost(stack[i])
	return culprit{name: f.Name, inRuntime: strings.HasPrefix(f.Name, "runtime.") || !strings.Contains(f.Name, ".")}
}

func (c culprit) advice() string {
	if c.inRuntime {
		return c.name + " is part of Go's runtime, and moves SP without its unwind table recording it. Your code cannot mend that; self times are still right."
	}
	return c.name + " is assembly, and probably moves SP without its unwind table recording it. " + unwindAdvice
}
