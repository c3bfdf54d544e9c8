package bounds

import (
	"slices"

	"trueflame/core/query/samples"
	"trueflame/core/query/views"
	"trueflame/core/table"
)

// reading is one shortened profile under a view, which may differ from the shared one.
type reading struct {
	*table.Shortening
	input *samples.Input
	view  *views.View
	// alone is set if all profiles in view came in the same link. A box that only another brings is not whole.
	alone bool
	// otherLines is set if the view names lines, and by other numbers than the shared one did.
	otherLines bool
}

func read(inputs []samples.Input, input *samples.Input, view *views.View) reading {
	s := input.Profile.Linked.Shortening
	alone := !slices.ContainsFunc(inputs, func(other samples.Input) bool { return other.Profile.Linked.Shortening != s })
	otherLines := len(inputs) == 1 && s.Renumbers && Needs(view).Lines
	return reading{Shortening: s, input: input, view: view, alone: alone && !otherLines, otherLines: otherLines}
}

func (r reading) bounds() Bounds {
	var total Bound
	for _, f := range r.view.FiltersWhere(views.Filter.ChoosesByFrame) {
		switch {
		case r.knows(f):
		case namesGap(f), r.otherLines && f.By == views.ByLine:
			total = About
		case f.Kind == views.Ignore:
			total = total.and(AtMost)
		default:
			total = total.and(AtLeast)
		}
	}
	rest := total.and(AtLeast)
	if r.distorts() {
		rest = About
	}
	b := Bounds{Total: total, TopDown: rest, Inverted: rest, Table: rest, Rest: rest, Calls: rest}
	if r.hasGapAboveFrame() { // it may hide the outermost call, which is the one that counts
		b.Calls = About
	}
	if r.keepsBoxes(false) {
		b.TopDown = total
	}
	if r.keepsBoxes(true) {
		b.Inverted = total
	}
	if r.hasTable() {
		b.Table = Exact
	}
	if r.Signed {
		for _, bound := range b.each() {
			if *bound != Exact {
				*bound = About
			}
		}
	}
	return b
}

// knows tells whether every gap says if it holds a match for a filter.
func (r reading) knows(f views.Filter) bool {
	if namesGap(f) || r.otherLines && f.By == views.ByLine {
		return false
	}
	for i, shared := range r.View.Filters {
		if shared.ChoosesByFrame() && shared.SameFrames(f) && !slices.Contains(r.Unsure, i) {
			return true
		}
	}
	return false
}

// namesGap tells whether a filter is about [other], which the sender's profile does not have.
func namesGap(f views.Filter) bool { return f.Match == views.Exact && f.Pattern == table.GapName }

// sameFilters compares some filters of the view with those of the shared one.
func (r reading) sameFilters(which func(views.Filter) bool) bool {
	return slices.EqualFunc(r.view.FiltersWhere(which), r.View.FiltersWhere(which), views.Filter.Equal)
}

// sameStacks tells whether the view removes just those frames that the shared one did.
func (r reading) sameStacks() bool {
	sameAllocators := r.view.ShowAllocators == r.View.ShowAllocators || !samples.IsHeap(r.input.Profile)
	return sameAllocators && r.view.Granularity == r.View.Granularity &&
		r.sameFilters(views.Filter.RemovesFrames) && r.view.CutsLike(&r.View)
}

// distorts tells whether the view may show a frame that it would remove if it could see into the gaps.
// Hiding cannot, since it judges each frame by itself.
func (r reading) distorts() bool {
	if r.Distorted || r.otherLines && len(r.view.Filters) > 0 || slices.ContainsFunc(r.view.Filters, namesGap) {
		return true
	}
	if r.sameStacks() {
		return false
	}
	trimsAllocators := samples.IsHeap(r.input.Profile) && r.View.ShowAllocators && !r.view.ShowAllocators
	cutsElsewhere := r.view.Has(views.ShowFrom) && !r.view.CutsLike(&r.View) && r.hasGapAboveFrame()
	return trimsAllocators || cutsElsewhere || r.view.Has(views.CollapseRecursion)
}

// hasGapAboveFrame tells whether any stack goes on below a gap.
func (r reading) hasGapAboveFrame() bool {
	p := r.input.Profile
	holdsGap := locationsWithGap(p)
	for s := range table.SampleID(p.Samples.Len()) {
		for depth, l := range p.Samples.Stack(s) {
			isLeaf := depth == 0 && len(p.Symbols.Chain(l)) == 1
			if !isLeaf && holdsGap[l] {
				return true
			}
		}
	}
	return false
}

// keepsBoxes tells whether each box has all the samples that belong in it, of those that pass the filters.
func (r reading) keepsBoxes(inverted bool) bool {
	return r.alone && !r.Partial && inverted == r.View.Inverted && r.sameStacks() && !r.distorts()
}

func (r reading) hasTable() bool {
	sameType := r.input.Profile.SampleTypes[r.input.Column].Type == r.View.SampleType
	// A filter can name a group, so the grouping may decide which samples pass.
	sameGroups := len(r.view.Filters) == 0 || r.view.GroupBy == r.View.GroupBy
	return r.HasTable && r.alone && sameType && sameGroups && r.sameStacks() && r.sameFilters(func(views.Filter) bool { return true })
}

// HasTable tells whether the inputs' Rows are the view's function table.
func HasTable(inputs []samples.Input, view *views.View) bool {
	return inputs[0].Profile.Linked.Shortening != nil && read(inputs, &inputs[0], view).hasTable()
}

// Inherited describes stacks that are about to be shortened for a view: what earlier links have already lost.
func Inherited(inputs []samples.Input, view *views.View) table.Shortening {
	s := table.Shortening{View: *view}
	for i := range inputs {
		if inputs[i].Profile.Linked.Shortening == nil {
			continue
		}
		r := read(inputs, &inputs[i], view)
		s.Signed = s.Signed || r.Signed
		s.Partial = s.Partial || !r.keepsBoxes(view.Inverted)
		s.Distorted = s.Distorted || r.distorts()
		for at, f := range view.Filters {
			if f.ChoosesByFrame() && !r.knows(f) && !slices.Contains(s.Unsure, at) {
				s.Unsure = append(s.Unsure, at)
			}
		}
	}
	return s
}
