package audit

import (
	"fmt"
	"slices"
	"strings"

	"trueflame/core/calls"
	"trueflame/core/report"
	"trueflame/core/symbolize"
	"trueflame/core/table"
	"trueflame/elf/program"
)

// badCall is what is wrong with an edge.
type badCall struct {
	// address is the call instruction's, or the return address if there is no call.
	address uint64
	// target names where the call leads; it is empty if there is no call.
	target string
}

type callChecker struct {
	*auditor
	reaches map[reachKey]*reach
}

type reachKey struct {
	program *program.Program
	target  uint64
	skipped bool
}

func (a *auditor) impossibleCalls() ([]report.Finding, error) {
	c := &callChecker{auditor: a, reaches: map[reachKey]*reach{}}
	bad, suspect := map[calls.Edge]badCall{}, make([]bool, a.profile.Locations.Len())
	for i, e := range a.graph.Edges {
		if i%64 == 0 {
			if err := a.job.Step(stage, int64(i), int64(len(a.graph.Edges))); err != nil {
				return nil, err
			}
		}
		if fault, ok := c.check(e); !ok {
			bad[e], suspect[e.Caller] = fault, true
		}
	}
	if len(bad) == 0 {
		return nil, nil
	}
	var found groups[breakage, calls.Edge]
	err := calls.EachStack(a.job, stage, a.profile, func(sample table.SampleID, stack []table.LocationID) {
		for i := 1; i < len(stack); i++ {
			if e := calls.EdgeAt(stack, i); suspect[e.Caller] && bad[e] != (badCall{}) {
				cause := breakage{culprit: a.culpritIn(stack[:i])}
				if cause.name == "" {
					cause.callee = a.label(e.Callee)
				}
				found.add(a, cause, e, sample)
				return // what lies above the first break proves nothing more
			}
		}
	})
	return found.findings(a, func(cause breakage, edges []calls.Edge) report.Finding {
		return a.describeCall(cause, edges, bad[edges[0]])
	}), err
}

// breakage is the cause of impossible calls: a culprit if one is known, or else the callee that got a false caller.
type breakage struct {
	culprit
	callee string
}

func (a *auditor) describeCall(cause breakage, edges []calls.Edge, fault badCall) report.Finding {
	caller, callee := a.label(edges[0].Caller), a.label(edges[0].Callee)
	message := fmt.Sprintf("Stacks show %s calling %s, but its call at %#x goes to %s, which does not lead there.", caller, callee, fault.address, fault.target)
	if fault.target == "" {
		message = fmt.Sprintf("Stacks show %s calling %s, but there is no call before its return address %#x.", caller, callee, fault.address)
	}
	f := newFinding(report.ImpossibleCall, message, fmt.Sprintf(
		"The unwinder took a stale value for a return address, so the frames above %s are not its true callers. "+
			"Check the unwind information of that function and of those it calls; hand-written assembly and code without frame pointers are the usual causes.", callee))
	f.Functions, f.Address = []string{caller, callee}, fmt.Sprintf("%#x", fault.address)
	callers := map[table.LocationID]bool{}
	for _, e := range edges {
		f.Suspects, callers[e.Caller] = append(f.Suspects, a.label(e.Callee)), true
	}
	if len(callers) > 1 {
		f.Message += fmt.Sprintf(" There are %d such false return addresses.", len(callers))
	}
	if cause.name != "" {
		f.Advice, f.Functions, f.Suspects = cause.advice(), append(f.Functions, cause.name), append(f.Suspects, cause.name)
	}
	return f
}

// check returns false, and the fault, if the caller's call cannot have led to the callee.
func (c *callChecker) check(e calls.Edge) (badCall, bool) {
	p := c.profile
	b, calleeMapping := c.bindings.Of(p, e.Caller), p.Locations.Mapping[e.Callee]
	if b == nil || !b.Program.HasCode() || calls.InKernel(p, e.Caller) ||
		calleeMapping == table.NoMapping || p.Mappings[calleeMapping].Pseudo() || calls.InKernel(p, e.Callee) {
		return badCall{}, true
	}
	ret := b.Return(e.Caller)
	call, ok := b.Program.CallBefore(ret)
	if !ok {
		return badCall{address: ret}, len(b.Program.Read(ret-1, 1)) == 0 || b.Exempt(e)
	}
	if call.Indirect || c.leadsTo(b, call.Target, e) || b.Exempt(e) {
		return badCall{}, true
	}
	target, _ := b.Program.FuncAt(call.Target)
	return badCall{address: call.Addr, target: symbolize.Demangle(target.Name)}, false
}

func (c *callChecker) leadsTo(b *calls.Binding, target uint64, e calls.Edge) bool {
	var callee program.Func
	if b.Holds(e.Callee) {
		var ok bool
		if callee, ok = b.FuncOf(e.Callee); !ok || callee.Contains(target) || !b.Program.Executable(callee.Start) {
			return true
		}
	}
	if called, _ := b.Program.FuncAt(target); called.Go != nil && (!b.Holds(e.Callee) || callee.Go == nil || switchesStack(called.Name, callee.Name)) {
		return true // Go enters C on another stack
	}
	direct := c.reachOf(reachKey{b.Program, target, false}, func() *reach { return reachOf(b.Program, target) })
	if direct.has(callee) {
		return true
	}
	// Unwinding by frame pointers skips the caller of a function that has not set up a frame.
	frameless := e.ToLeaf || !b.Holds(e.Callee) || c.entersKernel(e.Callee)
	if frameless && direct.callsAnywhere {
		return true
	}
	if !frameless && callee.Go != nil {
		return false
	}
	return c.reachOf(reachKey{b.Program, target, true}, func() *reach { return reachOf(b.Program, direct.calls...) }).has(callee)
}

// entersKernel tells whether a location is where the process was when a sample was taken in the kernel.
func (c *callChecker) entersKernel(id table.LocationID) bool {
	return slices.ContainsFunc(c.graph.From(id), func(e calls.Edge) bool { return calls.InKernel(c.profile, e.Callee) })
}

func (c *callChecker) reachOf(key reachKey, find func() *reach) *reach {
	if c.reaches[key] == nil {
		c.reaches[key] = find()
	}
	return c.reaches[key]
}

// switchesStack tells whether Go's unwinder joined two stacks between a call and its recorded callee.
func switchesStack(called, callee string) bool {
	return isMorestack(called) || calls.IsMadeUp(callee) || strings.HasPrefix(callee, "runtime.cgocallback") || strings.HasPrefix(callee, "runtime.systemstack")
}
