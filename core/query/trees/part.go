package trees

import (
	"slices"

	"trueflame/core/query/compare"
	"trueflame/core/query/pace"
	"trueflame/core/query/samples"
	"trueflame/core/query/views"
	"trueflame/internal/platform"
)

// A range of time keeps some rows of a set, and the next range keeps others. So the tree of the whole set
// is kept, and each range starts from a copy of its nodes, with every row where it had got to. That reads no stack.

// Rows are those of a tree.
type Rows struct {
	Set        *samples.Set
	Comparison compare.Comparison
}

// fewRows take less time to insert than the tree of a large set takes to build.
const fewRows = 50_000

// Part returns the tree of some rows of a whole set. origin has their indices there. See Cache.Tree.
func (c *Cache) Part(job *platform.Job, whole, part Rows, origin []uint32, layout views.Layout) (*Tree, error) {
	if !c.part.isOf(part.Set, layout) {
		c.part = nil
		hasWhole := c.whole.isOf(whole.Set, layout) && c.whole.progress.finished
		if len(origin) <= fewRows && !hasWhole {
			c.part = newTree(part.Set, part.Comparison, layout, nil)
		} else {
			source, err := c.Tree(job, whole.Set, whole.Comparison, layout)
			if err != nil {
				return nil, err
			}
			if c.part, err = source.project(job, part, origin); err != nil {
				return nil, err
			}
		}
	}
	return c.part, c.part.build(job)
}

// project returns the finished tree of some rows of a finished one.
func (t *Tree) project(job *platform.Job, rows Rows, origin []uint32) (*Tree, error) {
	part := &Tree{set: rows.Set, comparison: rows.Comparison, layout: t.layout, keyOf: t.keyOf, cursors: make([]cursor, len(origin))}
	part.takeNodes(slices.Clone(t.nodes), slices.Clone(t.gates), edges{slices.Clone(t.edges.slots), t.edges.used})
	err := pace.Sweep(job, stage, len(origin), func(from, to int) { part.adopt(t, origin, from, to) })
	if err != nil {
		return nil, err
	}
	part.sumUpwards()
	return part, nil
}

// adopt puts some rows where they are in the tree that this one was copied from, and weighs them.
func (t *Tree) adopt(whole *Tree, origin []uint32, from, to int) {
	rows, doubts := t.set.Rows, &whole.doubts
	for i := from; i < to; i++ {
		row, c := &rows[i], &t.cursors[i]
		*c = whole.cursors[origin[i]]
		for link := doubts.lastOf(origin[i]); link != 0; link = doubts.links[link-1].before {
			t.nodes[doubts.links[link-1].node].suspect += samples.Abs(row.Weight)
		}
		g := &t.gates[c.At]
		switch {
		case c.Remaining == 0:
		case g.Count == opened: // its opening was cancelled
			t.send(uint32(i))
		default:
			c.next, g.Waiting = g.Waiting, listFrom(uint32(i))
			g.Count++
		}
		t.nodes[c.At].amounts.addRow(row)
	}
}

// doubts lists the nodes at which each row has passed a suspect frame. Only a tree that parts can be taken from keeps them.
type doubts struct {
	areKept bool
	// last is by row, once there is any doubt. It and before are an index into links plus 1, or 0.
	last  []uint32
	links []doubtLink
}

type doubtLink struct {
	node   nodeID
	before uint32
}

func (d *doubts) lastOf(row uint32) uint32 {
	if d.last == nil {
		return 0
	}
	return d.last[row]
}

// doubt counts a row as suspect at the node that it has just reached.
func (t *Tree) doubt(row uint32) {
	d, at := &t.doubts, t.cursors[row].At
	t.nodes[at].suspect += samples.Abs(t.set.Rows[row].Weight)
	if !d.areKept {
		return
	}
	if d.last == nil {
		d.last = make([]uint32, len(t.cursors))
	}
	d.links = append(d.links, doubtLink{at, d.last[row]})
	d.last[row] = uint32(len(d.links))
}
