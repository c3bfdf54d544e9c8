package match

import (
	"slices"

	"trueflame/core/calls"
	"trueflame/core/table"
	"trueflame/elf/code"
	"trueflame/elf/program"
)

// maxFlows bounds the call targets whose code is followed in one trial.
const maxFlows = 64

// targetChecker asks whether direct calls can lead to the callees that were recorded below them.
// Nothing else shows a build in which functions have changed places.
type targetChecker struct {
	*trial
	doubted doubts
	flows   map[uint64]*program.Flow
}

func (c *targetChecker) ask(caller table.LocationID, call code.Instruction) {
	if call.Indirect {
		return
	}
	b := c.binding
	edges := c.matcher.Graph.From(caller)
	hasCallee := func(where func(addr uint64) bool) bool {
		return slices.ContainsFunc(edges, func(e calls.Edge) bool { return b.Holds(e.Callee) && where(b.Lookup(e.Callee)) })
	}
	if !hasCallee(b.Program.Executable) {
		return
	}
	// Most calls go straight to the callee, which takes no decoding to see.
	called, _ := b.Program.BodyAt(call.Target)
	if called.Start == call.Target && hasCallee(called.Contains) {
		c.tally.add(callTarget, call.End(), true)
		return
	}
	if c.sameID || !b.Program.HasCode() {
		return
	}
	flow := c.flowFrom(call)
	switch {
	case flow == nil:
	case hasCallee(flow.Holds):
		c.tally.add(callTarget, call.End(), true)
	case !flow.Partial:
		for _, e := range edges {
			if b.Holds(e.Callee) && !b.Exempt(e) {
				c.doubted[e] = callTarget
			}
		}
	}
}

// flowFrom returns nil once too many targets have been followed.
func (c *targetChecker) flowFrom(call code.Instruction) *program.Flow {
	if c.flows == nil {
		c.flows = map[uint64]*program.Flow{}
	}
	if c.flows[call.Target] == nil && len(c.flows) < maxFlows {
		c.flows[call.Target] = c.binding.Program.FlowFrom(call)
	}
	return c.flows[call.Target]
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
