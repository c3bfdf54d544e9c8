package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trueflame/core/calls"
	"trueflame/core/match"
	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// Use is how much of a profile passes through a module.
type Use struct {
	Module *match.Module
	// HasUnnamed can be set while UnnamedShare is 0, since a sample may weigh nothing.
	HasUnnamed          bool
	Share, UnnamedShare float64
}

// Uses weighs each module in a named profile, and returns the sampled ones, heaviest first.
func Uses(job *platform.Job, p *table.Profile, modules []*match.Module) ([]Use, error) {
	// Each location counts toward a tally: two per module, for its named and its unnamed frames, after one for no module.
	tallyOf, mappingTally := make([]int32, p.Locations.Len()), make([]int32, len(p.Mappings))
	for i, module := range modules {
		for _, id := range module.Mappings {
			mappingTally[id] = int32(2 + 2*i)
		}
	}
	for id, mapping := range p.Locations.Mapping {
		if mapping != table.NoMapping {
			tallyOf[id] = mappingTally[mapping] + int32(1-min(len(p.Symbols.Chain(table.LocationID(id))), 1))
		}
	}
	uniform := !slices.ContainsFunc(tallyOf, func(tally int32) bool { return tally != tallyOf[0] })
	shares, counted, weights := make([]float64, 2+2*len(modules)), make([]table.SampleID, 2+2*len(modules)), p.Weights()
	err := calls.EachStack(job, "Weighing mappings", p, func(sample table.SampleID, stack []table.LocationID) {
		if uniform { // one frame tells as much as all
			stack = stack[:min(len(stack), 1)]
		}
		for _, id := range stack {
			if tally := tallyOf[id]; counted[tally] != sample+1 {
				if whole := tally &^ 1; whole != tally && counted[whole] != sample+1 {
					counted[whole], shares[whole] = sample+1, shares[whole]+weights.Share(sample)
				}
				counted[tally], shares[tally] = sample+1, shares[tally]+weights.Share(sample)
			}
		}
	})
	var uses []Use
	for i, module := range modules {
		if tally := 2 + 2*i; counted[tally] != 0 {
			uses = append(uses, Use{Module: module, HasUnnamed: counted[tally+1] != 0, Share: min(shares[tally], 1), UnnamedShare: min(shares[tally+1], 1)})
		}
	}
	slices.SortStableFunc(uses, func(a, b Use) int { return cmp.Compare(b.Share, a.Share) })
	return uses, err
}

// Wanted tells whether a file would put names to some of the module's frames: its binary or, if that is stripped, its debug file.
func (u *Use) Wanted(p *table.Profile, bindings calls.Bindings) bool {
	m, b := u.Module, bindings[u.Module.Mappings[0]]
	// Go's text profiles that have names leave out only the allocator's.
	namedByGo := p.Producer.LogicalFrames && len(p.Symbols.Frames) > 0
	return u.HasUnnamed && !m.Pseudo() && (m.Path != "" || m.Main) && !namedByGo && (b == nil || b.Program.Stripped())
}

// Mappings reports the modules that lack a build ID or a file.
func Mappings(p *table.Profile, uses []Use, bindings calls.Bindings) []report.Finding {
	var findings []report.Finding
	var noID []string
	noIDShare, isGo := 0.0, slices.ContainsFunc(p.Symbols.Functions, func(f table.Function) bool { return languageOf(f) == goSource })
	for _, use := range uses {
		m := use.Module
		id := match.CleanBuildID(m.BuildID)
		if id == "" && m.Path != "" && !m.Pseudo() && !m.Kernel() {
			noID, noIDShare = append(noID, m.Module()), max(noIDShare, use.Share)
		}
		if !use.Wanted(p, bindings) || bindings[m.Mappings[0]] != nil {
			continue
		}
		advice := "Add that file, or its debug file."
		if id != "" {
			advice = "Add the file with the build ID " + id + ", or its debug file."
		}
		f := newFinding(report.MissingBinary, fmt.Sprintf("Frames in %s have no names, since no file was accepted for it.", m.Label()), advice)
		f.Share = use.UnnamedShare
		findings = append(findings, f)
	}
	if len(noID) > 0 {
		const listed = 5
		names := strings.Join(noID[:min(len(noID), listed)], ", ")
		if len(noID) > listed {
			names += fmt.Sprintf(" and %d more", len(noID)-listed)
		}
		f := newFinding(report.MissingBuildID, "The profile records no build ID for "+names+", so files are matched by their layout and code.", buildIDAdvice(p, isGo))
		f.Share = noIDShare
		findings = append(findings, f)
	}
	return findings
}

func buildIDAdvice(p *table.Profile, isGo bool) string {
	const goAdvice = "Go's linker writes a build ID by default from Go 1.24. With 1.22 or 1.23, build with -ldflags='-B gobuildid'; before that, with -ldflags='-B 0x<hex digits>'."
	const nativeAdvice = "For C, C++ or Rust, link with -Wl,--build-id."
	switch {
	case p.Producer.BuildIDs == table.BuildIDsOnRequest:
		return "Record with perf record --buildid-mmap. " + nativeAdvice
	case p.Producer.BuildIDs == table.NoBuildIDs && isGo:
		return "This format has no place for build IDs; profile.proto has. " + goAdvice
	case p.Producer.BuildIDs == table.NoBuildIDs:
		return "This format has no place for build IDs; profile.proto and perf.data have. " + nativeAdvice
	case isGo:
		return goAdvice
	default:
		return goAdvice + " " + nativeAdvice
	}
}
