package link

import (
	"trueflame/core/query"
	"trueflame/core/query/pace"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// Contents are the parts of a profile that a link may leave out.
type Contents = table.Parts

// tree holds the stacks of all of a link's profiles.
type tree struct {
	*calls
	profiles []*table.Profile
	nodes    []node
	children children
	classes  []class
	// nodeOf and classOf are indexed by profile and then by sample.
	nodeOf, classOf [][]uint32
}

// newTree returns a tree whose samples are all at the root.
func newTree(c *calls, sources []query.Source) tree {
	t := tree{calls: c, nodes: []node{{}}}
	for _, source := range sources {
		t.profiles, t.nodeOf = append(t.profiles, source.Profile), append(t.nodeOf, make([]uint32, source.Profile.Samples.Len()))
	}
	return t
}

// addRecorded adds the stacks of the nth profile in view as they were recorded.
func (t *tree) addRecorded(job *platform.Job, nth int) error {
	source, firstSite := t.inView[nth], t.index.FirstSite(nth)
	p, nodeOf := source.Profile, t.nodeOf[source.ID]
	return pace.Batches(job, "Packing stacks", len(nodeOf), func(from, to int) {
		for s := from; s < to; s++ {
			var n uint32
			stack := p.Samples.Stack(table.SampleID(s))
			for i := len(stack) - 1; i >= 0; i-- {
				location := stack[i]
				for site := firstSite[location+1]; site > firstSite[location]; site-- {
					n = t.child(n, t.callAt[site-1])
				}
			}
			nodeOf[s] = n
		}
	})
}

// child returns the node that a call leads to, and adds it if it is missing.
func (t *tree) child(parent uint32, c call) uint32 {
	fresh := uint32(len(t.nodes))
	n := t.children.find(parent, uint32(c), fresh)
	if n == fresh {
		t.nodes = append(t.nodes, node{parent: parent, call: c})
	}
	return n
}

// stacks are what one attempt at a link holds of a tree.
type stacks struct {
	nodes   []node
	samples []sample
	// shortening is nil if they are whole. rows is nil if there is no function table.
	shortening *table.Shortening
	rows       []row
}

// sample is the sum of the recorded samples that have one stack and one class.
type sample struct {
	node, class uint32
	values      []int64
}

// whole returns every stack of the tree.
func (t *tree) whole() stacks {
	return stacks{nodes: t.nodes, samples: t.sumSamples(func(n uint32) uint32 { return n })}
}

// sumSamples merges the recorded samples that have the same class and the same target for their node.
func (t *tree) sumSamples(target func(node uint32) uint32) []sample {
	var samples []sample
	// sums gives the place among samples, from 1, of each target and class. Their values are cut from spare.
	var sums children
	var spare []int64
	for i, p := range t.profiles {
		columns := p.Samples.Values
		for s, n := range t.nodeOf[i] {
			node, class := target(n), t.classOf[i][s]
			place := int(sums.find(node, class, uint32(len(samples)+1)))
			if place > len(samples) {
				if len(spare) < len(columns) {
					spare = make([]int64, 1024*len(columns))
				}
				samples = append(samples, sample{node: node, class: class, values: spare[:len(columns)]})
				spare = spare[len(columns):]
			}
			values := samples[place-1].values
			for c, column := range columns {
				values[c] += column[s]
			}
		}
	}
	return samples
}
