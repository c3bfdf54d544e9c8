package link

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"trueflame/core/query"
	"trueflame/core/query/pace"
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

// otherCall calls [other], which is frame 0 of every tree.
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
	// first is by parent. In others, a key has the parent in its upper half.
	first  []keyedChild
	others map[uint64]uint32
}

type keyedChild struct{ key, child uint32 }

// find returns a parent's child for a key. If there is none, fresh becomes that child; it must not be 0.
func (c *children) find(parent, key, fresh uint32) uint32 {
	for int(parent) >= len(c.first) {
		c.first = append(c.first, keyedChild{})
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

func buildTree(job *platform.Job, sources []query.Source, contents Contents) (*tree, error) {
	b := &treeBuilder{contents: contents, frameIDs: map[frame]uint32{}}
	b.nodes = []node{{}}
	b.callOf(frame{kind: otherFrame}, false) // the first frame, so that its call is otherCall
	for _, source := range sources {
		if err := b.addStacks(job, source.Profile); err != nil {
			return nil, err
		}
	}
	t := b.tree // so that the maps can be collected
	return &t, nil
}

func (b *treeBuilder) addStacks(job *platform.Job, p *table.Profile) error {
	// callsAt is by location, and filled as the locations are met.
	callsAt := make([][]call, p.Locations.Len())
	nodeOf := make([]uint32, p.Samples.Len())
	b.profiles = append(b.profiles, p)
	b.nodeOf = append(b.nodeOf, nodeOf)
	return pace.Batches(job, "Packing stacks", len(nodeOf), func(from, to int) {
		for s := from; s < to; s++ {
			stack := p.Samples.Stack(table.SampleID(s))
			for i := len(stack) - 1; i >= 0; i-- {
				location := stack[i]
				if callsAt[location] == nil {
					callsAt[location] = b.callsOf(p, location)
				}
				nodeOf[s] = b.descend(nodeOf[s], callsAt[location])
			}
		}
	})
}

// descend follows calls down from a node, adding the nodes that are missing.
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
		b.frameIDs[f] = id
		b.frames = append(b.frames, f)
	}
	return newCall(id, inlined)
}

// classify gives every sample its class. The report refers to the tree's profiles by index.
func (t *tree) classify(r *report.Report, withLabels bool) {
	t.classes, t.classOf = nil, nil
	for i := range t.profiles {
		classOf := t.classesByLabel(i, withLabels)
		for f := range r.Findings {
			if r.Findings[f].Profile == i {
				t.splitClasses(classOf, r.Findings[f].Samples, func(c *class) { c.findings = append(slices.Clone(c.findings), f) })
			}
		}
		if stacks := r.Profiles[i].Stacks; stacks != nil {
			for _, health := range []report.Health{report.Whole, report.Broken} {
				t.splitClasses(classOf, samplesWith(health, stacks.Of), func(c *class) { c.health = health })
			}
		}
		t.classOf = append(t.classOf, classOf)
	}
}

func samplesWith(wanted report.Health, healthOf []report.Health) []table.SampleID {
	var samples []table.SampleID
	for s, health := range healthOf {
		if health == wanted {
			samples = append(samples, table.SampleID(s))
		}
	}
	return samples
}

// splitClasses moves each of some samples to a class like its present one, but for a change.
func (t *tree) splitClasses(classOf []uint32, samples []table.SampleID, change func(*class)) {
	changed := map[uint32]uint32{}
	for _, s := range samples {
		if int(s) >= len(classOf) {
			continue
		}
		old := classOf[s]
		id, known := changed[old]
		if !known {
			c := t.classes[old]
			change(&c)
			id = t.addClass(c)
			changed[old] = id
		}
		classOf[s] = id
	}
}

// classesByLabel adds a class for each different set of labels in a profile, and returns the class of each sample.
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
		var set table.LabelSetID
		if p.Samples.Labels != nil {
			set = p.Samples.Labels[s]
		}
		classOf[s] = bySet[set]
	}
	return classOf
}

func (t *tree) addClass(c class) uint32 {
	t.classes = append(t.classes, c)
	return uint32(len(t.classes) - 1)
}
