package link

import (
	"container/heap"
	"slices"

	"trueflame/core/query/frames"
	"trueflame/core/query/views"
	"trueflame/internal/platform"
)

// A folder's tree grows one box at a time, the worthiest first, and only as far as there may be room for it.
// The whole of an inverted tree would have nearly a node for each frame of each sample.

// growth is what a folder needs to add the next box.
type growth struct {
	// paths has the sites of each sample in turn, and a spare one at the end. Those that the view removes have unseenBit.
	paths   []frames.Site
	samples []walkedSample
	walks   []walk
	// candidates are the boxes that could come next.
	candidates candidates
	// These are for offerChildren alone. candidateOf is by frame.
	candidateOf []*candidate
	going       []walk
}

type walkedSample struct {
	// node is its entry in nodeOf, and flags are those of its unseen gaps.
	node  *uint32
	flags gap
}

// addWalk adds a sample, given its sites from the top of the tree.
func (g *growth) addWalk(sites []frames.Site, worth float64, sample walkedSample) {
	at := uint32(len(g.paths))
	g.walks = append(g.walks, walk{worth: worth, at: at, end: at + uint32(len(sites)), sample: uint32(len(g.samples))})
	g.paths, g.samples = append(g.paths, sites...), append(g.samples, sample)
}

// walk is a sample on its way down the tree. It is small and holds no pointer, since walks are moved at every fork.
type walk struct {
	worth float64
	// The sites that it has yet to pass are paths[at:end]. next is the first of them, which spares a cache miss.
	at, end uint32
	next    frames.Site
	node    uint32
	// sample indexes the folder's samples.
	sample uint32
}

// candidate is a box of the view's flame graph, whatever the group or the filters, that is not in the tree yet.
type candidate struct {
	frame frames.ID
	// walks is the part of the folder's that leads into it. Its worth is the sum of theirs, times factor.
	walks         []walk
	count         int
	worth, factor float64
	// first is the sample of its first walk.
	first uint32
}

// candidates is a heap. Of boxes with equal worth, those of one stack come together, so that it is kept whole.
type candidates []*candidate

func (c candidates) Len() int      { return len(c) }
func (c candidates) Swap(i, j int) { c[i], c[j] = c[j], c[i] }
func (c candidates) Less(i, j int) bool {
	a, b := c[i], c[j]
	return a.worth > b.worth || a.worth == b.worth && a.first < b.first
}
func (c *candidates) Push(next any) { *c = append(*c, next.(*candidate)) }
func (c *candidates) Pop() any {
	last := (*c)[len(*c)-1]
	*c = (*c)[:len(*c)-1]
	return last
}

// callerWorth is what a box of an inverted graph counts for beside one of the same weight in the row before.
// Each leaf has a long chain of callers, which would otherwise all come before the next leaf.
const callerWorth = 0.8

// start puts every walk into the root.
func (f *folder) start() {
	f.paths = append(f.paths, 0)
	f.candidateOf = make([]*candidate, f.grouping.Len())
	f.offerChildren(&candidate{walks: f.walks, factor: 1})
	f.endWalks()
}

// grow adds boxes until the tree has so many, or all.
func (f *folder) grow(job *platform.Job, boxes int) error {
	if len(f.boxes) >= boxes {
		return nil
	}
	for len(f.boxes) < boxes && len(f.candidates) > 0 {
		box := heap.Pop(&f.candidates).(*candidate)
		if isSlow := len(box.walks) > 1024 || len(f.boxes)%1024 == 0; isSlow {
			if err := job.Step("Shortening stacks", 0, 0); err != nil {
				return err
			}
		}
		f.enter(box)
		f.boxes = append(f.boxes, box.frame)
		f.offerChildren(box)
	}
	f.endWalks()
	return nil
}

// enter takes a box's walks into it. Neighbours mostly take the same step, which is then looked up once.
func (f *folder) enter(box *candidate) {
	var from, to uint32
	var by frames.Site
	for i := range box.walks {
		w := &box.walks[i]
		if i == 0 || w.node != from || w.next != by {
			from, by = w.node, w.next
			to = f.stepTo(from, f.callAt[by], step{f.holdsAt[by], int32(len(f.boxes))})
		}
		w.node = to
		w.at++
	}
}

// offerChildren makes a candidate of each frame that follows a box, and sorts the box's walks by them.
func (f *folder) offerChildren(box *candidate) {
	factor := box.factor
	if f.shortening.View.Inverted {
		factor *= callerWorth
	}
	// In a loop of their own, these loads wait for memory together.
	for i := range box.walks {
		w := &box.walks[i]
		w.next = f.paths[w.at]
	}
	offered := f.countChildren(box.walks, factor)
	// Most walks follow one child. Those stay in place, and only the others are set aside and dealt out.
	if len(offered) > 0 {
		largest := slices.MaxFunc(offered, func(a, b *candidate) int { return a.count - b.count })
		f.dealOut(box.walks, largest, offered)
	}
	for _, child := range offered {
		f.candidateOf[child.frame] = nil
		child.first = child.walks[0].sample
		heap.Push(&f.candidates, child)
	}
}

// countChildren takes each walk to its next box, or ends it, and returns those boxes without their walks.
func (f *folder) countChildren(walks []walk, factor float64) (offered []*candidate) {
	frameOf, candidateOf := f.grouping.Of, f.candidateOf
	for i := range walks {
		w := &walks[i]
		if w.next&unseenBit != 0 {
			f.passUnseen(w)
		}
		if w.at == w.end {
			*f.samples[w.sample].node = w.node
			continue
		}
		frame := frameOf[w.next]
		child := candidateOf[frame]
		if child == nil {
			child = &candidate{frame: frame, factor: factor}
			candidateOf[frame], offered = child, append(offered, child)
		}
		child.count++
		child.worth += factor * w.worth
	}
	return offered
}

// dealOut gives each child the part of the walks that leads into it, in their order.
func (f *folder) dealOut(walks []walk, largest *candidate, children []*candidate) {
	frameOf := f.grouping.Of
	staying, going := walks[:0], f.going[:0]
	for i := range walks {
		switch w := &walks[i]; {
		case w.at == w.end:
		case frameOf[w.next] == largest.frame:
			staying = append(staying, *w)
		default:
			going = append(going, *w)
		}
	}
	largest.walks = staying
	room := walks[len(staying):]
	for _, child := range children {
		if child != largest {
			child.walks, room = room[:0], room[child.count:]
		}
	}
	for _, w := range going {
		child := f.candidateOf[frameOf[w.next]]
		child.walks = append(child.walks, w)
	}
}

// passUnseen takes a walk past the frames that the view removes, which become one gap.
func (f *folder) passUnseen(w *walk) {
	var removed gap
	for w.at < w.end && w.next&unseenBit != 0 {
		removed |= f.samples[w.sample].flags | f.holdsAt[w.next.Bare()]
		w.at++
		w.next = f.paths[w.at]
	}
	if removed != 0 {
		w.node = f.stepTo(w.node, f.gapCall(removed), step{removed, noRank})
	}
}

// endWalks gives each sample that is still on its way a gap for what lies ahead.
func (f *folder) endWalks() {
	// Otherwise no gap holds anything, or is uncut.
	chooses := slices.ContainsFunc(f.shortening.View.Filters, views.Filter.ChoosesByFrame)
	empty := f.gapCall(0)
	for _, box := range f.candidates {
		for _, w := range box.walks {
			sample := &f.samples[w.sample]
			rest, c := gap(0), empty
			if chooses {
				rest = f.gapFor(f.paths[w.at:w.end], sample.flags)
				c = f.gapCall(rest)
			}
			*sample.node = f.stepTo(w.node, c, step{rest, noRank})
		}
	}
}

// gapFor returns the gap that stands for some sites, of which at least one is seen.
func (f *folder) gapFor(sites []frames.Site, flags gap) (g gap) {
	for _, site := range sites {
		g |= f.holdsAt[site.Bare()]
		if site&unseenBit != 0 {
			g |= flags &^ unseen
		}
	}
	return g
}

// stepTo returns the node that a call leads to. A new one gets the step.
func (f *folder) stepTo(parent uint32, c call, s step) uint32 {
	n := f.child(parent, c)
	if int(n) == len(f.steps) {
		f.steps = append(f.steps, s)
	}
	// The gap of an earlier link is a box, and may be one that endWalks has made already.
	f.steps[n].rank = min(f.steps[n].rank, s.rank)
	return n
}
