package symbolize

import (
	"slices"

	"trueflame/core/calls"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// foldInlineMarks drops from the stacks the extra address that Go lists for the
// caller of an inlined call. The callee's chain has that frame already, if it was expanded here.
func foldInlineMarks(job *platform.Job, p *table.Profile, bindings calls.Bindings, expanded []bool) error {
	repeats := map[[2]table.LocationID]bool{}
	isMark := make([]bool, p.Locations.Len())
	for _, b := range bindings.Distinct() {
		if b.Program.Go == nil {
			continue
		}
		for _, e := range b.Graph.Edges {
			if !expanded[e.Callee] || len(p.Symbols.Chain(e.Callee)) < 2 || !b.Holds(e.Callee) || !b.Holds(e.Caller) {
				continue
			}
			f, ok := b.FuncOf(e.Callee)
			if mark := b.Lookup(e.Caller); ok && f.Go != nil && f.Contains(mark) && slices.Contains(f.Go.Marks(b.Lookup(e.Callee)), mark) {
				repeats[[2]table.LocationID{e.Caller, e.Callee}], isMark[e.Caller] = true, true
			}
		}
	}
	if len(repeats) == 0 {
		return nil
	}
	stacks, ends := make([]table.LocationID, 0, len(p.Samples.Stacks)), make([]uint32, 0, p.Samples.Len())
	err := calls.EachStack(job, stage, p, func(_ table.SampleID, stack []table.LocationID) {
		for i, id := range stack {
			if i == 0 || !isMark[id] || !repeats[[2]table.LocationID{id, stack[i-1]}] {
				stacks = append(stacks, id)
			}
		}
		ends = append(ends, uint32(len(stacks)))
	})
	p.Samples.Stacks, p.Samples.StackEnd = stacks, ends
	return err
}
