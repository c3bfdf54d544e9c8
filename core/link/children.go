package link

import "math/bits"

// children finds a node's child by a key. No child is 0, which is the root. The zero value is ready.
//
// Most nodes have one child, so the first is kept by parent. The others are in a hash
// table with linear probing, since a Go map's lookups would take most of the time in wasm.
type children struct {
	first []keyedChild
	// The length of others is 0 or a power of two, and at most half are used.
	others []otherChild
	used   int
}

type keyedChild struct{ key, child uint32 }

type otherChild struct{ parent, key, child uint32 }

// slot returns where a child is among the others, or else the free place where it belongs.
func (c *children) slot(parent, key uint32) *otherChild {
	mask := uint64(len(c.others) - 1)
	for i := (uint64(parent)<<32 | uint64(key)) * golden >> bits.LeadingZeros64(mask); ; i++ {
		slot := &c.others[i&mask]
		if slot.child == 0 || slot.parent == parent && slot.key == key {
			return slot
		}
	}
}

// find returns a parent's child for a key. If there is none, fresh becomes that child.
func (c *children) find(parent, key, fresh uint32) uint32 {
	if int(parent) >= len(c.first) {
		c.first = append(c.first, make([]keyedChild, parent+1)...)
	}
	first := &c.first[parent]
	if first.child == 0 {
		*first = keyedChild{key, fresh}
	}
	if first.key == key {
		return first.child
	}
	if 2*c.used >= len(c.others) {
		c.enlarge()
	}
	slot := c.slot(parent, key)
	if slot.child == 0 {
		*slot = otherChild{parent, key, fresh}
		c.used++
	}
	return slot.child
}

func (c *children) enlarge() {
	old := c.others
	c.others = make([]otherChild, max(64, 2*len(old)))
	for _, moved := range old {
		if moved.child != 0 {
			*c.slot(moved.parent, moved.key) = moved
		}
	}
}
