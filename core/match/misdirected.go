package match

import (
	"slices"

	"trueflame/core/calls"
)

// misdirection is a direct call that cannot lead to a callee that was reliably recorded below it.
type misdirection struct {
	// ret is the call's return address, and target where it goes.
	ret, target uint64
	// shown is the start of the recorded callee, or 0 if nothing says where functions start.
	shown uint64
	// viaPointer is set if the called code calls through a pointer. One skipped frame then explains any callee.
	viaPointer bool
	// sameSize is set if the called function is exactly as long as the recorded one.
	sameSize bool
}

// weighMisdirected notes some edges that failed callTarget, and looks among them for functions that changed places.
func (t *trial) weighMisdirected(edges []calls.Edge) {
	b := t.binding
	for _, e := range edges {
		ret := b.Return(e.Caller)
		call, _ := b.Program.CallBefore(ret)
		shown, _ := b.Program.BodyAt(b.Lookup(e.Callee))
		called, known := b.Program.BodyAt(call.Target)
		t.tally.misdirected = append(t.tally.misdirected, misdirection{
			ret: ret, target: call.Target, shown: shown.Start,
			viaPointer: t.targets.flows[call.Target].CallsPointer,
			sameSize:   known && called.End-called.Start == shown.End-shown.Start,
		})
	}
	t.tally.swapped = findSwap(t.tally.misdirected, t.targets.confirmed)
}

// findSwap returns two functions of which each is recorded below a call to the other, and
// never below a call to itself. One function's false callers cannot give that. Skipped frames
// could if each called the other through a pointer, so such functions must also be of one size.
func findSwap(misdirected []misdirection, confirmed map[uint64]bool) []uint64 {
	seen := map[[2]uint64]bool{}
	for _, m := range misdirected {
		if m.viaPointer && !m.sameSize || confirmed[m.target] {
			continue
		}
		if seen[[2]uint64{m.shown, m.target}] {
			return []uint64{m.shown, m.target}
		}
		seen[[2]uint64{m.target, m.shown}] = true
	}
	return nil
}

// shareOneCallee tells whether some edges all end in one function. Wrong unwind information gives
// that function any number of false callers, while it takes two functions to change places.
func (t *trial) shareOneCallee(edges []calls.Edge) bool {
	if len(edges) == 0 {
		return true
	}
	first := t.binding.Lookup(edges[0].Callee)
	callee, known := t.binding.Program.BodyAt(first)
	return known && !slices.ContainsFunc(edges, func(e calls.Edge) bool { return !callee.Contains(t.binding.Lookup(e.Callee)) })
}
