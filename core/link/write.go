package link

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"trueflame/core/report"
)

// writer turns a tree, or the top of one, into sections.
type writer struct {
	*tree
	nodes    []node
	samples  []sample
	sections [][]byte
	// These give the index in the link of what the tree numbers differently.
	stringAt         map[string]uint64
	frameAt, classAt []uint32
}

// write returns the payload that holds the first nodes of the tree.
func (t *tree) write(h header, keep int) (string, error) {
	w := &writer{tree: t, sections: make([][]byte, firstValueSection)}
	if w.nodes, w.samples = t.fold(keep); len(w.nodes) > maxNodes {
		return "", tooLarge("stacks", maxNodes)
	}
	w.frameAt, w.classAt = make([]uint32, len(t.frames)), make([]uint32, len(t.classes))
	frames := used(w.frameAt, w.nodes[1:], func(n node) uint32 { return n.call.frame() }, func(a, b uint32) int {
		f, g := &t.frames[a], &t.frames[b]
		return cmp.Or(cmp.Compare(f.name, g.name), cmp.Compare(f.module, g.module), cmp.Compare(f.file, g.file),
			cmp.Compare(f.position, g.position), cmp.Compare(f.kind, g.kind))
	})
	classes := used(w.classAt, w.samples, func(s sample) uint32 { return s.class }, cmp.Compare)
	w.writeStrings(frames, classes)
	w.writeFrames(frames)
	w.writeClasses(classes)
	h.Profiles = slices.Clone(h.Profiles)
	for i := range h.Profiles {
		h.Profiles[i].Columns = w.columnsOf(i)
	}
	w.writeTree(h.Profiles)
	if keep < len(t.nodes) {
		h.Report.Findings = w.withSuspectsAmong(frames, h.Report.Findings)
	}
	var err error
	if w.sections[headerSection], err = json.Marshal(h); err != nil {
		return "", err
	}
	return seal(w.sections)
}

// withSuspectsAmong drops the suspects that were folded away. A finding can have hundreds.
func (w *writer) withSuspectsAmong(frames []uint32, findings []report.Finding) []report.Finding {
	kept := map[string]bool{}
	for _, id := range frames {
		f := &w.frames[id]
		if kept[f.name] = true; f.kind == unnamedFrame {
			kept[fmt.Sprintf("%#x", f.position)] = true
		}
	}
	findings = slices.Clone(findings)
	for i := range findings {
		findings[i].Suspects = slices.DeleteFunc(slices.Clone(findings[i].Suspects), func(name string) bool {
			return !kept[name] && !kept[name[strings.LastIndexByte(name, '+')+1:]]
		})
	}
	return findings
}

// used lists the IDs that items refer to, in order, and stores each one's index in placeOf.
func used[T any](placeOf []uint32, items []T, idOf func(T) uint32, compare func(a, b uint32) int) []uint32 {
	var ids []uint32
	for _, item := range items {
		if id := idOf(item); placeOf[id] == 0 {
			placeOf[id], ids = 1, append(ids, id)
		}
	}
	slices.SortFunc(ids, compare)
	for place, id := range ids {
		placeOf[id] = uint32(place)
	}
	return ids
}

func (w *writer) number(section int, values ...uint64) {
	for _, value := range values {
		w.sections[section] = binary.AppendUvarint(w.sections[section], value)
	}
}

func (w *writer) signed(section int, value int64) {
	w.sections[section] = binary.AppendVarint(w.sections[section], value)
}

func (w *writer) writeStrings(frames, classes []uint32) {
	w.stringAt = map[string]uint64{}
	for _, id := range frames {
		f := &w.frames[id]
		w.stringAt[f.name], w.stringAt[f.file], w.stringAt[f.module] = 0, 0, 0
	}
	for _, id := range classes {
		for _, l := range w.classes[id].labels {
			w.stringAt[l.Key], w.stringAt[l.Text], w.stringAt[l.Unit] = 0, 0, 0
		}
	}
	previous := ""
	for i, text := range slices.Sorted(maps.Keys(w.stringAt)) {
		shared := 0
		for shared < min(len(previous), len(text)) && previous[shared] == text[shared] {
			shared++
		}
		w.number(prefixSection, uint64(shared))
		w.sections[suffixSection] = append(append(w.sections[suffixSection], escaper.Replace(text[shared:])...), 0)
		w.stringAt[text], previous = uint64(i), text
	}
}

func (w *writer) writeFrames(frames []uint32) {
	var previous [4]uint64
	for _, id := range frames {
		f := &w.frames[id]
		fields := [4]uint64{w.stringAt[f.name], w.stringAt[f.module], w.stringAt[f.file], f.position}
		w.number(frameSection, uint64(f.kind))
		for i, field := range fields {
			w.signed(frameSection, int64(field-previous[i]))
		}
		previous = fields
	}
}

func (w *writer) writeClasses(classes []uint32) {
	for _, id := range classes {
		c := &w.classes[id]
		w.number(classSection, uint64(c.profile), uint64(len(c.findings)))
		for _, finding := range c.findings {
			w.number(classSection, uint64(finding))
		}
		w.number(classSection, uint64(len(c.labels)))
		for _, l := range c.labels {
			if l.Numeric {
				w.number(classSection, w.stringAt[l.Key]<<1|1, w.stringAt[l.Unit])
				w.signed(classSection, l.Number)
			} else {
				w.number(classSection, w.stringAt[l.Key]<<1, w.stringAt[l.Text])
			}
		}
	}
}

// columnsOf finds the largest factor of each column. CPU time is a count times the period, and then costs nothing.
func (w *writer) columnsOf(profile int) []column {
	var columns []column
	for c, t := range w.profiles[profile].SampleTypes {
		var factor uint64
		for _, s := range w.samples {
			if w.classes[s.class].profile == profile {
				for rest := uint64(max(s.values[c], -s.values[c])); rest != 0; {
					factor, rest = rest, factor%rest
				}
			}
		}
		next := column{ValueType: t, Scale: int64(factor)}
		if factor == 0 || factor > math.MaxInt64 {
			next.Scale = 1
		}
		next.Repeats = c > 0 && !slices.ContainsFunc(w.samples, func(s sample) bool {
			return w.classes[s.class].profile == profile && s.values[c]/next.Scale != s.values[c-1]/columns[c-1].Scale
		})
		columns = append(columns, next)
	}
	for len(w.sections) < firstValueSection+len(columns) {
		w.sections = append(w.sections, nil)
	}
	return columns
}

func (w *writer) writeTree(profiles []profileHeader) {
	// Each list is linked from its node; 0 ends it, so samples count from 1.
	firstChild, nextSibling := make([]uint32, len(w.nodes)), make([]uint32, len(w.nodes))
	for n := len(w.nodes) - 1; n > 0; n-- {
		parent := w.nodes[n].parent
		nextSibling[n], firstChild[parent] = firstChild[parent], uint32(n)
	}
	firstSample, nextSample := make([]uint32, len(w.nodes)), make([]uint32, len(w.samples)+1)
	for s := len(w.samples); s > 0; s-- {
		n := w.samples[s-1].node
		nextSample[s], firstSample[n] = firstSample[n], uint32(s)
	}
	recent := make([]recentCalls, len(w.frames)+1)
	for pending := []uint32{0}; len(pending) > 0; {
		n := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		var number uint64
		if n > 0 {
			number = w.writeCall(&recent[callerOf(w.nodes, w.nodes[n].parent)], w.nodes[n].call) << flagBits
		}
		if nextSibling[n] != 0 {
			number, pending = number|hasSibling, append(pending, nextSibling[n])
		}
		if firstChild[n] != 0 {
			number, pending = number|hasChild, append(pending, firstChild[n])
		}
		for s := firstSample[n]; s != 0; s = nextSample[s] {
			number |= hasSamples
			w.writeSample(&w.samples[s-1], nextSample[s] != 0, profiles)
		}
		w.number(treeSection, number)
	}
}

// callerOf says whose recent calls the children of a node use: 0 for the root's, else its frame's index plus 1.
func callerOf(nodes []node, n uint32) uint32 {
	if n == 0 {
		return 0
	}
	return nodes[n].call.frame() + 1
}

// writeCall returns a call's place among the recent ones, from 1, or else writes it out and returns 0.
func (w *writer) writeCall(recent *recentCalls, c call) uint64 {
	at := slices.Index(*recent, c)
	if recent.promote(c, at); at < 0 {
		w.number(callSection, uint64(w.frameAt[c.frame()])<<1|uint64(c&1))
	}
	return uint64(at + 1)
}

func (w *writer) writeSample(s *sample, more bool, profiles []profileHeader) {
	number := uint64(w.classAt[s.class]) << 1
	if more {
		number |= 1
	}
	w.number(sampleSection, number)
	for c, column := range profiles[w.classes[s.class].profile].Columns {
		if !column.Repeats {
			w.signed(firstValueSection+c, s.values[c]/column.Scale)
		}
	}
}
