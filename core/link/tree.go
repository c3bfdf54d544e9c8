package link

import (
	"strconv"
	"strings"

	"trueflame/core/query"
	"trueflame/core/query/pace"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// Contents are the parts of a profile that a link may leave out.
type Contents = table.Parts

// tree holds the stacks of all of a link's profiles.
type tree struct {
	profiles []*table.Profile
	frames   []frame
	nodes    []node
	classes  []class
	// nodeOf and classOf are indexed by profile and then by sample.
	nodeOf, classOf [][]uint32
}

type treeBuilder struct {
	tree
	contents Contents
	lines    lineNumbers
	frameIDs map[frame]uint32
	gapCalls map[gap]call
	children children
	// lastOf has the frame that each function of lastProfile had last. It spares most lookups in frameIDs, which hash three strings.
	lastOf      []uint32
	lastProfile *table.Profile
}

// children finds a node's child by a key. Most nodes have one, so the first is
// kept out of the map, whose cache misses would otherwise take most of the time.
type children struct {
	// first is by parent. In others, a key has the parent in its upper half.
	first  []keyedChild
	others map[uint64]uint32
}

type keyedChild struct{ key, child uint32 }

// find returns a parent's child for a key. If there is none, fresh becomes that child; it must not be 0.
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
	if c.others == nil {
		c.others = map[uint64]uint32{}
	}
	both := uint64(parent)<<32 | uint64(key)
	if child, known := c.others[both]; known {
		return child
	}
	c.others[both] = fresh
	return fresh
}

func newTreeBuilder(contents Contents, lines lineNumbers) *treeBuilder {
	return &treeBuilder{tree: tree{nodes: []node{{}}}, contents: contents, lines: lines, frameIDs: map[frame]uint32{}, gapCalls: map[gap]call{}}
}

// addRecorded adds a profile's stacks as they were recorded, unless it is told to give up.
func (b *treeBuilder) addRecorded(job *platform.Job, source query.Source, givesUp func() bool) error {
	p := source.Profile
	// callsAt is by location, and filled as the locations are met.
	callsAt := make([][]call, p.Locations.Len())
	nodeOf := make([]uint32, p.Samples.Len())
	b.profiles = append(b.profiles, p)
	b.nodeOf = append(b.nodeOf, nodeOf)
	return pace.Batches(job, "Packing stacks", len(nodeOf), func(from, to int) {
		for s := from; s < to && !givesUp(); s++ {
			stack := p.Samples.Stack(table.SampleID(s))
			for i := len(stack) - 1; i >= 0; i-- {
				location := stack[i]
				if callsAt[location] == nil {
					callsAt[location] = b.callsOf(source, location)
				}
				for _, c := range callsAt[location] {
					nodeOf[s] = b.child(nodeOf[s], c)
				}
			}
		}
	})
}

// child returns the node that a call leads to, and adds it if it is missing.
func (b *treeBuilder) child(parent uint32, c call) uint32 {
	fresh := uint32(len(b.nodes))
	n := b.children.find(parent, uint32(c), fresh)
	if n == fresh {
		b.nodes = append(b.nodes, node{parent: parent, call: c})
	}
	return n
}

// callsOf returns a location's frames, outermost first.
func (b *treeBuilder) callsOf(source query.Source, l table.LocationID) []call {
	p := source.Profile
	var module string
	if m := p.Locations.Mapping[l]; m != table.NoMapping {
		module = p.Mappings[m].Module()
		if b.contents.Paths {
			module = p.Mappings[m].Path
		}
	}
	chain := p.Symbols.Chain(l)
	if len(chain) == 0 {
		// The offset that is shown is kept; the address would tell where the process had its code.
		shown := p.Placeholder(l)
		offset, _ := strconv.ParseUint(shown[strings.LastIndex(shown, "0x"):], 0, 64)
		return []call{b.callOf(frame{kind: unnamedFrame, module: module, position: offset}, false)}
	}
	calls := make([]call, 0, len(chain))
	for i := len(chain) - 1; i >= 0; i-- {
		function := &p.Symbols.Functions[chain[i].Function]
		if p.Linked.Gap(chain[i].Function) != nil {
			calls = append(calls, b.gapCall(0))
			continue
		}
		f := frame{name: function.Name, module: module}
		if f.name == "" {
			f.name = p.Placeholder(l)
		}
		if b.contents.Paths {
			f.file = function.File
		}
		if b.contents.Lines {
			f.position, f.renumbered = uint64(max(0, chain[i].Line)), b.lines.of(source, chain[i])
		}
		calls = append(calls, newCall(b.frameOf(p, chain[i].Function, f), i < len(chain)-1))
	}
	return calls
}

// frameOf returns the ID of one of a function's frames.
func (b *treeBuilder) frameOf(p *table.Profile, function table.FunctionID, f frame) uint32 {
	if b.lastProfile != p {
		b.lastProfile, b.lastOf = p, make([]uint32, len(p.Symbols.Functions))
	}
	last := &b.lastOf[function]
	if int(*last) >= len(b.frames) || b.frames[*last] != f {
		*last = b.callOf(f, false).frame()
	}
	return *last
}

func (b *treeBuilder) callOf(f frame, inlined bool) call {
	id, known := b.frameIDs[f]
	if !known {
		id = uint32(len(b.frames))
		b.frameIDs[f] = id
		b.frames = append(b.frames, f)
	}
	return newCall(id, inlined)
}

func (b *treeBuilder) gapCall(g gap) call {
	c, known := b.gapCalls[g]
	if !known {
		c = b.callOf(frame{kind: gapFrame, position: uint64(g)}, false)
		b.gapCalls[g] = c
	}
	return c
}

// stacks are what one attempt at a link holds of a tree.
type stacks struct {
	nodes   []node
	samples []sample
	// shortening is nil if they are whole. rows is nil if there is no function table.
	shortening *table.Shortening
	rows       []row
}

// sample is the sum of the recorded samples that have one stack and one class.
type sample struct {
	node, class uint32
	values      []int64
}

// whole returns every stack of the tree.
func (t *tree) whole() stacks {
	return stacks{nodes: t.nodes, samples: t.sumSamples(func(n uint32) uint32 { return n })}
}

// sumSamples merges the recorded samples that have the same class and the same target for their node.
func (t *tree) sumSamples(target func(node uint32) uint32) []sample {
	var samples []sample
	// sums gives the place among samples, from 1, of each target and class. Their values are cut from spare.
	var sums children
	var spare []int64
	for i, p := range t.profiles {
		columns := p.Samples.Values
		for s, n := range t.nodeOf[i] {
			node, class := target(n), t.classOf[i][s]
			place := int(sums.find(node, class, uint32(len(samples)+1)))
			if place > len(samples) {
				if len(spare) < len(columns) {
					spare = make([]int64, 1024*len(columns))
				}
				samples = append(samples, sample{node: node, class: class, values: spare[:len(columns)]})
				spare = spare[len(columns):]
			}
			values := samples[place-1].values
			for c, column := range columns {
				values[c] += column[s]
			}
		}
	}
	return samples
}
