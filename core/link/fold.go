package link

import (
	"cmp"
	"slices"

	"trueflame/core/query"
	"trueflame/core/query/frames"
	"trueflame/core/query/views"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// backgroundWorth is what a whole sample type counts for beside the part of one
// that is on the screen. Room goes to what the sender was looking at.
const backgroundWorth = 0.1

// worthOf says, by profile and sample, how much would be lost by folding a stack.
func worthOf(job *platform.Job, sources []query.Source, q *query.Query, view views.View) ([][]float64, error) {
	worth := make([][]float64, len(sources))
	for i, source := range sources {
		worth[i] = backgroundWorthOf(source.Profile, len(sources))
	}
	if err := addShares(job, worth, q, nil, view.Inverted); err != nil {
		return nil, err
	}
	if view.Zoom == nil {
		return worth, nil
	}
	path, err := pathTo(job, q, view, zoomPosition(view.Zoom))
	if err != nil {
		return nil, err
	}
	var zoomed []frames.ID
	for _, box := range path {
		if box.Depth > 0 { // the root is in no stack
			zoomed = append(zoomed, box.Frame)
		}
	}
	return worth, addShares(job, worth, q, zoomed, view.Inverted)
}

// backgroundWorthOf splits backgroundWorth evenly among the link's profiles and their sample types, and then by weight.
func backgroundWorthOf(p *table.Profile, profiles int) []float64 {
	worth := make([]float64, p.Samples.Len())
	for _, values := range p.Samples.Values {
		var total float64
		for _, v := range values {
			total += magnitude(v)
		}
		for s, v := range values {
			worth[s] += backgroundWorth * magnitude(v) / max(total, 1) / float64(profiles*len(p.SampleTypes))
		}
	}
	return worth
}

// addShares adds to each sample under a path its share of all the weight there.
func addShares(job *platform.Job, worth [][]float64, q *query.Query, path []frames.ID, inverted bool) error {
	var total float64
	err := q.EachStack(job, func(stack query.Stack) { total += weightWithin(stack, path, inverted) })
	if err != nil {
		return err
	}
	return q.EachStack(job, func(stack query.Stack) {
		worth[stack.Source][stack.Sample] += weightWithin(stack, path, inverted) / max(total, 1)
	})
}

// weightWithin returns a stack's weight if its box lies under a path, and else 0.
func weightWithin(stack query.Stack, path []frames.ID, inverted bool) float64 {
	if inverted {
		slices.Reverse(stack.Frames)
	}
	if !slices.Equal(stack.Frames[:min(len(path), len(stack.Frames))], path) {
		return 0
	}
	return magnitude(stack.Weight.Value) + magnitude(stack.Weight.Base)
}

// boxes returns, for each node, the first node with the same names from the root down.
// Nodes that differ only in lines or inlining share one box of the flame graph.
func (t *tree) boxes() []uint32 {
	// nameOf gives, for each frame, the first frame that has its name.
	nameOf := make([]uint32, len(t.frames))
	firstWithName := map[frame]uint32{}
	for id, f := range t.frames {
		if f.kind == namedFrame {
			f = frame{name: f.name}
		}
		if _, known := firstWithName[f]; !known {
			firstWithName[f] = uint32(id)
		}
		nameOf[id] = firstWithName[f]
	}
	boxOf := make([]uint32, len(t.nodes))
	var boxes children
	for n := 1; n < len(t.nodes); n++ {
		parentBox := boxOf[t.nodes[n].parent]
		name := nameOf[t.nodes[n].call.frame()]
		boxOf[n] = boxes.find(parentBox, name, uint32(n))
	}
	return boxOf
}

// rank orders the nodes by the falling worth of their boxes. Parents still come first, so every prefix is a tree.
func (t *tree) rank(worth [][]float64) {
	boxOf := t.boxes()
	boxWorth := make([]float64, len(t.nodes))
	for i, nodeOf := range t.nodeOf {
		for s, n := range nodeOf {
			boxWorth[boxOf[n]] += worth[i][s]
		}
	}
	// A box is known by its first node, so all other nodes add 0 here.
	for n := len(t.nodes) - 1; n > 0; n-- {
		boxWorth[boxOf[t.nodes[n].parent]] += boxWorth[n]
	}
	type ranked struct {
		worth     float64
		box, node uint32
	}
	order := make([]ranked, len(t.nodes))
	for n, box := range boxOf {
		order[n] = ranked{boxWorth[box], box, uint32(n)}
	}
	slices.SortFunc(order, func(a, b ranked) int {
		if a.worth != b.worth {
			return cmp.Compare(b.worth, a.worth)
		}
		if a.box != b.box { // the nodes of one box stay together
			return cmp.Compare(a.box, b.box)
		}
		return cmp.Compare(a.node, b.node)
	})
	// place gives the new index of each old node.
	place := make([]uint32, len(order))
	nodes := make([]node, len(order))
	t.continuesBox = make([]bool, len(order))
	for to, from := range order {
		old := t.nodes[from.node]
		place[from.node] = uint32(to)
		nodes[to] = node{parent: place[old.parent], call: old.call}
		t.continuesBox[to] = from.node != from.box
	}
	t.nodes = nodes
	for _, nodeOf := range t.nodeOf {
		for s, n := range nodeOf {
			nodeOf[s] = place[n]
		}
	}
}

// sample is the sum of the recorded samples that have one stack and one class.
type sample struct {
	node, class uint32
	values      []int64
}

// fold keeps the whole boxes among the first nodes. Any other stack ends in [other]
// below the last frame that was kept, so each kept box has its exact self and total weight.
//
// If only main and a are kept, "main a", "main a x y" and "main b" become "main a", "main a [other]" and "main [other]".
func (t *tree) fold(keep int) (nodes []node, samples []sample) {
	for keep < len(t.continuesBox) && t.continuesBox[keep] {
		keep--
	}
	nodes = slices.Clone(t.nodes[:keep])
	// target says, for each node of the tree, in which of the new nodes its samples end.
	target := make([]uint32, len(t.nodes))
	// otherBelow is by kept node, and 0 until that has an [other].
	otherBelow := make([]uint32, keep)
	for n, original := range t.nodes {
		parent := original.parent
		switch {
		case n < keep:
			target[n] = uint32(n)
			if n > 0 && original.call == otherCall { // the profile came from a folded link
				otherBelow[parent] = uint32(n)
			}
		case int(parent) >= keep:
			target[n] = target[parent]
		default:
			if otherBelow[parent] == 0 {
				otherBelow[parent] = uint32(len(nodes))
				nodes = append(nodes, node{parent: parent, call: otherCall})
			}
			target[n] = otherBelow[parent]
		}
	}
	return nodes, t.sumSamples(target)
}

// sumSamples merges the recorded samples that have the same class and the same target for their node.
func (t *tree) sumSamples(target []uint32) []sample {
	var samples []sample
	indexOf := map[uint64]int{}
	for i, p := range t.profiles {
		for s := range table.SampleID(p.Samples.Len()) {
			node := target[t.nodeOf[i][s]]
			class := t.classOf[i][s]
			key := uint64(node)<<32 | uint64(class)
			at, known := indexOf[key]
			if !known {
				at = len(samples)
				indexOf[key] = at
				samples = append(samples, sample{node: node, class: class, values: make([]int64, len(p.SampleTypes))})
			}
			for c, values := range p.Samples.Values {
				samples[at].values[c] += values[s]
			}
		}
	}
	return samples
}
