package link

import (
	"math"

	"trueflame/core/query/frames"
	"trueflame/core/query/gates"
	"trueflame/core/table"
)

// A folder's tree has nodes only where many samples pass, or where there may be room for a box. The whole
// of an inverted tree would have nearly a node for each frame of each sample.
//
// Each sample walks down until it meets a closed node, and waits there. Opening a node sends its walks on.
// With the stacks "main a x", "main a y" and "main b z", and only the root and main open:
//
//	root ─ main ┬ a   closed; two walks wait, with the hops x and y left
//	            └ b   closed; one walk waits, with the hop z left
//
// The worth of a and b is known, so grow can choose a as the next box. Only then do x and y get nodes.
// This is how package trees builds a flame graph, but here a node is a call, and the frames that the view removes have nodes too.

type progress = gates.Place[uint32]

// walk is a sample on its way down the tree.
type walk struct {
	worth int64
	// Its Position is among the rewritten hops if isRewritten is set.
	progress
	// next is the walk that waits at the same node after it, from 1.
	next uint32
	// sample is in the link's profile of that number.
	sample      table.SampleID
	profile     uint16
	isRewritten bool
	// isPlaced is set if it has not moved since placeSamples.
	isPlaced bool
}

// walks are the samples of a folder, and what they follow.
type walks struct {
	all []walk
	// A stack that the view leaves as it is, or only hides frames of, is read from recorded, which is its profile's column.
	// hidden is by site, or nil. All other stacks are copied to rewritten, in the order of the tree.
	recorded  []table.LocationID
	hidden    []bool
	rewritten []hop
	// gates is by node. Their lists are of walks, from 1.
	gates []gates.Gate[uint32, uint32]
}

// Walks that are sent on later miss the cache, so a node that is likely to become a box is opened at once. That is
// one at which one in openShare of the samples so far have come to wait. maxEagerNodes bounds this guesswork on deep stacks.
const (
	openShare     = 6000
	minOpenCount  = 4
	maxEagerNodes = 1 << 18
)

// addWalk sends a new walk as far as it can go.
func (f *folder) addWalk(w walk) {
	i := uint32(len(f.all))
	f.all = append(f.all, w)
	f.send(i)
	end := f.all[i].At
	if count := f.gates[end].Count; count != gates.Opened && count >= max(minOpenCount, i/openShare) && len(f.nodes) < maxEagerNodes {
		for list := f.takeWaiting(end); list != 0; {
			list = f.send(list - 1)
		}
	}
}

// weigh gives the nodes their worth, once all walks have been added.
func (f *folder) weigh() {
	for i := range f.all {
		w := &f.all[i]
		f.states[w.At].add(w.worth, uint32(i))
	}
	for n := len(f.nodes) - 1; n > 0; n-- {
		f.states[f.nodes[n].parent].add(f.states[n].worth, f.states[n].first)
	}
}

// open sends on the walks that wait at a node of the weighed tree, and tells how many they were.
func (f *folder) open(n uint32) (sent int) {
	for list := f.takeWaiting(n); list != 0; sent++ {
		i := list - 1
		list = f.send(i)
		w := &f.all[i]
		for below := w.At; below != n; below = f.nodes[below].parent {
			f.states[below].add(w.worth, i)
		}
		w.isPlaced = false
	}
	return sent
}

func (f *folder) takeWaiting(n uint32) (list uint32) {
	g := &f.gates[n]
	list, g.Waiting, g.Count = g.Waiting, 0, gates.Opened
	return list
}

// send moves a walk down until its stack ends or it meets a closed node. It returns the rest of the list that the walk was in.
func (f *folder) send(i uint32) (rest uint32) {
	w := &f.all[i]
	rest = w.next
	for {
		if w.isRewritten {
			gates.Pass(&w.progress, f.gates, f.rewritten, 1, nil)
		} else {
			gates.Pass(&w.progress, f.gates, f.recorded, f.stride(), nil)
		}
		if w.Remaining == 0 {
			return rest
		}
		if g := &f.gates[w.At]; g.Count != gates.Opened {
			w.next, g.Waiting = g.Waiting, i+1
			g.Count++
			return rest
		}
		f.learnHop(w)
	}
}

// stride is 1 or, in wrapping arithmetic, -1: what takes an index into a list that starts with the leaf one row down the tree.
func (f *folder) stride() uint32 {
	if f.shortening.View.Inverted {
		return 1
	}
	return math.MaxUint32
}

// learnHop has a gate remember a walk's next hop, and adds the nodes for it. That of a location leads through one for each frame, even if they are closed.
func (f *folder) learnHop(w *walk) {
	if w.isRewritten {
		h := f.rewritten[w.Position]
		n := f.nodeAfter(w.At, h)
		f.gates[w.At].Remember(h.key(), n)
		return
	}
	location := f.recorded[w.Position]
	firstSite := f.index.FirstSite(0)
	innermost, outermost := firstSite[location], firstSite[location+1]-1
	n, site := w.At, outermost
	if f.shortening.View.Inverted {
		site = innermost
	}
	for range outermost - innermost + 1 {
		h := siteHop | hop(site)
		if f.hidden != nil && f.hidden[site] {
			h |= unseenHop
		}
		n, site = f.nodeAfter(n, h), site+frames.Site(f.stride())
	}
	f.gates[w.At].Remember(hop(location).key(), n)
}
