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
	"trueflame/core/table"
)

// writer turns stacks into sections.
type writer struct {
	stacks
	profiles []*table.Profile
	frames   []frame
	classes  []class
	sections [][]byte
	// These give the index in the link of what the tree numbers differently.
	stringAt         map[string]uint64
	frameAt, classAt []uint32
}

// write returns the payload that holds some stacks of the tree.
func (t *tree) write(h header, s stacks) (string, error) {
	w := &writer{stacks: s, profiles: t.profiles, frames: t.frames, classes: t.classes, sections: make([][]byte, firstValueSection)}
	if len(w.nodes) > maxNodes {
		return "", tooLarge("stacks", maxNodes)
	}
	w.frameAt = make([]uint32, len(t.frames))
	w.classAt = make([]uint32, len(t.classes))
	var frames, classes []uint32
	for _, n := range w.nodes[1:] {
		frames = use(frames, w.frameAt, n.call.frame())
	}
	for _, r := range w.rows {
		frames = use(frames, w.frameAt, r.frame)
	}
	for _, s := range w.samples {
		classes = use(classes, w.classAt, s.class)
	}
	place(frames, w.frameAt, t.compareFrames)
	place(classes, w.classAt, t.compareClasses)
	w.writeStrings(frames, classes)
	w.writeFrames(frames)
	w.writeClasses(classes)
	h.Health = w.healthOf(classes)
	h.Profiles = slices.Clone(h.Profiles)
	for i := range h.Profiles {
		h.Profiles[i].Columns = w.columnsOf(i)
	}
	w.writeTree(h.Profiles)
	if w.rows != nil {
		h.Extras = []string{tableExtra}
		w.writeTable()
	}
	if w.writeRenumbered(frames) {
		h.Extras = append(h.Extras, renumberedExtra)
	}
	if h.outlines != nil {
		h.Extras, w.sections = append(h.Extras, outlineExtra), append(w.sections, h.outlines)
	}
	if h.Shortened = s.shortening; h.Shortened != nil {
		h.Report.Findings = w.withSuspectsAmong(frames, h.Report.Findings)
	}
	var err error
	w.sections[headerSection], err = json.Marshal(h)
	if err != nil {
		return "", err
	}
	return seal(w.sections)
}

// compareClasses keeps the order of samples from deciding that of classes, so that a link made from a link is the same.
func (t *tree) compareClasses(first, second uint32) int {
	a, b := &t.classes[first], &t.classes[second]
	return cmp.Or(cmp.Compare(a.profile, b.profile), slices.Compare(a.findings, b.findings), cmp.Compare(a.health, b.health), cmp.Compare(first, second))
}

// compareFrames puts like frames together, so that the differences between them are small numbers.
func (t *tree) compareFrames(first, second uint32) int {
	a, b := &t.frames[first], &t.frames[second]
	if a.name != b.name { // which spares the other comparisons
		return strings.Compare(a.name, b.name)
	}
	return cmp.Or(strings.Compare(a.module, b.module), strings.Compare(a.file, b.file),
		cmp.Compare(a.position, b.position), cmp.Compare(a.kind, b.kind),
		cmp.Compare(a.renumbered.Shift, b.renumbered.Shift), cmp.Compare(a.renumbered.Apart, b.renumbered.Apart))
}

// withSuspectsAmong drops the suspects that were folded away. A finding can have hundreds.
func (w *writer) withSuspectsAmong(frames []uint32, findings []report.Finding) []report.Finding {
	kept := map[string]bool{}
	for _, id := range frames {
		f := &w.frames[id]
		kept[f.name] = true
		if f.kind == unnamedFrame {
			kept[fmt.Sprintf("%#x", f.position)] = true
		}
	}
	findings = slices.Clone(findings)
	for i := range findings {
		findings[i].Suspects = slices.DeleteFunc(slices.Clone(findings[i].Suspects), func(name string) bool {
			offset := name[strings.LastIndexByte(name, '+')+1:] // an unnamed suspect is "module+0x1234"
			return !kept[name] && !kept[offset]
		})
	}
	return findings
}

// use appends an ID unless it is listed already. Until place has run, placeOf only marks those that are.
func use(ids, placeOf []uint32, id uint32) []uint32 {
	if placeOf[id] != 0 {
		return ids
	}
	placeOf[id] = 1
	return append(ids, id)
}

// place sorts IDs, and stores each one's index in placeOf.
func place(ids, placeOf []uint32, compare func(a, b uint32) int) {
	slices.SortFunc(ids, compare)
	for at, id := range ids {
		placeOf[id] = uint32(at)
	}
}

func (w *writer) number(section int, values ...uint64) {
	for _, value := range values {
		w.sections[section] = binary.AppendUvarint(w.sections[section], value)
	}
}

func (w *writer) signed(section int, value int64) {
	w.sections[section] = binary.AppendVarint(w.sections[section], value)
}

// writeStrings sorts the strings, so that each can leave out the start that it shares with the one before.
func (w *writer) writeStrings(frames, classes []uint32) {
	// The map first only gathers the strings. Their indices follow once they are sorted.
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
		suffix := escaper.Replace(text[shared:]) + "\x00"
		w.sections[suffixSection] = append(w.sections[suffixSection], suffix...)
		w.stringAt[text] = uint64(i)
		previous = text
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
			w.number(classSection, withFlag(w.stringAt[l.Key], l.Numeric))
			if l.Numeric {
				w.number(classSection, w.stringAt[l.Unit])
				w.signed(classSection, l.Number)
			} else {
				w.number(classSection, w.stringAt[l.Text])
			}
		}
	}
}

// healthOf returns the header's Health.
func (w *writer) healthOf(classes []uint32) string {
	digits := make([]byte, len(classes))
	for i, id := range classes {
		digits[i] = '0' + byte(w.classes[id].health)
	}
	return strings.TrimRight(string(digits), "0")
}

// columnsOf describes a profile's columns. CPU time is a count times the period,
// so divided by its scale it repeats the count, and then costs nothing.
func (w *writer) columnsOf(profile int) []column {
	var columns []column
	for c, t := range w.profiles[profile].SampleTypes {
		next := column{ValueType: t, Scale: w.scaleOf(profile, c), Lasts: w.profiles[profile].Lasting(c)}
		if c > 0 {
			previousScale := columns[c-1].Scale
			next.Repeats = !slices.ContainsFunc(w.samples, func(s sample) bool {
				return w.classes[s.class].profile == profile && s.values[c]/next.Scale != s.values[c-1]/previousScale
			})
		}
		columns = append(columns, next)
	}
	for len(w.sections) < firstValueSection+len(columns) {
		w.sections = append(w.sections, nil)
	}
	return columns
}

// scaleOf returns the largest number that divides all values in one column of a profile.
func (w *writer) scaleOf(profile, column int) int64 {
	var divisor uint64
	for _, s := range w.samples {
		if w.classes[s.class].profile == profile {
			value := s.values[column]
			divisor = greatestCommonDivisor(divisor, uint64(max(value, -value)))
		}
	}
	return scaleFrom(divisor)
}

func scaleFrom(divisor uint64) int64 {
	if divisor == 0 || divisor > math.MaxInt64 {
		return 1
	}
	return int64(divisor)
}

func greatestCommonDivisor(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// writeTree writes the nodes depth first, each with its samples.
func (w *writer) writeTree(profiles []profileHeader) {
	// Each node has a linked list of its children and one of its samples. 0 ends a list, so samples count from 1.
	firstChild := make([]uint32, len(w.nodes))
	nextSibling := make([]uint32, len(w.nodes))
	for n := len(w.nodes) - 1; n > 0; n-- {
		parent := w.nodes[n].parent
		nextSibling[n] = firstChild[parent]
		firstChild[parent] = uint32(n)
	}
	firstSample := make([]uint32, len(w.nodes))
	nextSample := make([]uint32, len(w.samples)+1)
	for s := len(w.samples); s > 0; s-- {
		n := w.samples[s-1].node
		nextSample[s] = firstSample[n]
		firstSample[n] = uint32(s)
	}

	recent := make([]recentCalls, len(w.frames)+1)
	pending := []uint32{0}
	for len(pending) > 0 {
		n := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		var number uint64
		if n > 0 {
			caller := callerOf(w.nodes, w.nodes[n].parent)
			number = w.writeCall(&recent[caller], w.nodes[n].call) << flagBits
		}
		// The child goes on top of the sibling, so its whole subtree is written first.
		if nextSibling[n] != 0 {
			number |= hasSibling
			pending = append(pending, nextSibling[n])
		}
		if firstChild[n] != 0 {
			number |= hasChild
			pending = append(pending, firstChild[n])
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
	recent.promote(c, at)
	if at < 0 {
		w.number(callSection, uint64(newCall(w.frameAt[c.frame()], c.inlined())))
	}
	return uint64(at + 1)
}

func (w *writer) writeSample(s *sample, more bool, profiles []profileHeader) {
	w.number(sampleSection, withFlag(uint64(w.classAt[s.class]), more))
	for c, column := range profiles[w.classes[s.class].profile].Columns {
		if !column.Repeats {
			w.signed(firstValueSection+c, s.values[c]/column.Scale)
		}
	}
}
