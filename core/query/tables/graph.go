package tables

import (
	"cmp"
	"slices"

	"trueflame/core/query/frames"
	"trueflame/core/query/pace"
	"trueflame/core/query/samples"
	"trueflame/core/query/views"
	"trueflame/internal/platform"
)

// Graph is the heaviest part of the call graph.
type Graph struct {
	Nodes []Row
	Edges []Edge
	// Omitted counts the frames that have no node.
	Omitted int
}

// Edge joins two indices of Graph.Nodes. A sample counts once on it.
type Edge struct {
	From   int            `json:"from"`
	To     int            `json:"to"`
	Weight samples.Weight `json:"weight"`
	// Indirect is set if some of the calls pass through frames that have no node.
	Indirect bool `json:"indirect"`
}

// To keep the picture legible, each node keeps the edge from its heaviest caller, and few others.
const (
	// minEdgeShare is the part of that edge's weight which another edge into the node must carry.
	minEdgeShare = 0.25
	// extraEdgesPerNode limits those other edges in the graph as a whole.
	extraEdgesPerNode = 0.5
)

// Graph returns at most limit nodes, among them the frame named keep.
func (t *Tables) Graph(job *platform.Job, limit int, keep string) (Graph, error) {
	if err := t.sumFunctions(job); err != nil {
		return Graph{}, err
	}
	nodes := t.graphNodes(limit, keep)
	matrix := newEdgeMatrix(nodes, t.set.Frames)
	var buffer []frames.Site
	err := pace.Batches(job, stage, len(t.set.Rows), func(from, to int) {
		for row, sites := range t.set.Between(from, to, &buffer) {
			matrix.add(row, sites)
		}
	})
	if err != nil {
		return Graph{}, err
	}
	var edges []Edge
	for from := range nodes {
		for to := range nodes {
			cell := matrix.cell(from+1, to+1)
			if cell.lastRow != nil {
				edges = append(edges, Edge{From: from, To: to, Weight: t.comparison.Scaled(cell.weight), Indirect: cell.indirect})
			}
		}
	}
	return Graph{Nodes: nodes, Edges: strongest(edges, len(nodes)), Omitted: len(t.functions) - len(nodes)}, nil
}

// graphNodes takes a third by self weight, since total weight alone would give only the trunk.
func (t *Tables) graphNodes(limit int, keep string) []Row {
	kept := slices.DeleteFunc(slices.Clone(t.functions), func(r Row) bool { return t.set.Frames.Name(r.Frame) != keep })
	bySelf := slices.DeleteFunc(t.sortedFunctions(views.BySelf), func(r Row) bool { return r.Self.Size() == 0 })
	byTotal := slices.Clone(t.functions)
	slices.SortFunc(byTotal, func(a, b Row) int { return cmp.Compare(b.Total.Size(), a.Total.Size()) })

	nodes := fillUp(nil, kept, limit)
	nodes = fillUp(nodes, bySelf, limit/3)
	return fillUp(nodes, byTotal, limit)
}

// fillUp appends the candidates that are not among the nodes yet, until there are limit nodes.
func fillUp(nodes, candidates []Row, limit int) []Row {
	for _, row := range candidates {
		if len(nodes) >= limit {
			break
		}
		if !slices.Contains(nodes, row) {
			nodes = append(nodes, row)
		}
	}
	return nodes
}

// edgeMatrix sums the calls between every two nodes. It numbers the nodes from
// 1. Number 0 stands for a frame without a node, and for the caller of a stack's first node.
type edgeMatrix struct {
	size  int
	cells []edgeCell
	// frameOf is by site, and numberOf by frame.
	frameOf  []frames.ID
	numberOf []int
}

type edgeCell struct {
	weight   samples.Weight
	indirect bool
	// lastRow keeps a recursive stack from counting twice.
	lastRow *samples.Row
}

func newEdgeMatrix(nodes []Row, grouping *frames.Grouping) *edgeMatrix {
	size := len(nodes) + 1
	m := &edgeMatrix{size: size, cells: make([]edgeCell, size*size), frameOf: grouping.Of, numberOf: make([]int, grouping.Len())}
	for i, node := range nodes {
		m.numberOf[node.Frame] = i + 1
	}
	return m
}

func (m *edgeMatrix) cell(caller, callee int) *edgeCell { return &m.cells[caller*m.size+callee] }

func (m *edgeMatrix) add(row *samples.Row, sites []frames.Site) {
	caller := 0
	skipped := false
	for _, site := range sites {
		callee := m.numberOf[m.frameOf[site.Bare()]]
		if callee == 0 {
			skipped = true
			continue
		}
		cell := m.cell(caller, callee)
		if caller != callee && cell.lastRow != row {
			cell.lastRow = row
			cell.indirect = cell.indirect || skipped
			row.AddTo(&cell.weight)
		}
		caller = callee
		skipped = false
	}
}

// strongest returns the edges worth drawing, heaviest first.
func strongest(edges []Edge, nodes int) []Edge {
	slices.SortStableFunc(edges, func(a, b Edge) int { return cmp.Compare(b.Weight.Size(), a.Weight.Size()) })
	kept := []Edge{}
	heaviestInto := make([]float64, nodes)
	extraEdges := int(extraEdgesPerNode * float64(nodes))
	for _, edge := range edges {
		size := float64(edge.Weight.Size())
		switch {
		case heaviestInto[edge.To] == 0:
			heaviestInto[edge.To] = size
			kept = append(kept, edge)
		case extraEdges > 0 && size >= minEdgeShare*heaviestInto[edge.To]:
			extraEdges--
			kept = append(kept, edge)
		}
	}
	return kept
}
