package link

import (
	"container/heap"

	"trueflame/core/query/frames"
	"trueflame/core/query/pace"
	"trueflame/internal/platform"
)

// growth is what a folder needs to add boxes: one at a time, the worthiest first, and only as far as there may be room for them.
type growth struct {
	// boxes has the frame of each box so far, by rank. The root comes first, and a parent before its children.
	boxes []frames.ID
	// ranked has the nodes that have a rank, but for the root, in that order.
	ranked []uint32
	// candidates are the boxes that could come next.
	candidates candidates
	// candidateOf is by frame, and is for addBox alone.
	candidateOf []*candidate
}

// candidate is a box of the view's flame graph, whatever the group or the filters, that has no rank yet.
type candidate struct {
	frame frames.ID
	// nodes has several if the frame is both called and inlined, has several lines, or follows frames that the view removes.
	nodes []uint32
	// worth is the sum of theirs, times factor. first is their earliest walk.
	worth, factor float64
	first         uint32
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

// start makes the root the first box.
func (f *folder) start() {
	f.candidateOf = make([]*candidate, f.grouping.Len())
	f.addBox(&candidate{nodes: []uint32{0}, factor: 1})
	f.ranked = f.ranked[1:] // the root has no call for fold to keep
}

// grow adds boxes until the tree has so many, or all.
func (f *folder) grow(job *platform.Job, boxes int) error {
	work := 0
	for len(f.boxes) < boxes && len(f.candidates) > 0 {
		work += f.addBox(heap.Pop(&f.candidates).(*candidate))
		if work >= pace.BatchSize {
			if err := job.Step(stage, 0, 0); err != nil {
				return err
			}
			work = 0
		}
	}
	return f.placeSamples(job)
}

// addBox ranks a box, and makes a candidate of each frame that follows it. It tells how many nodes and walks that took.
func (f *folder) addBox(box *candidate) (work int) {
	factor := box.factor
	if f.shortening.View.Inverted {
		factor *= callerWorth
	}
	var offered []*candidate
	next := len(f.ranked)
	// The unseen gaps below the box's nodes join the list as they are met.
	for f.ranked = append(f.ranked, box.nodes...); next < len(f.ranked); next++ {
		n := f.ranked[next]
		f.states[n].rank = int32(len(f.boxes))
		work += 1 + f.open(n)
		for child := f.states[n].firstChild; child != 0; child = f.states[child].nextSibling {
			s := &f.states[child]
			if s.holds&unseen != 0 {
				f.ranked = append(f.ranked, child)
				continue
			}
			if f.candidateOf[s.frame] == nil {
				f.candidateOf[s.frame] = &candidate{frame: s.frame, factor: factor}
				offered = append(offered, f.candidateOf[s.frame])
			}
			f.candidateOf[s.frame].nodes = append(f.candidateOf[s.frame].nodes, child)
		}
	}
	f.boxes = append(f.boxes, box.frame)
	for _, c := range offered {
		f.candidateOf[c.frame] = nil
		sum := state{first: f.states[c.nodes[0]].first}
		for _, n := range c.nodes {
			sum.add(f.states[n].worth, f.states[n].first)
		}
		c.worth, c.first = factor*float64(sum.worth), sum.first
		heap.Push(&f.candidates, c)
	}
	return work
}
