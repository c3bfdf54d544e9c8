package audit

import (
	"cmp"
	"slices"

	"trueflame/core/calls"
	"trueflame/core/match"
	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// Coverage says which of a profile's calls Stacks can check: those whose caller lies in
// the code of an accepted file. That no finding concerns the others means nothing.
func Coverage(job *platform.Job, p *table.Profile, uses []Use, bindings calls.Bindings) (*report.Coverage, error) {
	made, err := callsByLocation(job, p)
	if err != nil {
		return nil, err
	}
	all := 0.0
	for _, weight := range made {
		all += weight
	}
	coverage := &report.Coverage{Checked: []string{}, Unchecked: []string{}}
	for _, use := range uses {
		checked, unchecked := splitCalls(p, use.Module, made, bindings[use.Module.Mappings[0]])
		name := cmp.Or(use.Module.Module(), "the program")
		if checked > 0 && !slices.Contains(coverage.Checked, name) {
			coverage.Checked = append(coverage.Checked, name)
		}
		if unchecked > 0 && !slices.Contains(coverage.Unchecked, name) {
			coverage.Unchecked = append(coverage.Unchecked, name)
		}
		if checked > 0 {
			coverage.Calls = min(1, coverage.Calls+checked/all)
		}
	}
	return coverage, nil
}

// callsByLocation returns, for each location, the weight of the calls that stacks show it making.
func callsByLocation(job *platform.Job, p *table.Profile) ([]float64, error) {
	made, weights := make([]float64, p.Locations.Len()), p.Weights()
	err := calls.EachStack(job, stage, p, func(sample table.SampleID, stack []table.LocationID) {
		share := weights.Share(sample)
		for i := 1; i < len(stack); i++ {
			made[stack[i]] += share
		}
	})
	return made, err
}

// splitCalls divides the calls made in a module by whether their instruction can be read. The binding may be nil.
func splitCalls(p *table.Profile, module *match.Module, made []float64, b *calls.Binding) (checked, unchecked float64) {
	for i, mapping := range p.Locations.Mapping {
		id := table.LocationID(i)
		if made[id] == 0 || p.Locations.Address[id] == 0 || !slices.Contains(module.Mappings, mapping) {
			continue
		}
		hasCode := b != nil && b.Program.HasCode() && !calls.InKernel(b.Profile, id)
		if hasCode && len(b.Program.Read(b.Return(id)-1, 1)) > 0 {
			checked += made[id]
		} else {
			unchecked += made[id]
		}
	}
	return checked, unchecked
}
