package audit

import (
	"trueflame/core/calls"
	"trueflame/core/report"
	"trueflame/core/table"
)

// lacksCallStacks tells whether a recording has frames outside the kernel, and no caller for any of them.
// Go always records call stacks, though each may be one function.
func (a *auditor) lacksCallStacks() bool {
	if a.profile.Producer.WalkedUserStacks {
		return false
	}
	for _, e := range a.graph.Edges {
		if !calls.InKernel(a.profile, e.Callee) {
			return false
		}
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

func (a *auditor) describeNoCallStacks() report.Finding {
	f := newFinding(report.NoCallStacks,
		"The recording holds no user call stacks: it says where each sample was taken, and not who called. Self times are right.", a.callStackAdvice())
	f.Share = 1
	return f
}
