package query

import (
	"math"
	"math/bits"
	"slices"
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

// cursor is one row's place in its stack. It moves by whole entries of the
// stack's column, so it passes through the nodes of inlined frames even if they are closed.
type cursor struct {
	// position is the next entry, of which remaining are left.
	position, remaining uint32
	at                  nodeID
	// next continues the list of cursors that wait at the same node, as an index plus 1.
	next uint32
}

// gate is the part of a node that every passing sample reads, kept apart so that all gates fit in the cache.
type gate struct {
	// An open gate remembers where a few entries lead. Each has its column's key added, so none is 0.
	entry [4]uint32
	to    [4]nodeID
	// A closed one has a list of count waiting cursors.
	waiting, count uint32
}

const (
	recordedKey, rewrittenKey = 1, 1 << 30
	// opened is the count of an open gate.
	opened = math.MaxUint32
)

// build grows the tree, from an earlier one if that suits.
func (t *Tree) build(earlier *Tree) {
	rows := t.stacks.rows
	t.cursors = make([]cursor, len(rows))
	if earlier.suits(t) {
		t.inherit(earlier)
	} else {
		expected := min(len(rows)*4, 24_000) + 1
		t.nodes, t.gates = make([]node, 1, expected), make([]gate, 1, expected)
		t.edges.slots = make([]edge, 1<<bits.Len(uint(expected)))
		t.nodes[0].called = true
	}
	for first := 0; first < len(rows); first += prefetchRows {
		if t.cursors[first].at == 0 {
			t.stacks.prefetch(first)
		}
		t.insert(first, min(len(rows), first+prefetchRows))
	}
	for i := range rows {
		t.nodes[t.cursors[i].at].amounts[rows[i].side()&3] += abs(rows[i].weight)
	}
	for id := len(t.nodes) - 1; id > 0; id-- {
		t.nodes[t.nodes[id].parent].amounts.add(&t.nodes[id].amounts)
	}
}

func (t *Tree) insert(from, to int) {
	for i := uint32(from); i < uint32(to); i++ {
		r, c := &t.stacks.rows[i], &t.cursors[i]
		if c.at == 0 {
			c.position, c.remaining = r.from, r.to-r.from
			if t.layout.Inverted == r.rewritten { // the two columns run in opposite directions
				c.position = r.to - 1
			}
		}
		t.send(i)
		// Opening one node may fill a child; the next sample to arrive there opens that.
		if count := t.gates[c.at].count; count != opened && count >= max(minOpenCount, i/openShare) && len(t.nodes) < maxEagerNodes {
			for next := t.open(c.at); next != 0; {
				next = t.send(next - 1)
			}
		}
	}
}

// open returns the list of cursors that were waiting at a node.
func (t *Tree) open(id nodeID) uint32 {
	g := &t.gates[id]
	waiting := g.waiting
	g.waiting, g.count = 0, opened
	return waiting
}

// openLate opens a node of the finished tree, and adds its samples to the totals below it.
func (t *Tree) openLate(id nodeID) {
	for next := t.open(id); next != 0; {
		i := next - 1
		next = t.send(i)
		r := &t.stacks.rows[i]
		for below := t.cursors[i].at; below != id; below = t.nodes[below].parent {
			t.nodes[below].amounts[r.side()&3] += abs(r.weight)
		}
	}
}

// send moves a cursor down until its stack ends or it meets a closed node.
// It returns the rest of the list that the cursor was in.
func (t *Tree) send(i uint32) (rest uint32) {
	r, c := &t.stacks.rows[i], &t.cursors[i]
	for rest = c.next; ; t.step(r, c) {
		if r.rewritten {
			passGates(c, t.gates, t.stacks.rewritten, -t.leafward(), rewrittenKey)
		} else {
			passGates(c, t.gates, t.stacks.recorded, t.leafward(), recordedKey)
		}
		if c.remaining == 0 {
			return rest
		}
		if g := &t.gates[c.at]; g.count != opened {
			c.next, g.waiting = g.waiting, i+1
			g.count++
			return rest
		}
	}
}

// leafward is the step, 1 or -1, that goes down the tree in a leaf-first list.
func (t *Tree) leafward() uint32 {
	if t.layout.Inverted {
		return 1
	}
	return math.MaxUint32
}

// passGates is the hot loop. It stays a function of its own because V8 optimises wasm only between calls.
//
//go:noinline
func passGates[Entry ~uint32](c *cursor, gates []gate, column []Entry, step, key uint32) {
	at, position, remaining := c.at, c.position, c.remaining
walk:
	for ; remaining > 0; remaining-- {
		switch g, entry := &gates[at], uint32(column[position])+key; entry {
		case g.entry[0]:
			at = g.to[0]
		case g.entry[1]:
			at = g.to[1]
		case g.entry[2]:
			at = g.to[2]
		case g.entry[3]:
			at = g.to[3]
		default:
			break walk
		}
		position += step
	}
	c.at, c.position, c.remaining = at, position, remaining
}

// step takes an entry that the gate does not know, a frame at a time, and has the gate remember it.
func (t *Tree) step(r *row, c *cursor) {
	from := c.at
	var entry uint32
	c.remaining--
	if r.rewritten {
		s := t.stacks.rewritten[c.position]
		c.at, entry = t.child(from, s.id(), !t.query.index.inlined[s.id()]), uint32(s)+rewrittenKey
		c.position -= t.leafward()
		if s&suspectBit != 0 {
			t.nodes[c.at].suspect += abs(r.weight)
			return // each such sample must be counted, so none may pass unseen
		}
	} else {
		l := t.stacks.recorded[c.position]
		innermost, end := t.stacks.firstSite[l], t.stacks.firstSite[l+1]
		s := end - 1
		if t.layout.Inverted {
			s = innermost
		}
		for range end - innermost {
			if t.stacks.hidden == nil || !t.stacks.hidden[s] {
				c.at = t.child(c.at, s, s == end-1)
			}
			s += site(t.leafward())
		}
		entry = uint32(l) + recordedKey
		c.position += t.leafward()
	}
	// The first entries to come are likely the commonest, so only the last way is ever replaced.
	g, way := &t.gates[from], 0
	for way < len(g.entry)-1 && g.entry[way] != 0 {
		way++
	}
	g.entry[way], g.to[way] = entry, c.at
}

// child returns the node under a parent for a site's frame, making it if need be.
func (t *Tree) child(parent nodeID, s site, called bool) nodeID {
	frame := t.query.frames.of[s]
	e := t.edges.slot(parent, frame)
	if e.child != 0 {
		if called && !e.called {
			e.called, t.nodes[e.child].called = true, true
		}
		return e.child
	}
	if len(t.nodes) == cap(t.nodes) { // append alone grows by a quarter
		t.nodes, t.gates = slices.Grow(t.nodes, len(t.nodes)), slices.Grow(t.gates, len(t.gates))
	}
	id := nodeID(len(t.nodes))
	t.nodes = append(t.nodes, node{frame: frame, parent: parent, nextSibling: t.nodes[parent].firstChild, called: called})
	t.gates = append(t.gates, gate{})
	t.nodes[parent].firstChild = id
	t.edges.add(e, edge{parent: parent, child: id, frame: frame, called: called})
	return id
}
