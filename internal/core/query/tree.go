package query

import (
	"cmp"
	"slices"
)

// Layout says how a tree is arranged.
type Layout struct {
	Inverted, Alphabetical bool
}

// Layout returns the view's arrangement of the flame graph.
func (v *View) Layout() Layout { return Layout{Inverted: v.Inverted, Alphabetical: v.Alphabetical} }

// Tree is a call tree that grows only where it is looked at. Each node owns a
// range of cursors, one per sample; finding its children moves them one frame
// on and partitions the range.
type Tree struct {
	query   *Query
	stacks  *stacks
	layout  Layout
	cursors []cursor
	nodes   []node

	// bucketOf is indexed by frame, and is all 0 between expansions. Bucket 0 takes the stacks that end.
	bucketOf []uint32
	buckets  []bucket
}

// amounts holds the magnitudes of weights, by side and sign.
type amounts [4]int64

const (
	negativeSide = 1
	baseSide     = 2
)

func (a *amounts) weight() Weight {
	return Weight{Value: a[0] - a[negativeSide], Base: a[baseSide] - a[baseSide|negativeSide]}
}

// width adds both sides and signs, so that nothing that vanished or shrank is lost from sight.
func (a *amounts) width(baseScale float64) float64 {
	return float64(a[0]+a[negativeSide]) + float64(a[baseSide]+a[baseSide|negativeSide])*baseScale
}

type node struct {
	frame    FrameID
	from, to uint32
	// firstChild is 0 until the node is expanded.
	firstChild, children uint32
	x, width             float64
	total                Weight
	suspect              float32
	inlined              bool
}

// Tree returns the query's call tree.
func (q *Query) Tree(layout Layout) *Tree {
	if q.trees[layout] == nil {
		clear(q.trees) // a tree is as large as the samples, and quick to make again
		q.trees[layout] = q.newTree(&q.stacks, layout)
	}
	return q.trees[layout]
}

func (q *Query) newTree(s *stacks, layout Layout) *Tree {
	t := &Tree{query: q, stacks: s, layout: layout, cursors: make([]cursor, len(s.rows)), bucketOf: make([]uint32, q.Frames())}
	var total amounts
	for i := range s.rows {
		c := &t.cursors[i]
		c.start(&s.rows[i], layout.Inverted)
		total[c.side] += c.amount
	}
	t.nodes = append(make([]node, 0, 1024), node{to: uint32(len(s.rows)), width: total.width(q.compare.scale), total: total.weight()})
	return t
}

// children returns the range of a node's children in t.nodes, from left to right.
func (t *Tree) children(id uint32) (from, to uint32) {
	if t.nodes[id].firstChild == 0 {
		t.expand(id)
	}
	n := &t.nodes[id]
	return n.firstChild, n.firstChild + n.children
}

func (t *Tree) expand(id uint32) {
	parent := t.nodes[id]
	t.partition(parent.from, parent.to)
	first := len(t.nodes)
	if needed := len(t.buckets); first+needed > cap(t.nodes) {
		t.nodes = slices.Grow(t.nodes, first+needed)
	}
	for i := 1; i < len(t.buckets); i++ {
		b := &t.buckets[i]
		t.bucketOf[b.frame] = 0
		t.nodes = append(t.nodes, node{
			frame: b.frame, from: b.end - b.count, to: b.end, width: b.amounts.width(t.query.compare.scale), total: b.amounts.weight(),
			suspect: float32(float64(b.suspect) / b.amounts.width(1)), inlined: b.inlined == b.count,
		})
	}
	children := t.nodes[first:]
	if len(children) > 1 {
		slices.SortFunc(children, t.order)
	}
	x := parent.x
	for i := range children {
		children[i].x = x
		x += children[i].width
	}
	t.nodes[id].firstChild, t.nodes[id].children = uint32(first), uint32(len(children))
}

func (t *Tree) order(a, b node) int {
	if a.width != b.width && !t.layout.Alphabetical {
		return cmp.Compare(b.width, a.width)
	}
	return cmp.Compare(t.query.Name(a.frame), t.query.Name(b.frame))
}
