package query

import (
	"cmp"
	"slices"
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
	From   int    `json:"from"`
	To     int    `json:"to"`
	Weight Weight `json:"weight"`
	// Indirect is set if some of the calls pass through frames that have no node.
	Indirect bool `json:"indirect"`
}

// To keep the picture legible, an edge other than a node's heaviest caller must
// carry this share of that caller's weight, and there are only so many per node.
const (
	minEdgeShare = 0.25
	edgesPerNode = 0.5
)

// Graph returns at most limit nodes, among them the frame named keep.
func (q *Query) Graph(limit int, keep string) Graph {
	nodes := q.graphNodes(limit, keep)
	// nodeOf is one more than the index of a frame's node, or 0.
	nodeOf := make([]int, q.Frames())
	for i, n := range nodes {
		nodeOf[n.Frame] = i + 1
	}
	matrix := edgeMatrix{size: len(nodes) + 1, nodeOf: nodeOf, frameOf: q.frames.of}
	matrix.cells = make([]edgeCell, matrix.size*matrix.size)
	for r, sites := range q.stacks.all() {
		matrix.add(r, sites)
	}
	var edges []Edge
	for i, cell := range matrix.cells {
		if from, to := i/matrix.size-1, i%matrix.size-1; from >= 0 && cell.lastRow != nil {
			edges = append(edges, Edge{From: from, To: to, Weight: q.compare.scaled(cell.weight), Indirect: cell.indirect})
		}
	}
	return Graph{Nodes: nodes, Edges: strongest(edges, len(nodes)), Omitted: len(q.rows()) - len(nodes)}
}

// graphNodes takes a third by self weight, since total weight alone would give only the trunk.
func (q *Query) graphNodes(limit int, keep string) []Row {
	var nodes []Row
	take := func(rows []Row, until int) {
		for _, r := range rows {
			if len(nodes) >= until {
				return
			}
			if !slices.Contains(nodes, r) {
				nodes = append(nodes, r)
			}
		}
	}
	take(slices.DeleteFunc(slices.Clone(q.rows()), func(r Row) bool { return q.Name(r.Frame) != keep }), limit)
	take(slices.DeleteFunc(q.Top(BySelf), func(r Row) bool { return r.Self.size() == 0 }), limit/3)
	take(slices.SortedFunc(slices.Values(q.rows()), func(a, b Row) int { return cmp.Compare(b.Total.size(), a.Total.size()) }), limit)
	return nodes
}

type edgeCell struct {
	weight   Weight
	indirect bool
	lastRow  *row
}

type edgeMatrix struct {
	size    int
	cells   []edgeCell
	nodeOf  []int
	frameOf []FrameID
}

func (m *edgeMatrix) add(r *row, sites []site) {
	caller, skipped := 0, false
	for _, s := range sites {
		callee := m.nodeOf[m.frameOf[s.id()]]
		if callee == 0 {
			skipped = true
			continue
		}
		if cell := &m.cells[caller*m.size+callee]; caller != callee && cell.lastRow != r {
			cell.lastRow, cell.indirect = r, cell.indirect || skipped
			r.addTo(&cell.weight)
		}
		caller, skipped = callee, false
	}
}

func strongest(edges []Edge, nodes int) []Edge {
	slices.SortStableFunc(edges, func(a, b Edge) int { return cmp.Compare(b.Weight.size(), a.Weight.size()) })
	kept, heaviest, spare := []Edge{}, make([]float64, nodes), int(edgesPerNode*float64(nodes))
	for _, e := range edges {
		switch size := float64(e.Weight.size()); {
		case heaviest[e.To] == 0:
			heaviest[e.To] = size
		case spare > 0 && size >= minEdgeShare*heaviest[e.To]:
			spare--
		default:
			continue
		}
		kept = append(kept, e)
	}
	return kept
}
