package trees

import (
	"math"
	"slices"

	"trueflame/core/query/frames"
	"trueflame/core/query/gates"
	"trueflame/core/query/samples"
)

// cursor is one row's place in its stack and in the tree. It moves by whole
// entries of the stack's column. A recorded entry is a location, which can hold
// several inlined frames, so a cursor passes through their nodes even if they are closed.
type cursor struct {
	gates.Place[nodeID]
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
	c.Position = row.From
	c.Remaining = row.To - row.From
	// Recorded stacks start with the leaf, and rewritten ones with the root.
	readsBackwards := t.layout.Inverted == row.Rewritten
	if !readsBackwards {
		return
	}
	c.Position = row.To - 1
	// A group would be read last, so it is passed now.
	if group, grouped := t.set.GroupOf(row); grouped {
		c.At = t.child(root, group, asCalled)
		c.Remaining--
	}
}

type gate = gates.Gate[nodeID, cursorList]

const opened = gates.Opened

// A key is a frame, a location or a site, plus the offset of its kind. So no key is 0, and no two kinds share one.
const (
	frameOffset    = 1
	locationOffset = 1 << 29
	siteOffset     = gates.EntryOffset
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
			gates.Pass(&c.Place, t.gates, t.set.Rewritten, -t.recordedStride(), nil)
		} else {
			gates.Pass(&c.Place, t.gates, t.set.Recorded, t.recordedStride(), t.keyOf)
		}
		if c.Remaining == 0 {
			return rest
		}
		g := &t.gates[c.At]
		if g.Count != opened {
			c.next = g.Waiting
			g.Waiting = listFrom(i)
			g.Count++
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

// step takes an entry that the gate does not know, a frame at a time, and has the gate remember it.
func (t *Tree) step(i uint32) {
	row, c := &t.set.Rows[i], &t.cursors[i]
	set, stride := t.set, t.recordedStride()
	from := c.At
	c.Remaining--
	if row.Rewritten {
		site := set.Rewritten[c.Position]
		c.Position -= stride
		c.At = t.child(from, site.Bare(), entryOf(set.Frames.Index.IsInlined(site)))
		if site&frames.SuspectBit != 0 {
			t.doubt(i)
			return // the gate must not remember it, or later samples would pass without being counted
		}
		t.gates[from].Remember(uint32(site)+siteOffset, c.At)
		return
	}

	location := set.Recorded[c.Position]
	c.Position += stride
	innermost, outermost := set.FirstSite[location], set.FirstSite[location+1]-1
	site := outermost
	if t.layout.Inverted {
		site = innermost
	}
	for range outermost - innermost + 1 {
		if !set.Hides(int(site)) {
			c.At = t.child(c.At, site, entryOf(site != outermost))
		}
		site += frames.Site(stride)
	}
	t.gates[from].Remember(t.keyOf[location], c.At)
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
