package link

import "slices"

// gate remembers that from an open node the hop with key[i] leads to the node to[i].
// It is all that a passing walk reads, and is kept apart from the node's state so that all gates fit in the cache.
type gate struct{ key, to [4]uint32 }

// keyOf is never 0, which is the key of a free place.
func keyOf(h hop) uint32 { return uint32(h) + 1 }

// remember takes the first free key. The first hops to come are likely the commonest, so only the last is ever replaced.
func (g *gate) remember(h hop, to uint32) {
	i := slices.Index(g.key[:len(g.key)-1], 0)
	if i < 0 {
		i = len(g.key) - 1
	}
	g.key[i], g.to[i] = keyOf(h), to
}

// followHops moves a walk for as long as its hops are known. It stays a function of its own because V8 optimises wasm only between calls.
//
//go:noinline
func followHops[Entry ~uint32](w *walk, gates []gate, column []Entry, stride uint32) {
	n, position, left := w.node, w.position, w.left
known:
	for ; left > 0; left-- {
		switch g := &gates[n]; keyOf(hop(column[position])) {
		case g.key[0]:
			n = g.to[0]
		case g.key[1]:
			n = g.to[1]
		case g.key[2]:
			n = g.to[2]
		case g.key[3]:
			n = g.to[3]
		default:
			break known
		}
		position += stride
	}
	w.node, w.position, w.left = n, position, left
}
