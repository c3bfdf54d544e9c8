package pclntab

// layout is the part of the format that the magic number does not settle.
// Offsets in a function's record count from the end of its entry field.
type layout struct {
	// size is where the record's pcdata offsets begin.
	size int
	// The offsets of single bytes; 0 where the release has no such field.
	funcID, flags, funcDataCount int
	// inlineIndex is the pcdata table that indexes the funcdata inlineTree.
	inlineIndex, inlineTree int
	node                    nodeLayout
}

// nodeLayout describes runtime.inlinedCall. An offset of 0 means no such field.
type nodeLayout struct{ size, name, parentPC, startLine int }

var (
	node19  = nodeLayout{size: 16, name: 12} // with parent, file and line instead of parentPC
	node112 = nodeLayout{size: 20, name: 12, parentPC: 16}
	node120 = nodeLayout{size: 16, name: 4, parentPC: 8, startLine: 12}
)

var layouts = map[generation][]layout{
	go12: {
		{size: 32, funcDataCount: 28, inlineIndex: 1, inlineTree: 2, node: node19},              // to 1.11; no trees before 1.9
		{size: 32, funcID: 28, funcDataCount: 31, inlineIndex: 1, inlineTree: 2, node: node112}, // 1.12
		{size: 32, funcID: 28, funcDataCount: 31, inlineIndex: 2, inlineTree: 4, node: node112}, // 1.13 to 1.15
	},
	go116: {{size: 36, funcID: 32, flags: 33, funcDataCount: 35, inlineIndex: 2, inlineTree: 3, node: node112}},
	go118: {{size: 36, funcID: 32, flags: 33, funcDataCount: 35, inlineIndex: 2, inlineTree: 3, node: node112}},
	go120: {{size: 40, funcID: 36, flags: 37, funcDataCount: 39, inlineIndex: 2, inlineTree: 3, node: node120}},
}

// layoutProbes is how many functions are read to tell layouts apart. The runtime
// comes first in every binary and inlines a lot.
const layoutProbes = 300

// chooseLayout picks the layout under which the most inline trees make sense.
func (t *Table) chooseLayout() {
	candidates := layouts[t.generation]
	best := candidates[0]
	if len(candidates) > 1 {
		bestScore := 0
		for _, candidate := range candidates {
			t.layout = candidate
			if score := t.soundTrees(); score > bestScore {
				best, bestScore = candidate, score
			}
		}
	}
	t.layout = best
}

// findWrapperID finds the funcID of wrappers. It changes between releases, but is always the highest.
func (t *Table) findWrapperID() {
	if t.layout.funcID == 0 {
		return
	}
	for i := range t.count {
		t.wrapperID = max(t.wrapperID, u8(t.Func(i).fields, t.layout.funcID))
	}
}

// soundTrees counts the first functions whose last inlined call makes sense under the current layout.
func (t *Table) soundTrees() int {
	score := 0
	for i := range min(t.count, layoutProbes) {
		f := t.Func(i)
		count := f.inlineCount(f.inlineIndexTable())
		if count == 0 {
			continue
		}
		if _, ok := f.node(count - 1); ok {
			score++
		}
	}
	return score
}

// treeProbe is a function whose index table says that it has an inline tree of some nodes.
type treeProbe struct {
	Func
	table uint32
	nodes int32
}

// treeProbes returns the first functions that have inlined calls, until they have enough to rule out chance.
func (t *Table) treeProbes() []treeProbe {
	const enoughNodes = 100
	var probes []treeProbe
	total := int32(0)
	for i := 0; i < t.count && total < enoughNodes; i++ {
		f := t.Func(i)
		table := f.pcData(t.layout.inlineIndex)
		if nodes := min(f.inlineCount(table), enoughNodes); nodes > 0 {
			probes = append(probes, treeProbe{f, table, nodes})
			total += nodes
		}
	}
	return probes
}

// treesFit tells whether every node of the probes starts a name, and has its call site
// in its own function and within an earlier node. Zeros would pass that, so some name must be past the first.
func treesFit(probes []treeProbe) bool {
	onlyZeros := len(probes) > 0
	for _, p := range probes {
		for i := range p.nodes {
			n, sound := p.node(i)
			if !sound || p.valueAt(p.table, n.parentPC) >= i {
				return false
			}
			onlyZeros = onlyZeros && n.name == 0
		}
	}
	return !onlyZeros
}
