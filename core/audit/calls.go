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
	// skipped is set for the reach one call further on, where the unwinder left out a frame.
	skipped bool
}

// impossibleCalls judges each distinct edge, then blames each stack on the bad edge nearest its leaf.
func (a *auditor) impossibleCalls() ([]report.Finding, error) {
	c := &callChecker{auditor: a, reaches: map[reachKey]*reach{}}
	bad := map[calls.Edge]badCall{}
	suspect := make([]bool, a.profile.Locations.Len()) // saves looking up every edge
	for i, e := range a.graph.Edges {
		if i%64 == 0 {
			if err := a.job.Step(stage, int64(i), int64(len(a.graph.Edges))); err != nil {
				return nil, err
			}
		}
		if fault, impossible := c.check(e); impossible {
			bad[e] = fault
			suspect[e.Caller] = true
		}
	}
	if len(bad) == 0 {
		return nil, nil
	}
	var found groups[breakage, calls.Edge]
	err := calls.EachStack(a.job, stage, a.profile, func(sample table.SampleID, stack []table.LocationID) {
		for i := 1; i < len(stack); i++ {
			e := calls.EdgeAt(stack, i)
			if !suspect[e.Caller] || bad[e] == (badCall{}) {
				continue
			}
			cause := breakage{culprit: a.culpritIn(stack[:i])}
			if cause.name == "" {
				cause.callee = a.label(e.Callee)
			}
			found.add(a, cause, e, sample)
			return // what lies above the first break proves nothing more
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
	f.Functions = []string{caller, callee}
	f.Address = fmt.Sprintf("%#x", fault.address)
	callers := map[table.LocationID]bool{}
	for _, e := range edges {
		f.Suspects = append(f.Suspects, a.label(e.Callee))
		callers[e.Caller] = true
	}
	if len(callers) > 1 {
		f.Message += fmt.Sprintf(" There are %d such false return addresses.", len(callers))
	}
	if cause.name != "" {
		f.Advice = cause.advice()
		f.Functions = append(f.Functions, cause.name)
		f.Suspects = append(f.Suspects, cause.name)
	}
	return f
}

// check tells whether the caller's call cannot have led to the callee, and why.
func (c *callChecker) check(e calls.Edge) (fault badCall, impossible bool) {
	b := c.bindings.Of(c.profile, e.Caller)
	if b == nil || !b.Program.HasCode() || !c.isOrdinary(e) {
		return badCall{}, false
	}
	ret := b.Return(e.Caller)
	call, found := b.Program.CallBefore(ret)
	if !found {
		isInFile := len(b.Program.Read(ret-1, 1)) > 0
		return badCall{address: ret}, isInFile && !b.Exempt(e)
	}
	if call.Indirect || c.mayLeadTo(b, call.Target, e) || b.Exempt(e) {
		return badCall{}, false
	}
	target, _ := b.Program.FuncAt(call.Target)
	return badCall{address: call.Addr, target: symbolize.Demangle(target.Name)}, true
}

// isOrdinary tells whether an edge stays out of the kernel, and leads into a mapped file.
func (c *callChecker) isOrdinary(e calls.Edge) bool {
	p := c.profile
	mapping := p.Locations.Mapping[e.Callee]
	if mapping == table.NoMapping || p.Mappings[mapping].Pseudo() {
		return false
	}
	return !calls.InKernel(p, e.Caller) && !calls.InKernel(p, e.Callee)
}

// mayLeadTo tells whether a call of target can leave the edge's callee as the next frame of a stack.
func (c *callChecker) mayLeadTo(b *calls.Binding, target uint64, e calls.Edge) bool {
	inSameFile := b.Holds(e.Callee)
	var callee program.Func // stays zero in another file, where only a jump that can lead anywhere reaches it
	if inSameFile {
		var known bool
		callee, known = b.FuncOf(e.Callee)
		if !known || !b.Program.Executable(callee.Start) || callee.Contains(target) {
			return true
		}
	}
	called, _ := b.Program.FuncAt(target)
	if called.Go != nil {
		entersC := callee.Go == nil // Go does that on another stack
		if entersC || switchesStack(called.Name, callee.Name) {
			return true
		}
	}
	direct := c.cachedReach(reachKey{program: b.Program, target: target}, target)
	if direct.has(callee) {
		return true
	}

	// Unwinding by frame pointers skips the caller of a function that has not set up a frame.
	// A Go function that has made a call has one. Of other code that cannot be assumed.
	mayBeInterrupted := e.ToLeaf || !inSameFile || c.entersKernel(e.Callee)
	if mayBeInterrupted && direct.callsAnywhere {
		return true
	}
	if !mayBeInterrupted && callee.Go != nil {
		return false
	}
	oneFurther := c.cachedReach(reachKey{program: b.Program, target: target, skipped: true}, direct.calls...)
	return oneFurther.has(callee)
}

// entersKernel tells whether a location is where the process was when a sample was taken in the kernel.
func (c *callChecker) entersKernel(id table.LocationID) bool {
	return slices.ContainsFunc(c.graph.From(id), func(e calls.Edge) bool { return calls.InKernel(c.profile, e.Callee) })
}

func (c *callChecker) cachedReach(key reachKey, targets ...uint64) *reach {
	if c.reaches[key] == nil {
		c.reaches[key] = reachOf(key.program, targets)
	}
	return c.reaches[key]
}

// switchesStack tells whether Go's unwinder joined two stacks between a call and its recorded callee.
func switchesStack(called, callee string) bool {
	return isMorestack(called) || calls.IsMadeUp(callee) ||
		strings.HasPrefix(callee, "runtime.cgocallback") || strings.HasPrefix(callee, "runtime.systemstack")
}
