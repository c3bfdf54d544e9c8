package link

import (
	"cmp"
	"slices"

	"trueflame/internal/core/query"
	"trueflame/internal/core/table"
)

// backgroundWorth is what a whole sample type counts for beside the part of one
// that is on the screen. Room goes to what the sender was looking at.
const backgroundWorth = 0.1

// worthOf says, by profile and sample, how much would be lost by folding a stack.
func worthOf(sources []query.Source, q *query.Query, view query.View) [][]float64 {
	worth := make([][]float64, len(sources))
	for i, source := range sources {
		p := source.Profile
		worth[i] = make([]float64, p.Samples.Len())
		for _, values := range p.Samples.Values {
			var total float64
			for _, v := range values {
				total += magnitude(v)
			}
			for s, v := range values {
				worth[i][s] += backgroundWorth * magnitude(v) / max(total, 1) / float64(len(sources)*len(p.SampleTypes))
			}
		}
	}
	addShares := func(within []query.FrameID) {
		var total float64
		for stack := range q.Stacks() {
			total += weightWithin(stack, within, view.Inverted)
		}
		for stack := range q.Stacks() {
			worth[stack.Source][stack.Sample] += weightWithin(stack, within, view.Inverted) / max(total, 1)
		}
	}
	addShares(nil)
	if view.Zoom != nil {
		var zoomed []query.FrameID
		for _, box := range pathTo(q, view, zoomPosition(view.Zoom)) {
			zoomed = append(zoomed, box.Frame)
		}
		addShares(zoomed[min(1, len(zoomed)):])
	}
	return worth
}

// weightWithin returns a stack's weight if its box lies under a path, and else 0.
func weightWithin(stack query.Stack, path []query.FrameID, inverted bool) float64 {
	if inverted {
		slices.Reverse(stack.Frames)
	}
	if !slices.Equal(stack.Frames[:min(len(path), len(stack.Frames))], path) {
		return 0
	}
	return magnitude(stack.Weight.Value) + magnitude(stack.Weight.Base)
}

// rank orders the nodes by falling worth. Parents still come first, so every prefix is a tree.
func (t *tree) rank(worth [][]float64) {
	type ranked struct {
		worth float64
		id    uint32
	}
	order := make([]ranked, len(t.nodes))
	for i, nodeOf := range t.nodeOf {
		for s, n := range nodeOf {
			order[n].worth += worth[i][s]
		}
	}
	for n := len(order) - 1; n > 0; n-- {
		order[n].id = uint32(n)
		order[t.nodes[n].parent].worth += order[n].worth
	}
	slices.SortFunc(order, func(a, b ranked) int {
		if a.worth != b.worth {
			return cmp.Compare(b.worth, a.worth)
		}
		return cmp.Compare(a.id, b.id)
	})
	place, nodes := make([]uint32, len(order)), make([]node, len(order))
	for to, from := range order {
		place[from.id] = uint32(to)
		nodes[to] = node{parent: place[t.nodes[from.id].parent], call: t.nodes[from.id].call}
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

// fold keeps the first nodes. Any other stack ends in [other] below the last
// frame that was kept, so each kept frame has its exact self and total weight.
func (t *tree) fold(keep int) (nodes []node, samples []sample) {
	nodes = slices.Clone(t.nodes[:keep])
	// target is by node; otherBelow is by kept node, and 0 until it has an [other].
	target, otherBelow := make([]uint32, len(t.nodes)), make([]uint32, keep)
	for n, original := range t.nodes {
		switch parent := original.parent; {
		case n < keep:
			if target[n] = uint32(n); n > 0 && original.call == otherCall {
				otherBelow[parent] = uint32(n)
			}
		case int(parent) >= keep:
			target[n] = target[parent]
		default:
			if otherBelow[parent] == 0 {
				otherBelow[parent], nodes = uint32(len(nodes)), append(nodes, node{parent: parent, call: otherCall})
			}
			target[n] = otherBelow[parent]
		}
	}
	index := map[uint64]int{}
	for i, p := range t.profiles {
		for s := range table.SampleID(p.Samples.Len()) {
			node, class := target[t.nodeOf[i][s]], t.classOf[i][s]
			key := uint64(node)<<32 | uint64(class)
			at, known := index[key]
			if !known {
				at, samples = len(samples), append(samples, sample{node, class, make([]int64, len(p.SampleTypes))})
				index[key] = at
			}
			for c, values := range p.Samples.Values {
				samples[at].values[c] += values[s]
			}
		}
	}
	return nodes, samples
}
