package link

import (
	"fmt"
	"strconv"
	"strings"

	"trueflame/core/query"
	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// Contents are the parts of a profile that a link may leave out.
type Contents struct {
	Lines bool `json:"lines"`
	// Paths covers source files, the folders of binaries, and the profile's comments.
	Paths  bool `json:"paths"`
	Labels bool `json:"labels"`
}

// tree holds the stacks of all of a link's profiles.
type tree struct {
	profiles []*table.Profile
	frames   []frame
	nodes    []node
	classes  []class
	// nodeOf and classOf are indexed by profile and then by sample.
	nodeOf, classOf [][]uint32
	// continuesBox marks, once the nodes are ranked, those that share the previous one's box.
	continuesBox []bool
}

// otherCall calls the frame that every tree starts with.
const otherCall call = 0

type treeBuilder struct {
	tree
	contents Contents
	frameIDs map[frame]uint32
	children children
}

// children finds a node's child by a key. Most nodes have one, so the first is
// kept out of the map, whose cache misses would otherwise take most of the time.
type children struct {
	first  []struct{ key, child uint32 }
	others map[uint64]uint32
}

// find returns a parent's child, after making that fresh if there is none. No child is 0.
func (c *children) find(parent, key, fresh uint32) uint32 {
	for int(parent) >= len(c.first) {
		c.first = append(c.first, struct{ key, child uint32 }{})
	}
	first := &c.first[parent]
	if first.child == 0 {
		first.key, first.child = key, fresh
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

func buildTree(job *platform.Job, sources []query.Source, contents Contents) (*tree, error) {
	b := &treeBuilder{contents: contents, frameIDs: map[frame]uint32{}}
	b.nodes = []node{{}}
	b.callOf(frame{kind: otherFrame}, false)
	for _, source := range sources {
		if err := b.addStacks(job, source.Profile); err != nil {
			return nil, err
		}
	}
	t := b.tree // so that the maps can be collected
	return &t, nil
}

func (b *treeBuilder) addStacks(job *platform.Job, p *table.Profile) error {
	calls := make([][]call, p.Locations.Len())
	nodeOf := make([]uint32, p.Samples.Len())
	for s := range nodeOf {
		if s%2048 == 0 {
			if err := job.Step("Packing stacks", int64(s), int64(len(nodeOf))); err != nil {
				return err
			}
		}
		stack := p.Samples.Stack(table.SampleID(s))
		for i := len(stack) - 1; i >= 0; i-- {
			if calls[stack[i]] == nil {
				calls[stack[i]] = b.callsOf(p, stack[i])
			}
			nodeOf[s] = b.descend(nodeOf[s], calls[stack[i]])
		}
	}
	b.profiles, b.nodeOf = append(b.profiles, p), append(b.nodeOf, nodeOf)
	return nil
}

func (b *treeBuilder) descend(at uint32, calls []call) uint32 {
	for _, c := range calls {
		fresh := uint32(len(b.nodes))
		child := b.children.find(at, uint32(c), fresh)
		if child == fresh {
			b.nodes = append(b.nodes, node{parent: at, call: c})
		}
		at = child
	}
	return at
}

// callsOf returns a location's frames, outermost first.
func (b *treeBuilder) callsOf(p *table.Profile, l table.LocationID) []call {
	var module string
	if m := p.Locations.Mapping[l]; m != table.NoMapping {
		if module = p.Mappings[m].Module(); b.contents.Paths {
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
	var calls []call
	for i := len(chain) - 1; i >= 0; i-- {
		function := &p.Symbols.Functions[chain[i].Function]
		if p.Producer.FoldsSmallFrames && *function == other {
			return []call{otherCall}
		}
		f := frame{name: function.Name, module: module}
		if f.name == "" {
			f.name = p.Placeholder(l)
		}
		if b.contents.Paths {
			f.file = function.File
		}
		if b.contents.Lines {
			f.position = uint64(max(0, chain[i].Line))
		}
		calls = append(calls, b.callOf(f, i < len(chain)-1))
	}
	return calls
}

func (b *treeBuilder) callOf(f frame, inlined bool) call {
	id, known := b.frameIDs[f]
	if !known {
		id = uint32(len(b.frames))
		b.frameIDs[f], b.frames = id, append(b.frames, f)
	}
	if inlined {
		return call(id<<1 | 1)
	}
	return call(id << 1)
}

// classify gives every sample its class. The findings refer to the tree's profiles by index.
func (t *tree) classify(findings []report.Finding, withLabels bool) {
	t.classes, t.classOf = nil, nil
	for i, p := range t.profiles {
		classOf := t.classesByLabel(i, withLabels)
		for f := range findings {
			if findings[f].Profile != i {
				continue
			}
			split := map[uint32]uint32{}
			for _, s := range findings[f].Samples {
				if int(s) >= p.Samples.Len() {
					continue
				}
				id, known := split[classOf[s]]
				if !known {
					c := t.classes[classOf[s]]
					c.findings = append(c.findings[:len(c.findings):len(c.findings)], f)
					id = t.addClass(c)
					split[classOf[s]] = id
				}
				classOf[s] = id
			}
		}
		t.classOf = append(t.classOf, classOf)
	}
}

func (t *tree) classesByLabel(profile int, withLabels bool) []uint32 {
	p := t.profiles[profile]
	bySet := make([]uint32, max(1, len(p.LabelSets.End)))
	byText := map[string]uint32{}
	for set := range bySet {
		var labels []table.Label
		if withLabels {
			labels = p.LabelSets.Set(table.LabelSetID(set))
		}
		text := fmt.Sprintf("%#v", labels)
		id, known := byText[text]
		if !known {
			id = t.addClass(class{profile: profile, labels: labels})
			byText[text] = id
		}
		bySet[set] = id
	}
	classOf := make([]uint32, p.Samples.Len())
	for s := range classOf {
		if classOf[s] = bySet[0]; p.Samples.Labels != nil {
			classOf[s] = bySet[p.Samples.Labels[s]]
		}
	}
	return classOf
}

func (t *tree) addClass(c class) uint32 {
	t.classes = append(t.classes, c)
	return uint32(len(t.classes) - 1)
}
