package audit

import (
	"cmp"
	"fmt"

	"trueflame/core/report"
	"trueflame/core/table"
)

// goCPULimit is how many frames Go's CPU profiler keeps.
const goCPULimit = 64

// perfLimit is the default of kernel.perf_event_max_stack, and of perf script's --max-stack.
const perfLimit = 127

// commonLimits are the depths at which profilers cut stacks, give or take a frame or two:
// Go and gperftools have 32, 64, 128 and 254, jemalloc 128 and perf 127.
var commonLimits = []int{32, 64, 128, 256, 512, 1024}

// depthOf counts frames as the profiler did: Go counts inlined ones, the others do not.
func (a *auditor) depthOf(stack []table.LocationID, isGo bool) int {
	if !isGo {
		return len(stack)
	}
	depth := 0
	for _, id := range stack {
		depth += max(len(a.profile.Symbols.Chain(id)), 1)
	}
	return depth
}

// nearLimit tells whether a depth is at the limit that the profile states, or that its deepest stack suggests.
func (r *rootChecker) nearLimit(depth int, isGo bool) bool {
	if isGo && r.sampledBySignal {
		return depth >= goCPULimit
	}
	// A deeper stack shows that the system's limit was raised.
	if limit := cmp.Or(r.profile.Producer.MaxDepth, perfLimit); r.isPerf() && r.deepest <= limit+1 {
		return depth >= limit-1 // the last entry may have been a zero, which is no frame
	}
	// A stack that was cut may come out some frames below or above the limit.
	below, above := 3, 1
	if isGo { // heap profiles trim the allocator's frames, and inlined callers are completed
		below, above = 10, 10
	}
	// The limit is the lowest that no stack exceeds.
	for _, limit := range commonLimits {
		if r.deepest <= limit+above {
			return depth >= limit-below
		}
	}
	return depth >= r.deepest-below
}

func (r *rootChecker) describeDepthLimit(isGo bool, _ []bool) report.Finding {
	advice := "Self times are right, but the totals of the outer callers are too low. "
	switch {
	case isGo && r.sampledBySignal:
		advice += "Go's CPU profiler keeps 64 frames, and that cannot be changed; the inverted view is not affected."
	case isGo:
		advice += "From Go 1.23, GODEBUG=profstackdepth=1024 raises the limit."
	case r.profile.Producer.MaxDepth > 0 && r.profile.Producer.MaxDepth < perfLimit:
		advice += fmt.Sprintf("The recording asked for %d frames. Ask for more, as with --call-graph fp,%d.", r.profile.Producer.MaxDepth, perfLimit)
	case r.isPerf():
		advice += "Raise the limit with sysctl kernel.perf_event_max_stack, or use the inverted view."
	default:
		advice += "Raise the profiler's limit if it has a setting, or use the inverted view."
	}
	message := fmt.Sprintf("Stacks were cut at the profiler's depth limit, at about %d frames, and lost their outermost callers.", r.deepest)
	return newFinding(report.DepthLimit, message, advice)
}

func describeEndOfDump(bool, []bool) report.Finding {
	return newFinding(report.DepthLimit,
		"Stacks stop short of their outermost callers, most likely where the copy of the stack that perf took with each sample ends.",
		"Self times are right, but the totals of the outer callers are too low. Record with --call-graph dwarf,65528 to copy more.")
}
