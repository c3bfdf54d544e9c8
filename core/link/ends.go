package link

import (
	"trueflame/core/query/pace"
	"trueflame/core/query/samples"
	"trueflame/internal/platform"
)

// placeSamples fills nodeOf for the walks that have moved. That may read the rest of their stacks, so it is not done after every box.
func (f *folder) placeSamples(job *platform.Job) error {
	return pace.Sweep(job, stage, len(f.all), func(from, to int) {
		for i := from; i < to; i++ {
			if w := &f.all[i]; !w.isPlaced {
				f.nodeOf[w.profile][w.sample], w.isPlaced = f.endOf(w), true
			}
		}
	})
}

// endOf returns the node for a walk's sample. One that still waits will be folded into a gap. If the frames
// ahead of it match a filter, it gets a node for them, which is no child that could become a box.
func (f *folder) endOf(w *walk) uint32 {
	n := w.At
	if ahead := f.holdsAhead(w); ahead != 0 {
		c := f.gapCall(ahead)
		n = f.ends.find(w.At, uint32(c), uint32(len(f.nodes)))
		if int(n) == len(f.nodes) {
			f.nodes = append(f.nodes, node{parent: w.At, call: c})
			f.addState(state{holds: ahead})
		}
	}
	return n
}

func (f *folder) holdsAhead(w *walk) (holds gap) {
	switch {
	case f.holdsIn == nil:
		return 0
	case w.isRewritten:
		for _, h := range f.rewritten[w.Position : w.Position+w.Remaining] {
			holds |= f.gapFor(h)
		}
		return holds &^ unseen
	case f.shortening.View.Inverted:
		return gap(samples.Union(f.recorded[w.Position:w.Position+w.Remaining], f.holdsIn))
	default:
		end := w.Position + 1 // which wraps to 0 after the column's first stack
		return gap(samples.Union(f.recorded[end-w.Remaining:end], f.holdsIn))
	}
}
