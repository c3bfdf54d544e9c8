package symbolize

import (
	"slices"

	"trueflame/core/calls"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// foldRepeats drops the extra entries that a producer lists for a function that is inlined into itself.
// If the file gives 0x1336 the chain walk, walk, walk, then six entries of 0x1336 in a row are two frames.
//
// The producer may not have looked for inlined frames, and then they are six. So an address is folded
// only if its every run is a whole number of chains, and only if that holds for most such addresses.
func foldRepeats(job *platform.Job, recorded, named *table.Profile, expanded []bool) error {
	if !recorded.Producer.RepeatsInlined {
		return nil
	}
	selfInlined := make([]bool, len(expanded))
	for id := range selfInlined {
		selfInlined[id] = expanded[id] && isInlinedIntoItself(named, table.LocationID(id))
	}
	if !slices.Contains(selfInlined, true) {
		return nil
	}
	r := repeats{recorded: recorded, named: named}
	isWhole := map[place]bool{}
	err := calls.EachStack(job, stage, named, func(_ table.SampleID, stack []table.LocationID) {
		for len(stack) > 0 {
			entries, frames := r.firstRun(stack)
			if first := stack[0]; selfInlined[first] {
				whole, seen := isWhole[r.placeOf(first)]
				isWhole[r.placeOf(first)] = (whole || !seen) && frames > 0 && frames%len(named.Symbols.Chain(first)) == 0
			}
			stack = stack[entries:]
		}
	})
	wholes := 0
	for _, whole := range isWhole {
		if whole {
			wholes++
		}
	}
	if err != nil || 2*wholes <= len(isWhole) {
		return err
	}

	stacks := make([]table.LocationID, 0, len(named.Samples.Stacks))
	ends := make([]uint32, 0, named.Samples.Len())
	err = calls.EachStack(job, stage, named, func(_ table.SampleID, stack []table.LocationID) {
		for len(stack) > 0 {
			entries, frames := r.firstRun(stack)
			kept := entries
			if first := stack[0]; selfInlined[first] && isWhole[r.placeOf(first)] {
				kept = min(entries, frames/len(named.Symbols.Chain(first)))
			}
			stacks = append(stacks, stack[:kept]...)
			stack = stack[entries:]
		}
		ends = append(ends, uint32(len(stacks)))
	})
	named.Samples.Stacks, named.Samples.StackEnd = stacks, ends
	return err
}

func isInlinedIntoItself(p *table.Profile, id table.LocationID) bool {
	chain := p.Symbols.Chain(id)
	outer := p.Symbols.Functions[chain[len(chain)-1].Function].Name
	return slices.ContainsFunc(chain[:len(chain)-1], func(f table.Frame) bool { return p.Symbols.Functions[f.Function].Name == outer })
}

type repeats struct{ recorded, named *table.Profile }

type place struct {
	address uint64
	mapping table.MappingID
}

func (r repeats) placeOf(id table.LocationID) place {
	return place{r.named.Locations.Address[id], r.named.Locations.Mapping[id]}
}

// firstRun returns how many entries at the start of a stack have one address, and how many frames the producer gave them.
func (r repeats) firstRun(stack []table.LocationID) (entries, frames int) {
	for entries < len(stack) && r.placeOf(stack[entries]) == r.placeOf(stack[0]) {
		frames += len(r.recorded.Symbols.Chain(stack[entries]))
		entries++
	}
	return entries, frames
}
