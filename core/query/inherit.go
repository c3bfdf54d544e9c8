package query

// A change of sample type or of the samples chosen leaves most stacks as they
// were. The new tree then takes over the old one's nodes, and each such stack
// starts where it had got to. Nodes that no sample reaches any more are never shown.
// The one trace left is that a frame once seen called is not marked as inlined.

// suits tells whether this tree's paths are also those of a new one.
func (t *Tree) suits(next *Tree) bool {
	return t != nil && t.query.frames == next.query.frames && t.layout.Inverted == next.layout.Inverted &&
		t.stacks.hidden == nil && next.stacks.hidden == nil && len(t.nodes) < maxEagerNodes
}

// inherit takes the nodes of a tree, which must not be used again.
func (t *Tree) inherit(old *Tree) {
	t.nodes, t.gates, t.edges = old.nodes, old.gates, old.edges
	for id := range t.nodes {
		n, g := &t.nodes[id], &t.gates[id]
		n.amounts, n.suspect, n.sorted = amounts{}, 0, false
		if g.count != opened {
			g.waiting, g.count = 0, 0
		}
	}
	// Both lists start with the first source's rows, in the order of their samples.
	rows, oldRows := t.stacks.rows, old.stacks.rows
	for i, j := 0, 0; i < len(rows) && j < len(oldRows) && rows[i].source == 0 && oldRows[j].source == 0; {
		r, was := &rows[i], &oldRows[j]
		if r.sample == was.sample && r.to == was.to && !r.rewritten && !was.rewritten {
			t.cursors[i] = old.cursors[j]
			t.cursors[i].next = 0
		}
		if r.sample <= was.sample {
			i++
		}
		if r.sample >= was.sample {
			j++
		}
	}
}
