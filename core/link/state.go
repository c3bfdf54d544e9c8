package link

import (
	"math"
	"slices"

	"trueflame/core/query/frames"
	"trueflame/core/query/gates"
)

// state is what the folder knows of a node.
type state struct {
	// holds is the gap that would stand for its frame alone. It is unseen only if the node is such a gap.
	holds gap
	// worth is the sum over the walks that have reached it, and first the earliest of them.
	// They are complete once all nodes above it are open.
	worth int64
	first uint32
	frame frames.ID
	// rank is that of its box, or for an unseen gap that of the box above. It is noRank until the tree has grown that far.
	rank                    int32
	firstChild, nextSibling uint32
}

const noRank = math.MaxInt32

func (s *state) add(worth int64, first uint32) {
	s.worth += worth
	s.first = min(s.first, first)
}

// gapFor returns the gap that stands for a site's hop.
func (f *folder) gapFor(h hop) gap {
	g := f.holdsAt[h.site()]
	if h&unseenHop != 0 {
		g |= unseen
	}
	if h&uncutHop != 0 {
		g |= uncut
	}
	return g
}

// nodeAfter returns the node that a site's hop leads to, and adds it if it is missing.
func (f *folder) nodeAfter(parent uint32, h hop) uint32 {
	c, holds := f.callAt[h.site()], f.gapFor(h)
	if holds&unseen != 0 {
		// A run of unseen frames needs another node only where it comes to hold more.
		above := f.states[parent].holds
		if above&unseen != 0 {
			holds |= above
		}
		if holds == above {
			return parent
		}
		c = f.gapCall(holds)
	}
	n := f.child(parent, c)
	if int(n) == len(f.states) {
		f.addState(state{holds: holds, frame: f.grouping.Of[h.site()], nextSibling: f.states[parent].firstChild})
		f.states[parent].firstChild = n
	}
	return n
}

func (f *folder) addState(s state) {
	s.first, s.rank = math.MaxUint32, noRank
	f.states, f.gates = append(roomForOne(f.states), s), append(roomForOne(f.gates), gates.Gate[uint32, uint32]{})
}

// roomForOne doubles a full slice. Left to append, a long one grows by a quarter, and is copied five times as much.
func roomForOne[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return slices.Grow(s, len(s)+1)
}
