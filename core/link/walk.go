package link

import (
	"math"
	"slices"

	"trueflame/core/query/frames"
	"trueflame/core/query/samples"
	"trueflame/core/table"
)

// A folder's tree has nodes only where many samples pass, or where there may be room for a box. The whole
// of an inverted tree would have nearly a node for each frame of each sample.
//
// Each sample walks down until it meets a closed node, and waits there. Opening a node sends its walks on.
// This is how package trees builds a flame graph, but here a node is a call, and the frames that the view removes have nodes too.

// walk is a sample on its way down the tree.
type walk struct {
	worth int64
	// It has so many hops left. The next is at position, among the rewritten ones if isRewritten is set.
	position, left uint32
	node           uint32
	// next is the walk that waits at the same node after it, from 1.
	next uint32
	// sample is in the link's profile of that number.
	sample      table.SampleID
	profile     uint16
	isRewritten bool
}

// walks are the samples of a folder, and what they follow.
type walks struct {
	all []walk
	// A stack that the view leaves as it is, or only hides frames of, is read from recorded, which is its profile's column.
	// hidden is by site, or nil. All other stacks are copied to rewritten, in the order of the tree.
	recorded  []table.LocationID
	hidden    []bool
	rewritten []hop
	// gates is by node.
	gates []gate
}

// gate remembers that from an open node the hop key[i] - 1 leads to the node to[i]. A free key is 0.
// It is all that a passing walk reads, and is kept apart from the node's step so that all gates fit in the cache.
type gate struct{ key, to [4]uint32 }

// remember takes the first free key. The first hops to come are likely the commonest, so only the last is ever replaced.
func (g *gate) remember(h hop, to uint32) {
	i := slices.Index(g.key[:len(g.key)-1], 0)
	if i < 0 {
		i = len(g.key) - 1
	}
	g.key[i], g.to[i] = uint32(h)+1, to
}

// step is what the folder knows of a node.
type step struct {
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
	// waiting is the first of count walks, from 1.
	waiting, count uint32
}

const (
	noRank = math.MaxInt32
	// opened is the count of an open node.
	opened = math.MaxUint32
)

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
	end := f.all[i].node
	if count := f.steps[end].count; count != opened && count >= max(minOpenCount, i/openShare) && len(f.nodes) < maxEagerNodes {
		for list := f.takeWaiting(end); list != 0; {
			list = f.send(list - 1)
		}
	}
}

// weigh gives the nodes their worth, once all walks have been added.
func (f *folder) weigh() {
	for i := range f.all {
		w := &f.all[i]
		f.steps[w.node].add(w.worth, uint32(i))
	}
	for n := len(f.nodes) - 1; n > 0; n-- {
		f.steps[f.nodes[n].parent].add(f.steps[n].worth, f.steps[n].first)
	}
	for i := range f.all {
		f.noteEnd(&f.all[i])
	}
}

func (s *step) add(worth int64, first uint32) {
	s.worth += worth
	s.first = min(s.first, first)
}

// open sends on the walks that wait at a node of the weighed tree, and tells how many they were.
func (f *folder) open(n uint32) (sent int) {
	for list := f.takeWaiting(n); list != 0; sent++ {
		i := list - 1
		list = f.send(i)
		w := &f.all[i]
		for below := w.node; below != n; below = f.nodes[below].parent {
			f.steps[below].add(w.worth, i)
		}
		f.noteEnd(w)
	}
	return sent
}

func (f *folder) takeWaiting(n uint32) (list uint32) {
	s := &f.steps[n]
	list, s.waiting, s.count = s.waiting, 0, opened
	return list
}

// send moves a walk down until its stack ends or it meets a closed node. It returns the rest of the list that the walk was in.
func (f *folder) send(i uint32) (rest uint32) {
	w := &f.all[i]
	rest = w.next
	for {
		if w.isRewritten {
			followHops(w, f.gates, f.rewritten, 1)
		} else {
			followHops(w, f.gates, f.recorded, f.stride())
		}
		if w.left == 0 {
			return rest
		}
		if s := &f.steps[w.node]; s.count != opened {
			w.next, s.waiting = s.waiting, i+1
			s.count++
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

// followHops moves a walk for as long as its hops are known. It stays a function of its own because V8 optimises wasm only between calls.
//
//go:noinline
func followHops[Entry ~uint32](w *walk, gates []gate, column []Entry, stride uint32) {
	n, position, left := w.node, w.position, w.left
known:
	for ; left > 0; left-- {
		switch g := &gates[n]; uint32(column[position]) + 1 {
		case g.key[0]:
			n = g.to[0]
		case g.key[1]:
			n = g.to[1]
		case g.key[2]:
			n = g.to[2]
		case g.key[3]:
			n = g.to[3]
		default:
			break known
		}
		position += stride
	}
	w.node, w.position, w.left = n, position, left
}

// learnHop has a gate remember a walk's next hop, and adds the nodes for it. That of a location leads through one for each frame, even if they are closed.
func (f *folder) learnHop(w *walk) {
	if w.isRewritten {
		h := f.rewritten[w.position]
		n := f.stepTo(w.node, h)
		f.gates[w.node].remember(h, n)
		return
	}
	location := f.recorded[w.position]
	firstSite := f.index.FirstSite(0)
	innermost, outermost := firstSite[location], firstSite[location+1]-1
	n, site := w.node, outermost
	if f.shortening.View.Inverted {
		site = innermost
	}
	for range outermost - innermost + 1 {
		h := siteHop | hop(site)
		if f.hidden != nil && f.hidden[site] {
			h |= unseenHop
		}
		n, site = f.stepTo(n, h), site+frames.Site(f.stride())
	}
	f.gates[w.node].remember(hop(location), n)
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

// stepTo returns the node that a site's hop leads to, and adds it if it is missing.
func (f *folder) stepTo(parent uint32, h hop) uint32 {
	c, holds := f.callAt[h.site()], f.gapFor(h)
	if holds&unseen != 0 {
		// A run of unseen frames needs another node only where it comes to hold more.
		above := f.steps[parent].holds
		if above&unseen != 0 {
			holds |= above
		}
		if holds == above {
			return parent
		}
		c = f.gapCall(holds)
	}
	n := f.child(parent, c)
	if int(n) == len(f.steps) {
		f.addStep(step{holds: holds, frame: f.grouping.Of[h.site()], nextSibling: f.steps[parent].firstChild})
		f.steps[parent].firstChild = n
	}
	return n
}

func (f *folder) addStep(s step) {
	s.first, s.rank = math.MaxUint32, noRank
	f.steps, f.gates = append(roomForOne(f.steps), s), append(roomForOne(f.gates), gate{})
}

// noteEnd puts a walk's sample at its node. One that waits there will be folded into a gap. If the frames
// ahead of it match a filter, it gets a node for them, which is no child that could become a box.
func (f *folder) noteEnd(w *walk) {
	n := w.node
	if ahead := f.holdsAhead(w); ahead != 0 {
		c := f.gapCall(ahead)
		n = f.ends.find(w.node, uint32(c), uint32(len(f.nodes)))
		if int(n) == len(f.nodes) {
			f.nodes = append(f.nodes, node{parent: w.node, call: c})
			f.addStep(step{holds: ahead})
		}
	}
	f.nodeOf[w.profile][w.sample] = n
}

func (f *folder) holdsAhead(w *walk) (holds gap) {
	switch {
	case f.holdsIn == nil:
		return 0
	case w.isRewritten:
		for _, h := range f.rewritten[w.position : w.position+w.left] {
			holds |= f.gapFor(h)
		}
		return holds &^ unseen
	case f.shortening.View.Inverted:
		return gap(samples.Union(f.recorded[w.position:w.position+w.left], f.holdsIn))
	default:
		end := w.position + 1 // which wraps to 0 after the column's first stack
		return gap(samples.Union(f.recorded[end-w.left:end], f.holdsIn))
	}
}

// roomForOne doubles a full slice. Left to append, a long one grows by a quarter, and is copied five times as much.
func roomForOne[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return slices.Grow(s, len(s)+1)
}
