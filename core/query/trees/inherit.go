package trees

import (
	"slices"

	"trueflame/core/query/samples"
)

// A change of sample type or of the samples chosen leaves most stacks as they
// were. The new tree then takes over the old one's nodes, and each such stack
// starts where it had got to. Nodes that no sample reaches any more are never shown.
// Hiding a frame only takes its nodes out of the paths, so the same holds for that.
//
// The old tree need not be finished: only its paths and its cursors' places are
// taken, and those are true at every moment at which a build can be cancelled.

// inherit takes the paths of a tree, which must not be used again, if they are also those of this one. It may be nil.
func (t *Tree) inherit(old *Tree) bool {
	if old == nil || old.set.Frames != t.set.Frames || old.layout.Inverted != t.layout.Inverted || len(old.nodes) >= maxEagerNodes {
		return false
	}
	if slices.Equal(old.set.Hidden, t.set.Hidden) {
		t.takeNodes(old.nodes, old.gates, old.edges)
	} else if dropped, ok := framesDropped(old.set, t.set); ok {
		t.takeNodesWithout(old, dropped)
	} else {
		return false
	}
	t.progress.legacy = &legacy{rows: old.set.Rows, cursors: old.cursors}
	return true
}

// framesDropped marks the frames that a set hides and an earlier one showed.
// It fails unless that is all the difference, since a tree knows nothing of sites.
func framesDropped(earlier, later *samples.Set) (dropped []bool, ok bool) {
	frameOf := later.Frames.Of
	dropped = make([]bool, later.Frames.Len())
	for site, frame := range frameOf {
		dropped[frame] = dropped[frame] || later.Hides(site) && !earlier.Hides(site)
	}
	for site, frame := range frameOf {
		if !later.Hides(site) && (dropped[frame] || earlier.Hides(site)) {
			return nil, false
		}
	}
	return dropped, true
}

// takeNodesWithout copies the paths of another tree without some frames, and moves that tree's cursors to the copies.
func (t *Tree) takeNodesWithout(old *Tree, dropped []bool) {
	t.reserve(len(old.nodes))
	t.inherited = true
	copyOf := make([]nodeID, len(old.nodes))
	for id := range old.nodes {
		if n := &old.nodes[id]; dropped[n.frame] || nodeID(id) == root {
			copyOf[id] = copyOf[n.parent]
		} else {
			copyOf[id] = t.childFor(copyOf[n.parent], n.frame, n.seen)
		}
		if old.gates[id].Count == opened {
			t.gates[copyOf[id]].Count = opened
		}
	}
	for i := range old.cursors {
		old.cursors[i].At = copyOf[old.cursors[i].At]
	}
}

// takeNodes keeps the paths of another tree, and empties them.
func (t *Tree) takeNodes(nodes []node, gates []gate, edges edges) {
	t.inherited, t.nodes, t.gates, t.edges = true, nodes, gates, edges
	for id := range t.nodes {
		n := &t.nodes[id]
		n.amounts = amounts{}
		n.suspect = 0
		n.sorted = false
		n.settled = 0

		g := &t.gates[id]
		g.Waiting = noCursors
		if g.Count != opened {
			g.Count = 0
		}
	}
}

// legacy holds the rows of an old tree, with their cursors, that the new one has not passed yet.
type legacy struct {
	rows    []samples.Row
	cursors []cursor
}

// handOver gives the next batch of new rows the places of their old cursors, where the stack is the same.
// Old and new rows both start with those of the first input, in the order of their samples, so they are merged.
func (l *legacy) handOver(rows []samples.Row, cursors []cursor) {
	oldRows, oldCursors := l.rows, l.cursors
	next, nextOld := 0, 0
	for next < len(rows) && nextOld < len(oldRows) {
		row, old := &rows[next], &oldRows[nextOld]
		if row.Input != 0 || old.Input != 0 {
			break
		}
		switch {
		case old.Sample < row.Sample:
			nextOld++
		case old.Sample > row.Sample:
			next++
		default:
			sameStack := row.To == old.To && !row.Rewritten && !old.Rewritten
			if sameStack {
				cursors[next] = oldCursors[nextOld]
				cursors[next].next = noCursors
			}
			next++
			nextOld++
		}
	}
	l.rows = oldRows[nextOld:]
	l.cursors = oldCursors[nextOld:]
}
