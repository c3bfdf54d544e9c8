// Package gates takes samples down a tree that is built lazily. Flame graphs and shortened links each have such a tree.
package gates

import "math"

// Gate is the part of a node that every passing sample reads, kept apart so that all gates fit in the cache.
type Gate[Node, List ~uint32] struct {
	// An open gate remembers that the stack entry with key[i] leads to the node to[i]. A free key is 0.
	key [4]uint32
	to  [4]Node
	// A closed gate has a list of Count waiting samples.
	Waiting List
	Count   uint32
}

// Opened is the Count of an open gate.
const Opened = math.MaxUint32

// EntryOffset turns an entry into its key, where no table gives that. The sum must not wrap to 0.
const EntryOffset = 1 << 30

// Remember takes the first free key. The first entries to come are likely the commonest, so only the last is ever replaced.
func (g *Gate[Node, List]) Remember(key uint32, to Node) {
	i := 0
	for i < len(g.key)-1 && g.key[i] != 0 {
		i++
	}
	g.key[i] = key
	g.to[i] = to
}

// Place is where a sample is, in a tree and in its stack.
type Place[Node ~uint32] struct {
	// Position is the index of the next entry in the stack's column, and Remaining counts the entries left.
	Position, Remaining uint32
	At                  Node
}

// Pass moves a sample for as long as the gates remember where its entries lead. keyOf is by entry, or nil.
// It is the hot loop, and stays a function of its own because V8 optimises wasm only between calls.
//
//go:noinline
func Pass[Entry, Node, List ~uint32](p *Place[Node], gates []Gate[Node, List], column []Entry, stride uint32, keyOf []uint32) {
	at, position, remaining := p.At, p.Position, p.Remaining
walk:
	for ; remaining > 0; remaining-- {
		g := &gates[at]
		key := uint32(column[position]) + EntryOffset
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
	p.At, p.Position, p.Remaining = at, position, remaining
}
