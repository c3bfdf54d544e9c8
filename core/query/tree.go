package query

import (
	"cmp"
	"slices"
	"strings"
)

// Layout says how a tree is arranged.
type Layout struct {
	Inverted, Alphabetical bool
}

// Layout returns the view's arrangement of the flame graph.
func (v *View) Layout() Layout { return Layout{Inverted: v.Inverted, Alphabetical: v.Alphabetical} }

// Tree is a call tree that grows only where it is wide or is looked at. Each
// sample has a cursor, which waits at the first closed node on its path.
// Opening a node sends its cursors on. See grow.go.
type Tree struct {
	query  *Query
	stacks *stacks
	layout Layout
	// nodes and gates are by nodeID, and cursors by row.
	nodes   []node
	gates   []gate
	cursors []cursor
	edges   edges
	// ordered holds the children of the nodes that have been looked at, each node's from left to right.
	ordered []nodeID
}

// nodeID indexes Tree.nodes. The root is 0, and a child's is above its parent's.
type nodeID uint32

// amounts holds the magnitudes of weights, by side and sign.
type amounts [4]int64

const (
	negativeSide = 1
	baseSide     = 2
)

func (r *row) side() (side uint8) {
	if r.weight < 0 {
		side = negativeSide
	}
	if r.base {
		side |= baseSide
	}
	return side
}

func (a *amounts) add(b *amounts) {
	a[0], a[1], a[2], a[3] = a[0]+b[0], a[1]+b[1], a[2]+b[2], a[3]+b[3]
}

func (a *amounts) weight() Weight {
	return Weight{Value: a[0] - a[negativeSide], Base: a[baseSide] - a[baseSide|negativeSide]}
}

// width adds both sides and signs, so that nothing that vanished or shrank is lost from sight.
func (a *amounts) width(baseScale float64) float64 {
	return float64(a[0]+a[negativeSide]) + float64(a[baseSide]+a[baseSide|negativeSide])*baseScale
}

type node struct {
	// amounts is the node's total, once all nodes above it are open.
	amounts amounts
	// suspect is the amount in which the audit doubts this frame.
	suspect int64
	// x and width are set when the parent's children are put in order.
	x, width float64
	frame    FrameID

	parent, firstChild, nextSibling nodeID
	// The children are Tree.ordered[from:to], once sorted is set.
	from, to uint32
	sorted   bool
	// called is set if the frame is not inlined in some sample.
	called bool
}

// Tree returns the query's call tree. It is valid until the query, or a later one of its Engine, makes another.
func (q *Query) Tree(layout Layout) *Tree {
	if q.tree == nil || q.tree.query != q || q.tree.layout != layout {
		q.tree = q.newTree(&q.stacks, layout, q.tree)
	}
	return q.tree
}

func (q *Query) newTree(s *stacks, layout Layout, earlier *Tree) *Tree {
	t := &Tree{query: q, stacks: s, layout: layout}
	t.build(earlier)
	t.nodes[0].width = t.nodes[0].amounts.width(q.compare.scale)
	return t
}

// children returns a node's children from left to right.
func (t *Tree) children(id nodeID) []nodeID {
	if !t.nodes[id].sorted {
		t.sortChildren(id)
	}
	return t.ordered[t.nodes[id].from:t.nodes[id].to]
}

func (t *Tree) sortChildren(id nodeID) {
	t.openLate(id)
	parent := &t.nodes[id]
	parent.from = uint32(len(t.ordered))
	for child := parent.firstChild; child != 0; child = t.nodes[child].nextSibling {
		if t.nodes[child].width = t.nodes[child].amounts.width(t.query.compare.scale); t.nodes[child].width > 0 {
			t.ordered = append(t.ordered, child)
		}
	}
	parent.to, parent.sorted = uint32(len(t.ordered)), true
	children := t.ordered[parent.from:]
	slices.SortFunc(children, t.order)
	x := parent.x
	for _, child := range children {
		t.nodes[child].x = x
		x += t.nodes[child].width
	}
}

func (t *Tree) order(first, second nodeID) int {
	a, b := &t.nodes[first], &t.nodes[second]
	if a.width != b.width && !t.layout.Alphabetical {
		return cmp.Compare(b.width, a.width)
	}
	return strings.Compare(t.query.Name(a.frame), t.query.Name(b.frame))
}
