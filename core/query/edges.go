package query

import "math/bits"

// edge joins a node to its child for one frame. A free slot has child 0, which is the root.
type edge struct {
	parent, child nodeID
	frame         FrameID
	// called repeats the child's, which spares a visit to that node.
	called bool
}

// edges is a hash table with linear probing. In wasm a Go map took a sixth of the time to build a tree.
type edges struct {
	// The number of slots is a power of two, and at most half are used.
	slots []edge
	used  int
}

// slot returns the edge from a parent for a frame, or else the free slot where it belongs.
func (e *edges) slot(parent nodeID, frame FrameID) *edge {
	const golden = 0x9e3779b97f4a7c15
	mask := uint64(len(e.slots) - 1)
	for i := (uint64(parent)<<32 | uint64(frame)) * golden >> bits.LeadingZeros64(mask); ; i++ {
		if s := &e.slots[i&mask]; s.child == 0 || s.parent == parent && s.frame == frame {
			return s
		}
	}
}

// add fills a free slot, which is not valid afterwards.
func (e *edges) add(slot *edge, added edge) {
	*slot = added
	if e.used++; 2*e.used <= len(e.slots) {
		return
	}
	old := e.slots
	e.slots = make([]edge, 2*len(old))
	for _, s := range old {
		if s.child != 0 {
			*e.slot(s.parent, s.frame) = s
		}
	}
}
