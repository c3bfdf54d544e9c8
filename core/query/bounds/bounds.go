// Package bounds says how the figures of a view relate to the true ones, when a profile
// came in a link that left something out. It errs only towards the weaker claim.
//
// A gap hides frames but no weight. So a sum over the stacks that show a frame is too low
// at worst, unless a filter needed to look into a gap and could not.
package bounds

import (
	"slices"

	"trueflame/core/query/samples"
	"trueflame/core/query/views"
	"trueflame/core/table"
)

// Bound says where the true figure lies. In a comparison it holds for each side, and not for the change.
type Bound string

// The bounds.
const (
	Exact   Bound = ""
	AtLeast Bound = "at-least"
	AtMost  Bound = "at-most"
	// About is for a figure that may be off either way, by as much as Bounds.Margin.
	About Bound = "about"
)

// and returns the bound of a figure that has two sources of error.
func (b Bound) and(other Bound) Bound {
	switch {
	case b == Exact:
		return other
	case other == Exact || other == b:
		return b
	default:
		return About
	}
}

// OfChange returns the bound of a difference or a ratio of two figures that have this one.
func (b Bound) OfChange() Bound {
	if b == Exact {
		return Exact
	}
	return About
}

// Over returns the bound of a figure's share of a total.
func (b Bound) Over(total Bound) Bound { return b.and(total.OfChange()) }

var signs = map[Bound]string{AtLeast: "≥", AtMost: "≤", About: "≈"}

// Sign returns what is written before a figure.
func (b Bound) Sign() string { return signs[b] }

// Bounds has a Bound for each kind of figure. None speaks of [other] itself, or of the boxes beyond it.
type Bounds struct {
	// Total is for the weight that passes the filters, and its parts by label.
	Total Bound `json:"total,omitempty"`
	// TopDown and Inverted are for the boxes of the two flame graphs.
	TopDown  Bound `json:"topDown,omitempty"`
	Inverted Bound `json:"inverted,omitempty"`
	// Table is for the rows of the function table.
	Table Bound `json:"table,omitempty"`
	// Calls is for the trees of callers and callees, and the edges of the call graph.
	Calls Bound `json:"calls,omitempty"`
	// Rest is for any other sum over frames, such as those of searches and source lines.
	Rest Bound `json:"rest,omitempty"`
	// Margin is the most by which any figure is off, on each side of a comparison. Its base is not scaled.
	Margin samples.Weight `json:"-"`
}

// Boxes returns the bound of a flame graph's boxes.
func (b *Bounds) Boxes(inverted bool) Bound {
	if inverted {
		return b.Inverted
	}
	return b.TopDown
}

func (b *Bounds) each() []*Bound {
	return []*Bound{&b.Total, &b.TopDown, &b.Inverted, &b.Table, &b.Calls, &b.Rest}
}

func (b *Bounds) weaken(by Bounds) {
	for i, bound := range b.each() {
		*bound = bound.and(*by.each()[i])
	}
}

// Of returns the bounds of a view's figures.
func Of(inputs []samples.Input, view *views.View) Bounds {
	var all Bounds
	for i := range inputs {
		input := &inputs[i]
		lacksPart := lacking(input.Profile.Linked.Omitted, view)
		all.weaken(lacksPart)
		if input.Profile.Linked.Shortening != nil {
			all.weaken(read(inputs, input, view).bounds())
		}
		doubtful := samples.Row{Base: input.Base, Weight: doubtfulWeight(input, lacksPart != Bounds{})}
		doubtful.AddTo(&all.Margin)
	}
	return all
}

// doubtfulWeight adds up the magnitudes of the samples that have a gap, or of them all.
func doubtfulWeight(input *samples.Input, all bool) (weight int64) {
	p := input.Profile
	if !all && p.Linked.Shortening == nil {
		return 0
	}
	holdsGap := locationsWithGap(p)
	hasGap := func(l table.LocationID) bool { return holdsGap[l] }
	for s, value := range input.Values() {
		if all || slices.ContainsFunc(p.Samples.Stack(table.SampleID(s)), hasGap) {
			weight += samples.Abs(value)
		}
	}
	return weight
}

// locationsWithGap needs to look only at each one's outermost frame, since no gap is inlined.
func locationsWithGap(p *table.Profile) []bool {
	holdsGap := make([]bool, p.Locations.Len())
	for l := range holdsGap {
		chain := p.Symbols.Chain(table.LocationID(l))
		holdsGap[l] = len(chain) > 0 && p.Linked.Gap(chain[len(chain)-1].Function) != nil
	}
	return holdsGap
}
