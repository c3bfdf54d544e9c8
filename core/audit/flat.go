package audit

import (
	"slices"

	"trueflame/core/calls"
	"trueflame/core/report"
	"trueflame/core/table"
)

// maxStrayShare is the share of samples in which an unwinder that fails on a program may still get
// a step or two, as out of the vDSO.
const maxStrayShare = 0.05

// lacksCallStacks tells whether a recording has frames outside the kernel, and next to no callers for them.
// Go always records call stacks, though each may be one function.
func (a *auditor) lacksCallStacks() bool {
	if a.profile.Producer.WalkedUserStacks || a.hasUserCallers() && !a.callersAreStray() {
		return false
	}
	hasUserFrames := false
	for i := range a.profile.Locations.Len() {
		id := table.LocationID(i)
		if a.isGo(id) && !a.isPerf() {
			return false
		}
		isUsed := a.graph.IsLeaf[id] || a.graph.IsCaller[id]
		hasUserFrames = hasUserFrames || isUsed && !calls.InKernel(a.profile, id)
	}
	return hasUserFrames || len(a.graph.Edges) == 0 && a.profile.Samples.Len() > 0
}

func (a *auditor) hasUserCallers() bool {
	return slices.ContainsFunc(a.graph.Edges, func(e calls.Edge) bool { return !calls.InKernel(a.profile, e.Callee) })
}

// callersAreStray tells whether perf found callers for only a few samples, and no sign that it walked by frame pointers.
func (a *auditor) callersAreStray() bool {
	if !a.isPerf() {
		return false
	}
	var withFrames, withCallers int
	for id := range table.SampleID(a.profile.Samples.Len()) {
		user := a.userFrames(a.withoutTerminator(a.profile.Samples.Stack(id)))
		if len(user) == 0 {
			continue
		}
		withFrames++
		if len(user) == 1 {
			continue
		}
		withCallers++
		walkedIntoData := a.profile.Producer.Unwinder == table.FramePointers && !a.allMapped(user[1:])
		if walkedIntoData || float64(withCallers) > maxStrayShare*float64(a.profile.Samples.Len()) {
			return false
		}
	}
	return float64(withCallers) <= maxStrayShare*float64(withFrames)
}

func (a *auditor) describeNoCallStacks() report.Finding {
	amount := "no"
	if a.hasUserCallers() {
		amount = "almost no"
	}
	f := newFinding(report.NoCallStacks,
		"The recording holds "+amount+" user call stacks: it says where each sample was taken, and not who called. Self times are right.", a.callStackAdvice())
	f.Share = 1
	return f
}
