package audit

import (
	"fmt"
	"slices"

	"trueflame/core/calls"
	"trueflame/core/match"
	"trueflame/core/report"
	"trueflame/core/table"
)

const (
	generatedCode   = "If the program compiles code as it runs (a JIT), use its runtime's own profiler, such as node --cpu-prof, to name that code."
	keepLibraries   = "Leave out dlclose while profiling, load with RTLD_NODELETE, or have the profile written before the library is unloaded."
	replacedLibrary = "The program can unload libraries, and the profile lists only those that were loaded when it was written, " +
		"so one that was unloaded earlier may have had this address. " + keepLibraries
)

// hasFinalMaps tells whether a profile's mappings are one whole copy of /proc/PID/maps, made when it was written.
func hasFinalMaps(p *table.Profile) bool {
	return slices.ContainsFunc(p.Regions, func(r table.Region) bool { return r.Path == "[stack]" }) // among the last lines
}

// unloadedCode finds code that ran, and was gone when the profiler listed the mappings.
func (a *auditor) unloadedCode() ([]report.Finding, error) {
	if !hasFinalMaps(a.profile) {
		return nil, nil
	}
	isGone := func(id table.LocationID) bool {
		return !a.isMapped(id) && !calls.InKernel(a.profile, id) && a.outermost(id).Name == ""
	}
	var gone groups[bool, calls.Edge] // the cases are the calls into it
	err := calls.EachStack(a.job, stage, a.profile, func(sample table.SampleID, stack []table.LocationID) {
		// An unwinder that lost its way gives unmapped addresses too, but it does not start there or come back.
		i := slices.IndexFunc(stack, isGone)
		if i < 0 {
			return
		}
		callers := slices.IndexFunc(stack[i:], a.isUserCode)
		switch {
		case callers > 0 && (i == 0 || a.reachesStartUp(stack[i+callers:])):
			gone.add(a, true, calls.EdgeAt(stack, i+callers), sample)
		case i == 0 && !a.profile.Producer.LeafIsCaller:
			gone.add(a, true, calls.Edge{Caller: stack[0], Callee: stack[0]}, sample)
		}
	})
	return gone.findings(a, func(_ bool, entries []calls.Edge) report.Finding {
		where := a.label(entries[0].Callee)
		if entries[0].Caller != entries[0].Callee {
			where += ", called from " + a.label(entries[0].Caller)
		}
		return newFinding(report.UnloadedLibrary, fmt.Sprintf(
			"Code ran at addresses that lie in no mapping, such as %s. The profiler lists the mappings only when it writes the profile, "+
				"so this was a library that had been unloaded by then, or code that was generated at run time. No file can name these frames.", where),
			sentences(generatedCode, "Otherwise, keep the library loaded.", keepLibraries))
	}), err
}

func (a *auditor) reachesStartUp(stack []table.LocationID) bool {
	return slices.ContainsFunc(stack, func(id table.LocationID) bool { return a.roles[id] == startUp })
}

// inPlugin tells whether a location's mapping may have replaced another.
func (a *auditor) inPlugin(id table.LocationID) bool {
	mapping := a.profile.Locations.Mapping[id]
	if _, known := a.plugins[mapping]; !known {
		a.plugins[mapping] = mayHaveReplacedAnother(a.profile, mapping, a.bindings)
	}
	return a.plugins[mapping]
}

// RejectionCaveat returns sentences, each after a space, on why a module may reject even its own file. It is usually empty.
func RejectionCaveat(p *table.Profile, module *match.Module, bindings calls.Bindings) string {
	if !mayHaveReplacedAnother(p, module.Mappings[0], bindings) {
		return ""
	}
	return " If it is rejected though it is the right one, the samples may be another library's. " + replacedLibrary
}

// mayHaveReplacedAnother tells whether a mapping looks like a plugin that can have taken the address of an unloaded one:
// code that uses dlclose calls into it, and only ever through a pointer.
func mayHaveReplacedAnother(p *table.Profile, mapping table.MappingID, bindings calls.Bindings) bool {
	if mapping == table.NoMapping || !hasFinalMaps(p) || isSystemRuntime(&p.Mappings[mapping]) {
		return false
	}
	isPlugin := false
	for _, b := range bindings.Distinct() {
		if _, isItself := b.Bias[mapping]; isItself || !b.Accepted {
			continue
		}
		entered := false
		for _, e := range b.Graph.Edges {
			if p.Locations.Mapping[e.Callee] != mapping || !b.Holds(e.Caller) {
				continue
			}
			if call, found := b.Program.CallBefore(b.Return(e.Caller)); found && !call.Indirect {
				return false
			}
			entered = true
		}
		isPlugin = isPlugin || entered && b.Program.Imports("dlclose")
	}
	return isPlugin
}
