package trees

import (
	"math"
	"slices"

	"trueflame/core/query/frames"
	"trueflame/core/query/samples"
)

// cursor is one row's place in its stack and in the tree. It moves by whole
// entries of the stack's column. A recorded entry is a location, which can hold
// several inlined frames, so a cursor passes through their nodes even if they are closed.
type cursor struct {
	// position is the index of the next entry in the column, and remaining counts the entries left.
	position, remaining uint32
	at                  nodeID
	// next lists the other cursors that wait at the same node.
	next cursorList
}

// cursorList is a linked list of cursors: the index of the first, plus 1.
type cursorList uint32

const noCursors cursorList = 0

func listFrom(first uint32) cursorList { return cursorList(first + 1) }

func (l cursorList) first() uint32 { return uint32(l) - 1 }

// rewind puts a cursor before the entry that belongs just under the tree's root. See samples.Set.Path for their order.
func (t *Tree) rewind(row *samples.Row, c *cursor) {
	c.position = row.From
	c.remaining = row.To - row.From
	// Recorded stacks start with the leaf, and rewritten ones with the root.
	readsBackwards := t.layout.Inverted == row.Rewritten
	if !readsBackwards {
		return
	}
	c.position = row.To - 1
	// A group would be read last, so it is passed now.
	if group, grouped := t.set.GroupOf(row); grouped {
		c.at = t.child(root, group, asCalled)
		c.remaining--
	}
}

// gate is the part of a node that every passing sample reads, kept apart so that all gates fit in the cache.
type gate struct {
	// An open gate remembers that the stack entry with key[i] leads to the node to[i]. A free key is 0.
	key [4]uint32
	to  [4]nodeID
	// A closed gate has a list of count waiting cursors.
	waiting cursorList
	count   uint32
}

// opened is the count of an open gate.
const opened = math.MaxUint32

// A key is a frame, a location or a site, plus the offset of its kind. So no key is 0, and no two kinds share one.
const (
	frameOffset    = 1
	locationOffset = 1 << 29
	siteOffset     = 1 << 30
)

// locationKeys gives the locations that are one and the same frame one key, since they lead to the same node.
// A gate then has room for its commonest callees, at however many lines each is sampled.
func locationKeys(set *samples.Set) []uint32 {
	keys := make([]uint32, max(0, len(set.FirstSite)-1))
	for location := range keys {
		site := set.FirstSite[location]
		if set.FirstSite[location+1] == site+1 && !set.Hides(int(site)) {
			keys[location] = uint32(set.Frames.Of[site]) + frameOffset
		} else {
			keys[location] = uint32(location) + locationOffset
		}
	}
	return keys
}

// send moves a cursor down until its stack ends or it meets a closed node.
// It returns the rest of the list that the cursor was in.
func (t *Tree) send(i uint32) cursorList {
	row, c := &t.set.Rows[i], &t.cursors[i]
	rest := c.next
	for {
		if row.Rewritten {
			passGates(c, t.gates, t.set.Rewritten, -t.recordedStride(), nil)
		} else {
			passGates(c, t.gates, t.set.Recorded, t.recordedStride(), t.keyOf)
		}
		if c.remaining == 0 {
			return rest
		}
		g := &t.gates[c.at]
		if g.count != opened {
			c.next = g.waiting
			g.waiting = listFrom(i)
			g.count++
			return rest
		}
		t.step(i)
	}
}

// recordedStride is 1 or, in wrapping arithmetic, -1: what takes an index into a
// leaf-first list one row down the tree. Rewritten stacks run the other way.
func (t *Tree) recordedStride() uint32 {
	if t.layout.Inverted {
		return 1
	}
	return math.MaxUint32
}

// passGates moves a cursor for as long as the gates remember where its entries lead. keyOf is nil if those are sites.
// It is the hot loop, and stays a function of its own because V8 optimises wasm only between calls.
//
//go:noinline
func passGates[Entry ~uint32](c *cursor, gates []gate, column []Entry, stride uint32, keyOf []uint32) {
	at, position, remaining := c.at, c.position, c.remaining
walk:
	for ; remaining > 0; remaining-- {
		g := &gates[at]
		key := uint32(column[position]) + siteOffset
		if keyOf != nil {
			key = keyOf[column[position]]
		}
		switch key {
		case g.key[0]:
			at = g.to[0]
		case g.key[1]:
			at = g.to[1]
		case g.key[2]:
			at = g.to[2]
		case g.key[3]:
			at = g.to[3]
		default:
			break walk
		}
		position += stride
	}
	c.at, c.position, c.remaining = at, position, remaining
}

// step takes an entry that the gate does not know, a frame at a time, and has the gate remember it.
func (t *Tree) step(i uint32) {
	row, c := &t.set.Rows[i], &t.cursors[i]
	set, stride := t.set, t.recordedStride()
	from := c.at
	c.remaining--
	if row.Rewritten {
		site := set.Rewritten[c.position]
		c.position -= stride
		c.at = t.child(from, site.Bare(), entryOf(set.Frames.Index.IsInlined(site)))
		if site&frames.SuspectBit != 0 {
			t.doubt(i)
			return // the gate must not remember it, or later samples would pass without being counted
		}
		t.gates[from].remember(uint32(site)+siteOffset, c.at)
		return
	}

	location := set.Recorded[c.position]
	c.position += stride
	innermost, outermost := set.FirstSite[location], set.FirstSite[location+1]-1
	site := outermost
	if t.layout.Inverted {
		site = innermost
	}
	for range outermost - innermost + 1 {
		if !set.Hides(int(site)) {
			c.at = t.child(c.at, site, entryOf(site != outermost))
		}
		site += frames.Site(stride)
	}
	t.gates[from].remember(t.keyOf[location], c.at)
}

// remember takes the first free key. The first entries to come are likely the commonest, so only the last is ever replaced.
func (g *gate) remember(key uint32, to nodeID) {
	i := 0
	for i < len(g.key)-1 && g.key[i] != 0 {
		i++
	}
	g.key[i] = key
	g.to[i] = to
}

// child returns the node under a parent for a site's frame, making it if need be.
func (t *Tree) child(parent nodeID, site frames.Site, entered entries) nodeID {
	return t.childFor(parent, t.set.Frames.Of[site], entered)
}

func (t *Tree) childFor(parent nodeID, frame frames.ID, entered entries) nodeID {
	slot := t.edges.slot(parent, frame)
	if !slot.free() {
		if slot.seen&entered != entered {
			slot.seen |= entered
			t.nodes[slot.child].seen = slot.seen
		}
		return slot.child
	}
	if len(t.nodes) == cap(t.nodes) { // double them; append alone grows by a quarter
		t.nodes = slices.Grow(t.nodes, len(t.nodes))
		t.gates = slices.Grow(t.gates, len(t.gates))
	}
	id := nodeID(len(t.nodes))
	t.nodes = append(t.nodes, node{frame: frame, parent: parent, nextSibling: t.nodes[parent].firstChild, seen: entered})
	t.gates = append(t.gates, gate{})
	t.nodes[parent].firstChild = id
	t.edges.add(slot, edge{parent: parent, child: id, frame: frame, seen: entered})
	return id
}
