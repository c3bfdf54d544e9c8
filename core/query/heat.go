package query

import (
	"cmp"
	"slices"
	"strings"

	"trueflame/core/table"
)

// Heat is the weight of a line or an instruction, alone and with what it calls.
type Heat struct {
	Self  Weight `json:"self"`
	Total Weight `json:"total"`
}

// Line is a source line that has samples.
type Line struct {
	File string `json:"file"`
	Line int32  `json:"line"`
	Heat
}

// Lines returns the sampled lines of a frame, heaviest first. At ByLine they are those of its whole function.
func (q *Query) Lines(id FrameID) []Line {
	frames := q.frames
	if frames.granularity == ByLine {
		frames = q.index.framesBy(ByFunction)
	}
	marked := frames.sitesOf(frames.names[frames.of[q.frames.example[id]]])
	lines, keys, keyOf := []Line{{}}, map[Line]FrameID{}, make([]FrameID, len(marked))
	for s, info := range q.index.sites[:len(marked)] {
		if !marked[s] || info.line <= 0 {
			continue
		}
		line := Line{File: q.index.functions[info.function].file, Line: info.line}
		if keys[line] == 0 {
			keys[line] = FrameID(len(lines))
			lines = append(lines, line)
		}
		keyOf[s] = keys[line]
	}
	for i, heat := range q.heat(marked, keyOf, len(lines)) {
		lines[i].Heat = heat
	}
	lines = slices.DeleteFunc(lines[1:], func(l Line) bool { return l.Total.size() == 0 })
	slices.SortFunc(lines, func(a, b Line) int {
		return cmp.Or(cmp.Compare(b.Total.size(), a.Total.size()), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return lines
}

// LocationHeat weighs groups of the first source's locations, such as those of each instruction.
func (q *Query) LocationHeat(groups [][]table.LocationID) []Heat {
	marked, keyOf := make([]bool, len(q.index.sites)), make([]FrameID, len(q.index.sites))
	first := q.stacks.firstSite
	for i, group := range groups {
		for _, l := range group {
			for s := first[l]; s < first[l+1]; s++ {
				marked[s], keyOf[s] = true, FrameID(i+1)
			}
		}
	}
	return q.heat(marked, keyOf, len(groups)+1)[1:]
}

// heat sums by key over the stacks that have a marked site. Key 0 collects all other sites.
func (q *Query) heat(marked []bool, keyOf []FrameID, keys int) []Heat {
	sums := newTally(keyOf, keys)
	var buffer []site
	for r := range q.stacks.containing(marked) {
		sums.add(r, q.stacks.sites(r, &buffer))
	}
	heat := make([]Heat, keys)
	for i := range heat {
		heat[i], _ = sums.heat(i, &q.compare)
	}
	return heat
}

// FindSource returns the index of the name that shares the longest path suffix
// with a profile's file, or -1. It gives none rather than guess between two
// folders, or take a namesake from deep in an unrelated one.
func FindSource(file string, names []string) int {
	wanted := pathElements(file)
	best, longest, ambiguous := -1, 0, false
	for i, name := range names {
		have := pathElements(name)
		shared := 0
		for shared < min(len(have), len(wanted)) && have[len(have)-1-shared] == wanted[len(wanted)-1-shared] {
			shared++
		}
		// A dropped folder may have any name, so its own element need not agree.
		if shared == 0 || shared < longest || shared == 1 && len(have) > 2 && len(wanted) > 1 {
			continue
		}
		ambiguous = shared == longest && (ambiguous || name != names[best])
		best, longest = i, shared
	}
	if ambiguous {
		return -1
	}
	return best
}

func pathElements(name string) []string {
	elements := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '\\' })
	return slices.DeleteFunc(elements, func(e string) bool { return e == "." })
}
