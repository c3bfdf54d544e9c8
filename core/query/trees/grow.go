package trees

import (
	"math/bits"

	"trueflame/core/query/compare"
	"trueflame/core/query/pace"
	"trueflame/core/query/samples"
	"trueflame/core/query/views"
	"trueflame/internal/platform"
)

// The tree is built in one pass over the stacks, opening a node as soon as
// enough samples wait at it. Most samples thus run down nodes that are already
// open, reading their stack once and in order. Sorting all samples level by
// level instead misses the cache at every frame, and takes several times as long.
const (
	// A node opens once it has had one in openShare of the samples so far, which
	// is about a pixel's worth, and at least minOpenCount.
	openShare    = 1600
	minOpenCount = 4
	// maxEagerNodes bounds that guesswork on very deep stacks.
	maxEagerNodes = 1 << 18
)

const stage = "Building the call tree"

// buildProgress lets a cancelled build go on where it stopped.
type buildProgress struct {
	// inserted counts the rows whose cursors are in the tree, and weighed those whose weights are.
	inserted, weighed int
	finished          bool
	// legacy, unless nil, has cursors for the rows that are not inserted yet.
	legacy *legacy
}

// newTree returns a tree that is still to be built. It uses up the earlier one, which may be nil.
func newTree(set *samples.Set, comparison compare.Comparison, layout views.Layout, earlier *Tree) *Tree {
	t := &Tree{set: set, comparison: comparison, layout: layout, keyOf: locationKeys(set), cursors: make([]cursor, len(set.Rows))}
	if !t.inherit(earlier) {
		t.reserve(min(len(set.Rows)*4, 24_000) + 1)
	}
	return t
}

// reserve gives a tree its root, and room for more nodes.
func (t *Tree) reserve(nodes int) {
	t.nodes = make([]node, 1, nodes)
	t.gates = make([]gate, 1, nodes)
	t.edges.slots = make([]edge, 1<<bits.Len(uint(nodes)))
	t.nodes[root].seen = asCalled
}

// build finishes the tree. No one may look at it before this has succeeded.
func (t *Tree) build(job *platform.Job) error {
	progress := &t.progress
	if progress.finished {
		return nil
	}
	if err := pace.Resume(job, stage, &progress.inserted, len(t.cursors), t.insertBatch); err != nil {
		return err
	}
	progress.legacy = nil
	// Inserting a row can move earlier ones, so weights are added only once all cursors are at rest.
	if err := pace.Resume(job, stage, &progress.weighed, len(t.cursors), t.weighBatch); err != nil {
		return err
	}
	t.sumUpwards()
	return nil
}

// sumUpwards finishes a tree whose rows have all been weighed where they rest.
func (t *Tree) sumUpwards() {
	for id := len(t.nodes) - 1; id > 0; id-- {
		n := &t.nodes[id]
		t.nodes[n.parent].amounts.add(&n.amounts)
	}
	t.nodes[root].width = t.nodes[root].amounts.width(t.comparison.Scale)
	t.progress.finished = true
}

func (t *Tree) insertBatch(from, to int) {
	if t.progress.legacy != nil {
		t.progress.legacy.handOver(t.set.Rows[from:to], t.cursors[from:to])
	}
	for first := from; first < to; first += samples.PrefetchRows {
		if t.cursors[first].At == root { // inherited cursors read little of their stacks
			t.set.Prefetch(first)
		}
		t.insert(first, min(to, first+samples.PrefetchRows))
	}
}

func (t *Tree) insert(from, to int) {
	for i := uint32(from); i < uint32(to); i++ {
		row, c := &t.set.Rows[i], &t.cursors[i]
		if c.At == root {
			t.rewind(row, c)
		}
		t.send(i)
		// Opening one node may fill a child; the next sample to arrive there opens that.
		waiting := t.gates[c.At].Count
		crowded := waiting != opened && waiting >= max(minOpenCount, i/openShare)
		if crowded && len(t.nodes) < maxEagerNodes {
			t.openEarly(c.At)
		}
	}
}

func (t *Tree) weighBatch(from, to int) {
	rows, cursors, nodes := t.set.Rows[from:to], t.cursors[from:to], t.nodes
	for i := range rows {
		nodes[cursors[i].At].amounts.addRow(&rows[i])
	}
}

// openEarly opens a node while the tree is being built.
func (t *Tree) openEarly(id nodeID) {
	g := &t.gates[id]
	list := g.Waiting
	g.Waiting = noCursors
	g.Count = opened
	for list != noCursors {
		list = t.send(list.first())
	}
}

// openLate opens a node of the finished tree, and adds its samples to the totals below it.
// If it is cancelled, the cursors that it has not sent stay in the gate's list for the next call.
func (t *Tree) openLate(counter *pace.Counter, id nodeID) error {
	t.gates[id].Count = opened
	for t.gates[id].Waiting != noCursors {
		if err := counter.Tick(); err != nil {
			return err
		}
		i := t.gates[id].Waiting.first()
		rest := t.send(i) // may move t.gates
		t.gates[id].Waiting = rest
		row := &t.set.Rows[i]
		for below := t.cursors[i].At; below != id; below = t.nodes[below].parent {
			t.nodes[below].amounts.addRow(row)
		}
	}
	return nil
}
