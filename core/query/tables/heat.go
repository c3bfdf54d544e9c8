package tables

import (
	"cmp"
	"slices"

	"trueflame/core/query/frames"
	"trueflame/core/query/samples"
	"trueflame/core/query/views"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// Heat is the weight of a line or an instruction, alone and with what it calls.
type Heat struct {
	Self  samples.Weight `json:"self"`
	Total samples.Weight `json:"total"`
}

// Line is a source line that has samples.
type Line struct {
	File string `json:"file"`
	Line int32  `json:"line"`
	Heat
}

// Lines returns the sampled lines of a frame, heaviest first. By line, they are those of its whole function.
func (t *Tables) Lines(job *platform.Job, id frames.ID) ([]Line, error) {
	marked, err := t.sitesWithLinesOf(job, id)
	if err != nil {
		return nil, err
	}
	index := t.set.Frames.Index
	lines := []Line{}
	numbers := map[Line]frames.ID{}
	numberOf := make([]frames.ID, len(marked))
	for site := range frames.Site(len(marked)) {
		if !marked[site] || index.Line(site) <= 0 {
			continue
		}
		line := Line{File: index.Function(site).File, Line: index.Line(site)}
		if numbers[line] == 0 {
			lines = append(lines, line)
			numbers[line] = frames.ID(len(lines))
		}
		numberOf[site] = numbers[line]
	}
	heat, err := t.heat(job, marked, numberOf, len(lines))
	if err != nil {
		return nil, err
	}
	for i := range lines {
		lines[i].Heat = heat[i]
	}
	lines = slices.DeleteFunc(lines, func(l Line) bool { return l.Total.Size() == 0 })
	slices.SortFunc(lines, func(a, b Line) int {
		return cmp.Or(cmp.Compare(b.Total.Size(), a.Total.Size()), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return lines, nil
}

// sitesWithLinesOf marks a frame's sites or, if the frame is one line, those of its function.
func (t *Tables) sitesWithLinesOf(job *platform.Job, id frames.ID) ([]bool, error) {
	grouping := t.set.Frames
	site := grouping.Example(id)
	if grouping.Granularity == views.ByLine {
		var err error
		grouping, err = grouping.Index.GroupBy(job, views.ByFunction)
		if err != nil {
			return nil, err
		}
	}
	return grouping.SitesOf(grouping.Name(grouping.Of[site])), nil
}

// LocationHeat weighs groups of the first input's locations, such as those of each instruction.
func (t *Tables) LocationHeat(job *platform.Job, groups [][]table.LocationID) ([]Heat, error) {
	marked := make([]bool, t.set.Frames.Index.Len())
	numberOf := make([]frames.ID, len(marked))
	firstSite := t.set.FirstSite
	for i, group := range groups {
		for _, location := range group {
			for site := firstSite[location]; site < firstSite[location+1]; site++ {
				marked[site] = true
				numberOf[site] = frames.ID(i + 1)
			}
		}
	}
	return t.heat(job, marked, numberOf, len(groups))
}

// heat weighs count groups of sites, over the stacks that have a marked site.
// numberOf gives each site's group, counting from 1; it is 0 for a site in none.
func (t *Tables) heat(job *platform.Job, marked []bool, numberOf []frames.ID, count int) ([]Heat, error) {
	sums := newTally(numberOf, count+1)
	var buffer []frames.Site
	err := t.set.EachContaining(job, stage, marked, func(row *samples.Row) { sums.add(row, t.set.Sites(row, &buffer)) })
	if err != nil {
		return nil, err
	}
	heat := make([]Heat, count)
	for i := range heat {
		heat[i] = sums.heat(i+1, &t.comparison)
	}
	return heat, nil
}
