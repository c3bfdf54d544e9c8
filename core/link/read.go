package link

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"slices"

	"trueflame/core/report"
	"trueflame/core/table"
)

// reader parses the sections of a link. It keeps its first error, and reads zeros from then on.
type reader struct {
	sections [][]byte
	err      error

	header  header
	strings []string
	frames  []frame
	classes []class
	nodes   []node
	samples []storedSample
	rows    []row
	places  *places
	// outlines is by profile, or nil.
	outlines []*table.Outline
	// These count what the link would expand to.
	stringBytes, classItems, stackFrames, doubts, values int
}

// storedSample is a sample without its values, which stay in their sections.
type storedSample struct{ node, class uint32 }

// parse reads everything but the values, and checks every index and limit.
func parse(body []byte) (*reader, error) {
	const maxSections = firstValueSection + maxColumns + maxExtras
	r := &reader{}
	for len(body) > 0 {
		size, start := binary.Uvarint(body)
		fits := start > 0 && size <= uint64(len(body)-start)
		if !fits || len(r.sections) == maxSections {
			return nil, damaged("its sections do not add up")
		}
		end := start + int(size)
		r.sections = append(r.sections, body[start:end])
		body = body[end:]
	}
	// A missing section reads as an empty one.
	r.sections = append(r.sections, make([][]byte, maxSections-len(r.sections))...)
	for _, step := range []func(){r.readHeader, r.readOutlines, r.readStrings, r.readFrames, r.readRenumbered, r.readClasses, r.readTree, r.measureStacks, r.turnOver, r.readTable, r.locate} {
		step()
		if r.err != nil {
			return nil, r.err
		}
	}
	return r, nil
}

// require takes the link for damaged unless a condition holds.
func (r *reader) require(holds bool, otherwise string) {
	if !holds && r.err == nil {
		r.err = damaged(otherwise)
	}
}

func (r *reader) limit(count, limit int, what string) {
	if count > limit && r.err == nil {
		r.err = tooLarge(what, limit)
	}
}

func (r *reader) more(section int) bool { return r.err == nil && len(r.sections[section]) > 0 }

func (r *reader) number(section int) uint64 {
	value, n := binary.Uvarint(r.sections[section])
	r.require(n > 0, "a section ends early")
	if r.err != nil {
		return 0
	}
	r.sections[section] = r.sections[section][n:]
	return value
}

func (r *reader) signed(section int) int64 {
	zigzag := r.number(section)
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// within requires an index to be below a length, and tells whether reading can go on.
func (r *reader) within(index uint64, length int) bool {
	r.require(index < uint64(length), "it refers to something that it does not hold")
	return r.err == nil
}

func (r *reader) text(index uint64) string {
	if !r.within(index, len(r.strings)) {
		return ""
	}
	return r.strings[index]
}

func (r *reader) readHeader() {
	h := &r.header
	r.limit(len(r.sections[headerSection]), maxHeader, "bytes of report")
	if r.err != nil {
		return
	}
	r.require(json.Unmarshal(r.sections[headerSection], h) == nil, "its report cannot be read")
	r.require(len(h.Profiles) > 0 && len(h.Profiles) == len(h.Report.Profiles), "its report does not list its profiles")
	r.limit(len(h.Profiles), maxProfiles, "profiles")
	r.limit(len(h.Extras), maxExtras, "extra sections")
	if len(h.Requires) > 0 && r.err == nil {
		r.err = errors.New("this link uses a feature that this trueflame lacks. " + newerAdvice)
	}
	if h.Shortened != nil {
		r.require(h.Shortened.View.Validate() == nil, "the view that it was shortened for cannot be read")
	}
	for _, p := range h.Profiles {
		r.limit(len(p.Columns), maxColumns, "sample types")
		r.within(uint64(p.DefaultType), len(p.Columns))
	}
	for i, p := range h.Report.Profiles {
		r.require(p.ID == i, "its profiles are out of order")
		r.within(uint64(p.File), len(h.Report.Files))
	}
	for _, m := range h.Report.Mappings {
		if r.within(uint64(m.Profile), len(h.Profiles)) && m.File != nil {
			r.within(uint64(*m.File), len(h.Report.Files))
		}
	}
	for _, f := range h.Report.Findings {
		r.within(uint64(f.Profile+1), len(h.Profiles)+1) // it may be report.NoProfile, which is -1
	}
}

// extra finds a section by its name.
func (r *reader) extra(name string) (section int, found bool) {
	at := slices.Index(r.header.Extras, name)
	return firstValueSection + r.header.valueSections() + at, at >= 0
}

func (r *reader) readStrings() {
	previous := ""
	for r.more(prefixSection) {
		shared := r.number(prefixSection)
		suffix, rest, ended := bytes.Cut(r.sections[suffixSection], []byte{0})
		r.require(ended, "a name has no end")
		if !r.within(shared, len(previous)+1) {
			return
		}
		previous = previous[:shared] + unescaper.Replace(string(suffix))
		r.strings = append(r.strings, previous)
		r.sections[suffixSection] = rest
		r.stringBytes += len(previous)
		r.limit(r.stringBytes, maxStringBytes, "bytes of names")
		r.limit(len(r.strings), maxEntries, "names")
	}
}

func (r *reader) readFrames() {
	// These are the name, module, file and position. Each is stored as its difference from the frame before.
	var fields [4]uint64
	for r.more(frameSection) {
		kind := r.number(frameSection)
		r.within(kind, int(gapFrame)+1)
		for i := range fields {
			fields[i] += uint64(r.signed(frameSection))
		}
		f := frame{kind: frameKind(kind), name: r.text(fields[0]), module: r.text(fields[1]), file: r.text(fields[2]), position: fields[3]}
		if f.kind == namedFrame {
			r.require(f.name != "" && f.position <= math.MaxInt32, "a frame has no name or no such line")
		}
		r.frames = append(r.frames, f)
		r.limit(len(r.frames), maxEntries, "frames")
		// A long name costs its length again for every frame that is looked up by it.
		r.stringBytes += len(f.name) + len(f.module) + len(f.file)
		r.limit(r.stringBytes, maxStringBytes, "bytes of names")
	}
}

func (r *reader) readClasses() {
	for r.more(classSection) {
		profile := r.number(classSection)
		r.within(profile, len(r.header.Profiles))
		c := class{profile: int(profile)}
		if len(r.classes) < len(r.header.Health) {
			c.health = report.Health(r.header.Health[len(r.classes)] - '0')
			r.require(c.health <= report.Broken, "a stack is neither whole, broken nor unchecked")
		}
		for range r.classCount() {
			finding := r.number(classSection)
			findings := r.header.Report.Findings
			if r.within(finding, len(findings)) {
				ascending := len(c.findings) == 0 || c.findings[len(c.findings)-1] < int(finding)
				r.require(ascending && findings[finding].Profile == c.profile, "a finding is not of its profile")
				c.findings = append(c.findings, int(finding))
			}
		}
		for range r.classCount() {
			c.labels = append(c.labels, r.readLabel())
		}
		r.classes = append(r.classes, c)
		r.limit(len(r.classes), maxEntries, "classes of sample")
	}
}

func (r *reader) readLabel() table.Label {
	key, numeric := splitFlag(r.number(classSection))
	label := table.Label{Key: r.text(key), Numeric: numeric}
	if numeric {
		label.Unit = r.text(r.number(classSection))
		label.Number = r.signed(classSection)
	} else {
		label.Text = r.text(r.number(classSection))
	}
	return label
}

// classCount reads the length of a list whose items take a byte or more each.
func (r *reader) classCount() int {
	count := r.number(classSection)
	if !r.within(count, len(r.sections[classSection])+1) {
		return 0
	}
	r.classItems += int(count)
	r.limit(r.classItems, maxEntries, "labels")
	if r.err != nil {
		return 0
	}
	return int(count)
}

func (r *reader) readTree() {
	r.limit(len(r.sections[treeSection]), 2*maxNodes, "bytes of stacks")
	r.nodes = make([]node, 0, min(len(r.sections[treeSection]), maxNodes)) // each takes a byte or more
	recent := make([]recentCalls, len(r.frames)+1)
	// pending holds the parent of each node that is known to follow.
	pending := []uint32{0}
	for len(pending) > 0 && r.err == nil {
		parent := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		n := uint32(len(r.nodes))
		number := r.number(treeSection)
		if n == 0 {
			r.require(number&hasSibling == 0, "it has two roots")
			r.nodes = append(r.nodes, node{})
		} else {
			r.addNode(parent, r.readCall(&recent[callerOf(r.nodes, parent)], number>>flagBits))
		}
		if number&hasSibling != 0 {
			pending = append(pending, parent)
		}
		if number&hasChild != 0 {
			pending = append(pending, n)
		}
		more := number&hasSamples != 0
		for more && r.err == nil {
			more = r.readSample(n)
		}
	}
}

// readCall takes the call at a place among the recent ones, from 1, or reads a new one if the place is 0.
func (r *reader) readCall(recent *recentCalls, place uint64) call {
	if !r.within(place, len(*recent)+1) {
		return 0
	}
	var c call
	if place > 0 {
		c = (*recent)[place-1]
	} else {
		frame, inlined := splitFlag(r.number(callSection))
		if r.within(frame, len(r.frames)) {
			c = newCall(uint32(frame), inlined)
		}
	}
	recent.promote(c, int(place)-1)
	return c
}

func (r *reader) addNode(parent uint32, c call) {
	r.limit(len(r.nodes)+1, maxNodes, "stacks")
	if r.err == nil {
		r.nodes = append(r.nodes, node{parent: parent, call: c})
	}
}

// readSample reads one sample of node n, and tells whether that has another.
func (r *reader) readSample(n uint32) (more bool) {
	class, more := splitFlag(r.number(sampleSection))
	if !r.within(class, len(r.classes)) {
		return false
	}
	c := &r.classes[class]
	r.samples = append(r.samples, storedSample{node: n, class: uint32(class)})
	r.doubts += len(c.findings)
	r.values += len(r.header.Profiles[c.profile].Columns)
	r.limit(len(r.samples), maxNodes, "samples")
	r.limit(r.doubts, maxNodes, "samples in findings")
	r.limit(r.values, maxValues, "values")
	return more
}

// measureStacks counts the frames of all stacks, inlined ones included, since a view expands them.
func (r *reader) measureStacks() {
	logical := make([]uint32, len(r.nodes))
	for n := 1; n < len(r.nodes); n++ {
		logical[n] = logical[r.nodes[n].parent] + 1
	}
	for _, s := range r.samples {
		r.stackFrames += int(logical[s.node])
	}
	r.limit(r.stackFrames, maxStackFrames, "frames in its stacks")
}

// turnOver rebuilds a tree that was stored leaf first, so that it starts at the callers like any other.
func (r *reader) turnOver() {
	if r.header.Shortened == nil || !r.header.Shortened.View.Inverted {
		return
	}
	stored := r.nodes
	r.nodes = []node{{}}
	var below children
	for i := range r.samples {
		var at uint32
		for n := r.samples[i].node; n != 0 && r.err == nil; n = stored[n].parent {
			parent, fresh := at, uint32(len(r.nodes))
			if at = below.find(parent, uint32(stored[n].call), fresh); at == fresh {
				r.addNode(parent, stored[n].call)
			}
		}
		r.samples[i].node = at
	}
}
