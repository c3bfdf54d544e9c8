// Package trees builds call trees from samples, and lays them out as flame graphs.
package trees

import (
	"cmp"
	"slices"
	"strings"

	"trueflame/core/query/compare"
	"trueflame/core/query/frames"
	"trueflame/core/query/pace"
	"trueflame/core/query/samples"
	"trueflame/core/query/views"
	"trueflame/internal/platform"
)

// Tree is a call tree that grows only where it is wide or is looked at.
//
// Each sample has a cursor, which goes down the tree until it meets a closed
// node, and waits there. Opening a node sends its cursors on. With the stacks
// "main a x", "main a y" and "main b z", and only the root and main open:
//
//	root ─ main ┬ a   closed; two cursors wait, before x and before y
//	            └ b   closed; one cursor waits, before z
//
// The totals of a and b are already exact, but x, y and z have no nodes until someone looks there.
type Tree struct {
	set        *samples.Set
	comparison compare.Comparison
	layout     views.Layout

	// nodes and gates are by nodeID, and cursors by row.
	nodes   []node
	gates   []gate
	cursors []cursor
	edges   edges
	// keyOf is by recorded location.
	keyOf []uint32
	// ordered holds the children of the nodes that have been looked at, each node's from left to right.
	ordered []nodeID

	doubts   doubts
	progress buildProgress
	// inherited is set if the nodes were taken from an earlier tree.
	inherited bool
	// centre is nil, except in the trees of Neighbours.
	centre *Centre
}

// nodeID indexes Tree.nodes. A child's is above its parent's.
type nodeID uint32

// root is nobody's child or sibling, so it also ends the lists of those.
const root nodeID = 0

type node struct {
	// amounts is the node's total, once all nodes above it are open.
	amounts amounts
	// suspect is the amount in which the audit doubts this frame.
	suspect int64
	// x and width are set when the parent's children are put in order.
	x, width float64
	frame    frames.ID

	parent, firstChild, nextSibling nodeID
	// The children are Tree.ordered[from:to], once sorted is set.
	from, to uint32
	sorted   bool
	// seen is how samples have entered the frame, those of the trees that this one inherited from included.
	// settled, unless 0, is how this tree's own do. See settleInlining.
	seen, settled entries
}

// Cache keeps the last tree that was asked for. It is the start of the next one,
// even if that is of other samples. The zero value is ready.
type Cache struct {
	// Either may be unfinished, if its build was cancelled. part is the last result of Part.
	whole, part *Tree
}

// Tree returns the call tree of a set, which is valid until the cache is asked
// for another. After a cancellation, the same request goes on where it stopped.
func (c *Cache) Tree(job *platform.Job, set *samples.Set, comparison compare.Comparison, layout views.Layout) (*Tree, error) {
	c.part = nil
	if !c.whole.isOf(set, layout) {
		c.whole = newTree(set, comparison, layout, c.whole)
		c.whole.doubts.areKept = set.Inputs[0].Profile.Timeline != nil
	}
	if err := c.whole.build(job); err != nil {
		return nil, err
	}
	return c.whole, nil
}

// isOf may be asked of nil.
func (t *Tree) isOf(set *samples.Set, layout views.Layout) bool {
	return t != nil && t.set == set && t.layout == layout
}

// Layout returns the tree's arrangement.
func (t *Tree) Layout() views.Layout { return t.layout }

// children returns a node's children from left to right. The node must have been expanded.
func (t *Tree) children(id nodeID) []nodeID { return t.ordered[t.nodes[id].from:t.nodes[id].to] }

// expand opens a node and puts its children in order, unless that has been done.
func (t *Tree) expand(counter *pace.Counter, id nodeID) error {
	if t.nodes[id].sorted {
		return nil
	}
	if err := t.openLate(counter, id); err != nil {
		return err
	}
	t.sortChildren(id)
	return nil
}

func (t *Tree) sortChildren(id nodeID) {
	parent := &t.nodes[id]
	parent.from = uint32(len(t.ordered))
	for child := parent.firstChild; child != root; child = t.nodes[child].nextSibling {
		n := &t.nodes[child]
		n.width = n.amounts.width(t.comparison.Scale)
		if n.width > 0 { // an inherited node may have no samples any more
			t.ordered = append(t.ordered, child)
		}
	}
	parent.to = uint32(len(t.ordered))
	parent.sorted = true

	children := t.children(id)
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
	return strings.Compare(t.set.Frames.Name(a.frame), t.set.Frames.Name(b.frame))
}
