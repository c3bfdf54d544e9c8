package symbolize

import (
	"slices"

	"trueflame/core/calls"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// foldInlineMarks drops from the stacks the extra address that Go lists for the caller of an
// inlined call. If load is inlined into parse, Go's text profiles have
//
//	0x4010 (in load)   0x4008 (the mark, in parse)   0x3050 (in main)
//
// Once the file has expanded 0x4010 to the chain load, parse, the mark would show parse twice.
func foldInlineMarks(job *platform.Job, p *table.Profile, bindings calls.Bindings, expanded []bool) error {
	type pair = [2]table.LocationID // a mark, and the callee whose chain has its frame already
	redundant := map[pair]bool{}
	isMark := make([]bool, p.Locations.Len()) // saves looking up every pair
	for _, b := range bindings.Distinct() {
		if b.Program.Go == nil {
			continue
		}
		for _, e := range b.Graph.Edges {
			mayBeInlined := len(p.Symbols.Chain(e.Callee)) > 1 || !b.Program.Go.KnowsInlining()
			if expanded[e.Callee] && mayBeInlined && marksCallee(b, e) {
				redundant[pair{e.Caller, e.Callee}] = true
				isMark[e.Caller] = true
			}
		}
	}
	if len(redundant) == 0 {
		return nil
	}
	stacks := make([]table.LocationID, 0, len(p.Samples.Stacks))
	ends := make([]uint32, 0, p.Samples.Len())
	err := calls.EachStack(job, stage, p, func(_ table.SampleID, stack []table.LocationID) {
		for i, id := range stack {
			drop := i > 0 && isMark[id] && redundant[pair{id, stack[i-1]}]
			if !drop {
				stacks = append(stacks, id)
			}
		}
		ends = append(ends, uint32(len(stacks)))
	})
	p.Samples.Stacks, p.Samples.StackEnd = stacks, ends
	return err
}

// marksCallee tells whether an edge's caller is the mark of an inlined call that encloses its callee.
func marksCallee(b *calls.Binding, e calls.Edge) bool {
	if !b.Holds(e.Callee) || !b.Holds(e.Caller) {
		return false
	}
	f, ok := b.FuncOf(e.Callee)
	mark := b.Lookup(e.Caller)
	if !ok || f.Go == nil || !f.Contains(mark) {
		return false
	}
	if !b.Program.Go.KnowsInlining() { // a function that really called itself returns to just after a call
		_, followsCall := b.Program.CallBefore(mark + 1)
		return f.Go.IsInlineMark(mark) && !followsCall
	}
	return slices.Contains(f.Go.Marks(b.Lookup(e.Callee)), mark)
}
