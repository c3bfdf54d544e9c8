package pclntab

import (
	"sort"

	"trueflame/elf"
)

// node is one inlined call.
type node struct {
	name      uint32
	startLine int32
	// parentPC is an instruction at the call's position, from Go 1.12 on.
	parentPC uint64
	// Before that, the node holds the position itself.
	parent, file, line int32
}

// node reads an entry of the function's inline tree, and tells whether it makes sense.
func (f Func) node(index int32) (node, bool) {
	t := f.table
	l := t.layout.node
	tree := f.funcData(t.layout.inlineTree)
	if tree == 0 || t.treesLost {
		return node{}, false
	}
	data := t.read(tree+uint64(index)*uint64(l.size), uint64(l.size))
	n := node{name: u32(data, l.name)}
	sound := len(data) == l.size && t.startsName(int(n.name))
	if l.startLine != 0 {
		n.startLine = int32(u32(data, l.startLine))
	}
	if l.parentPC != 0 {
		n.parentPC = f.Entry + uint64(u32(data, l.parentPC))
		return n, sound && n.parentPC < f.Limit
	}
	n.parent = int32(u32(data, 0))
	n.file = int32(u32(data, 4))
	n.line = int32(u32(data, 8))
	return n, sound && n.parent >= -1 && n.parent < index
}

// startsName tells whether a name can start at an offset. From Go 1.16, each follows the end of another.
func (t *Table) startsName(offset int) bool {
	return u8(t.names, offset) != 0 && (t.generation == go12 || u8(t.names, offset-1) == 0)
}

// inlineIndexTable returns the offset of the table that gives each address its node, or 0.
func (f Func) inlineIndexTable() uint32 {
	if f.funcData(f.table.layout.inlineTree) == 0 {
		return 0
	}
	return f.pcData(f.table.layout.inlineIndex)
}

// inlineCount returns how many nodes an index table refers to.
func (f Func) inlineCount(table uint32) int32 {
	count := int32(0)
	for s := f.steps(table); s.next(); {
		count = max(count, s.value+1)
	}
	return count
}

// IsInlineMark tells whether an address stands for the call site of an inlined
// call. The runtime puts such addresses in stacks, though they follow no call.
// Without the trees, that may be so of any address in a function that has inlined calls.
func (f Func) IsInlineMark(pc uint64) bool {
	if f.table.treesLost {
		return f.pcData(f.table.layout.inlineIndex) != 0
	}
	for i := range f.inlineCount(f.inlineIndexTable()) {
		n, ok := f.node(i)
		if !ok || n.parentPC == pc {
			return ok
		}
	}
	return false
}

// ranges is a pc-value table decoded for searching.
type ranges struct {
	ends   []uint64
	values []int32
}

func (r *ranges) decode(s steps) {
	r.ends, r.values = r.ends[:0], r.values[:0]
	for s.next() {
		r.ends = append(r.ends, s.pc)
		r.values = append(r.values, s.value)
	}
}

func (r *ranges) at(pc uint64) int32 {
	i := sort.Search(len(r.ends), func(i int) bool { return pc < r.ends[i] })
	if i == len(r.ends) {
		return -1
	}
	return r.values[i]
}

// Resolver turns addresses into frames. It keeps the last function's tables
// decoded, so it is fastest on sorted addresses. The zero value is ready.
type Resolver struct {
	entry                 uint64
	files, lines, inlined ranges
}

// Frames appends the chain at an address of f. It appends nothing for padding.
func (r *Resolver) Frames(chain []elf.Frame, f Func, pc uint64) []elf.Frame {
	if r.entry != f.Entry {
		r.entry = f.Entry
		r.files.decode(f.steps(f.field(fieldPCFile)))
		r.lines.decode(f.steps(f.field(fieldPCLine)))
		r.inlined.decode(f.steps(f.inlineIndexTable()))
	}
	t := f.table
	start := len(chain)
	file, line, index := r.files.at(pc), r.lines.at(pc), r.inlined.at(pc)
	if line < 0 {
		return chain
	}
	if t.treesLost { // any line may be that of an inlined function
		return append(chain, f.bareFrame())
	}
	// Walk outward. Each node names an inlined function, and gives the position of the call to it.
	for index >= 0 {
		n, ok := f.node(index)
		next := n.parent
		if n.parentPC != 0 {
			next = r.inlined.at(n.parentPC)
			n.file, n.line = r.files.at(n.parentPC), r.lines.at(n.parentPC)
		}
		if !ok || next >= index { // the line belongs to a function that cannot be named
			return append(chain[:start], f.bareFrame())
		}
		chain = append(chain, elf.Frame{Name: t.stringAt(t.names, n.name), File: f.fileName(file), Line: line, StartLine: n.startLine})
		file, line = n.file, n.line
		index = next
	}
	outermost := elf.Frame{Name: f.Name(), File: f.fileName(file), Line: line}
	if t.generation >= go120 {
		outermost.StartLine = int32(f.field(fieldStartLine120))
	}
	return append(chain, outermost)
}

func (f Func) bareFrame() elf.Frame { return elf.Frame{Name: f.Name(), File: f.File()} }

// Marks returns the inline marks of the calls that enclose an address, innermost first.
func (f Func) Marks(pc uint64) []uint64 {
	var marks []uint64
	table := f.inlineIndexTable()
	index := f.valueAt(table, pc)
	for index >= 0 {
		n, ok := f.node(index)
		next := f.valueAt(table, n.parentPC)
		if !ok || n.parentPC == 0 || next >= index {
			break
		}
		marks = append(marks, n.parentPC)
		index = next
	}
	return marks
}
