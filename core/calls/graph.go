// Package calls relates a profile's caller addresses to machine code. Matching
// and auditing both rest on it, and share its causes for exempting a caller.
package calls

import (
	"cmp"
	"slices"

	"trueflame/core/table"
	"trueflame/internal/platform"
)

// Edge is a pair of neighbouring frames. The stack main → parse → copy has two, of which the second is ToLeaf.
type Edge struct {
	Caller, Callee table.LocationID
	// ToLeaf is set where the callee is the stack's first frame.
	ToLeaf bool
}

// EdgeAt returns the edge from stack[i] to stack[i-1].
func EdgeAt(stack []table.LocationID, i int) Edge {
	return Edge{Caller: stack[i], Callee: stack[i-1], ToLeaf: i == 1}
}

// Graph holds each distinct edge of a profile once, however many samples have it.
type Graph struct {
	// Edges are ordered by caller.
	Edges []Edge
	// IsLeaf and IsCaller tell how each location is used. It may be both, or neither.
	IsLeaf, IsCaller []bool
	// IsCallee is set for a location that has a caller in some stack.
	IsCallee []bool

	// stacks is the column that the edges were collected from.
	stacks []table.LocationID
}

// key packs an edge into one word, which is faster to hash and compare. It is never 0.
func (e Edge) key() uint64 {
	const present, toLeaf = 1, 2
	key := uint64(e.Caller)<<33 | uint64(e.Callee)<<2 | present
	if e.ToLeaf {
		key |= toLeaf
	}
	return key
}

type collector struct {
	Graph
	seen map[uint64]struct{}
	// last is each caller's latest edge: most callers have one callee, which saves the map.
	last []uint64
}

// Collect finds the edges of a profile.
func Collect(job *platform.Job, p *table.Profile) (*Graph, error) {
	n := p.Locations.Len()
	c := &collector{
		Graph: Graph{IsLeaf: make([]bool, n), IsCaller: make([]bool, n), IsCallee: make([]bool, n), stacks: p.Samples.Stacks},
		seen:  map[uint64]struct{}{},
		last:  make([]uint64, n),
	}
	if err := EachStack(job, "Collecting calls", p, c.add); err != nil {
		return nil, err
	}
	slices.SortStableFunc(c.Edges, func(a, b Edge) int { return cmp.Compare(a.Caller, b.Caller) })
	return new(c.Graph), nil
}

func (c *collector) add(_ table.SampleID, stack []table.LocationID) {
	if len(stack) > 0 {
		c.IsLeaf[stack[0]] = true
	}
	for i := 1; i < len(stack); i++ {
		e := EdgeAt(stack, i)
		key := e.key()
		if c.last[e.Caller] == key {
			continue
		}
		c.last[e.Caller] = key
		if _, ok := c.seen[key]; !ok {
			c.seen[key] = struct{}{}
			c.IsCaller[e.Caller], c.IsCallee[e.Callee] = true, true
			c.Edges = append(c.Edges, e)
		}
	}
}

// Reuse returns the known graph if it was collected from a profile's very stacks, and otherwise
// collects a new one. Stages share the columns that they do not change, so it is enough to
// compare where the stacks lie. The known graph may be nil.
func Reuse(job *platform.Job, known *Graph, p *table.Profile) (*Graph, error) {
	stacks := p.Samples.Stacks
	sameLength := known != nil && len(stacks) > 0 && len(stacks) == len(known.stacks)
	if sameLength && &stacks[0] == &known.stacks[0] {
		return known, nil
	}
	return Collect(job, p)
}

// From returns the edges that have a location as their caller.
func (g *Graph) From(caller table.LocationID) []Edge {
	byCaller := func(e Edge, id table.LocationID) int { return cmp.Compare(e.Caller, id) }
	start, _ := slices.BinarySearchFunc(g.Edges, caller, byCaller)
	end, _ := slices.BinarySearchFunc(g.Edges, caller+1, byCaller)
	return g.Edges[start:end]
}

// EachStack visits every sample, reporting progress.
func EachStack(job *platform.Job, stage string, p *table.Profile, visit func(table.SampleID, []table.LocationID)) error {
	const batch = 2048
	n := p.Samples.Len()
	for start := 0; start < n; start += batch {
		if err := job.Step(stage, int64(start), int64(n)); err != nil {
			return err
		}
		visitBatch(&p.Samples, start, min(start+batch, n), visit)
	}
	return nil
}

// visitBatch is kept a call of its own, since V8 optimises WebAssembly only between calls.
//
//go:noinline
func visitBatch(samples *table.Samples, start, end int, visit func(table.SampleID, []table.LocationID)) {
	for id := table.SampleID(start); id < table.SampleID(end); id++ {
		visit(id, samples.Stack(id))
	}
}
