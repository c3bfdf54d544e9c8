package link

import (
	"strconv"
	"strings"

	"trueflame/core/query"
	"trueflame/core/query/frames"
	"trueflame/core/query/pace"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// calls has all the frames that a link could hold, and says which call each site of the query is.
type calls struct {
	frames []frame
	// index numbers the sites, and inView has its profiles. A source's ID is its place in the link.
	index  *frames.Index
	inView []query.Source
	// callAt is by site, and lacks the synthetic ones.
	callAt []call

	frameIDs map[frame]uint32
	gapCalls map[gap]call
}

func newCalls(job *platform.Job, q *query.Query, contents Contents) (*calls, error) {
	lines, err := newLineNumbers(job, q, contents)
	if err != nil {
		return nil, err
	}
	index := q.Grouping().Index
	c := &calls{
		index: index, inView: lines.inView, callAt: make([]call, 0, index.Len()),
		frames: make([]frame, 0, q.Frames()), frameIDs: make(map[frame]uint32, q.Frames()), gapCalls: map[gap]call{},
	}
	for _, source := range c.inView {
		p := source.Profile
		n := namer{calls: c, source: source, contents: contents, lines: &lines, last: make([]lastFrame, len(p.Symbols.Functions))}
		for _, m := range p.Mappings {
			module := m.Module()
			if contents.Paths {
				module = m.Path
			}
			n.modules = append(n.modules, module)
		}
		if err := pace.Batches(job, "Packing stacks", p.Locations.Len(), n.addLocations); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// namer adds the calls of one profile.
type namer struct {
	*calls
	source   query.Source
	contents Contents
	lines    *lineNumbers
	// modules is by mapping.
	modules []string
	// last is by function. It spares most lookups in frameIDs, which hash three strings.
	last []lastFrame
}

// lastFrame is the frame that a function had last, with all else that decided it.
type lastFrame struct {
	isSet   bool
	mapping table.MappingID
	line    int32
	id      uint32
}

// addLocations appends to callAt. A location's sites run from callee to caller, as its chain does.
func (n *namer) addLocations(from, to int) {
	p := n.source.Profile
	for l := table.LocationID(from); l < table.LocationID(to); l++ {
		chain := p.Symbols.Chain(l)
		if len(chain) == 0 {
			// The offset that is shown is kept; the address would tell where the process had its code.
			shown := p.Placeholder(l)
			offset, _ := strconv.ParseUint(shown[strings.LastIndex(shown, "0x"):], 0, 64)
			n.callAt = append(n.callAt, newCall(n.idOf(frame{kind: unnamedFrame, module: n.moduleOf(l), position: offset}), false))
		}
		for i, recorded := range chain {
			n.callAt = append(n.callAt, n.callOf(l, recorded, i < len(chain)-1))
		}
	}
}

func (n *namer) moduleOf(l table.LocationID) string {
	mapping := n.source.Profile.Locations.Mapping[l]
	if mapping == table.NoMapping {
		return ""
	}
	return n.modules[mapping]
}

func (n *namer) callOf(l table.LocationID, recorded table.Frame, inlined bool) call {
	p := n.source.Profile
	if !n.contents.Lines {
		recorded.Line = 0
	}
	last, mapping := &n.last[recorded.Function], p.Locations.Mapping[l]
	if last.isSet && last.mapping == mapping && last.line == recorded.Line {
		return newCall(last.id, inlined)
	}
	if p.Linked.Gap(recorded.Function) != nil {
		return n.gapCall(0)
	}
	function := &p.Symbols.Functions[recorded.Function]
	f := frame{name: function.Name, module: n.moduleOf(l)}
	if f.name == "" {
		f.name = p.Placeholder(l)
	}
	if n.contents.Paths {
		f.file = function.File
	}
	if n.contents.Lines {
		f.position, f.renumbered = uint64(max(0, recorded.Line)), n.lines.of(n.source, recorded)
	}
	*last = lastFrame{isSet: function.Name != "", mapping: mapping, line: recorded.Line, id: n.idOf(f)}
	return newCall(last.id, inlined)
}

func (c *calls) idOf(f frame) uint32 {
	id, known := c.frameIDs[f]
	if !known {
		id = uint32(len(c.frames))
		c.frameIDs[f] = id
		c.frames = append(c.frames, f)
	}
	return id
}

func (c *calls) gapCall(g gap) call {
	found, known := c.gapCalls[g]
	if !known {
		found = newCall(c.idOf(frame{kind: gapFrame, position: uint64(g)}), false)
		c.gapCalls[g] = found
	}
	return found
}
