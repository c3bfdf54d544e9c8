package query

import (
	"errors"
	"slices"

	"trueflame/core/query/samples"
	"trueflame/core/query/tables"
	"trueflame/core/query/timeline"
	"trueflame/core/query/views"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// Sides returns what a view's selection keeps of each profile shown, and then of each of the base.
// If it compares two ranges, the profiles shown are also the base.
func Sides(shown, base []Source, view *views.View) ([]timeline.Side, error) {
	var sides []timeline.Side
	add := func(sources []Source, firstInput int, isBase bool) error {
		for i, source := range sources {
			selector, err := timeline.Select(source.Name, source.Profile, &view.Selection, isBase)
			if err != nil {
				return err
			}
			sides = append(sides, timeline.Side{Selector: selector, Input: firstInput + i, Base: isBase})
		}
		return nil
	}
	if err := add(shown, 0, false); err != nil {
		return nil, err
	}
	if view.ComparesTimes() {
		return sides, add(shown, 0, true)
	}
	return sides, add(base, len(shown), true)
}

// selecting returns the query of a view that differs from this one's only by its selection.
func (q *Query) selecting(job *platform.Job, view views.View) (*Query, error) {
	shown, base := q.Sources()
	sides, err := Sides(shown, base, &view)
	if err != nil {
		return nil, err
	}
	part, err := timeline.Narrow(job, q.set, sides)
	if err != nil {
		return nil, err
	}
	for _, input := range q.set.Inputs[len(q.extents):] {
		q.extents = append(q.extents, timeline.ExtentOf(input.Profile))
	}
	var shownInputs, baseInputs []samples.Input
	for _, side := range sides {
		input := q.set.Inputs[side.Input]
		input.Base, input.SumSelected, input.Duration = side.Base, side.Sum, side.Duration(q.extents[side.Input])
		if side.Base {
			baseInputs = append(baseInputs, input)
		} else {
			shownInputs = append(shownInputs, input)
		}
	}
	inputs, whole := slices.Concat(shownInputs, baseInputs), part.Total
	if len(view.Filters) > 0 {
		whole = samples.Weight{}
		for _, input := range inputs {
			(&samples.Row{Base: input.Base, Weight: input.Sum(input.Column)}).AddTo(&whole)
		}
	}
	selected := &Query{
		Type: q.Type, Types: q.Types, Heap: q.Heap, Comparing: len(baseInputs) > 0, view: view, sources: q.sources, shown: q.shown,
		set: &part.Set, trees: q.trees, whole: q, origin: part.Origin,
	}
	if err := selected.relate(shownInputs, baseInputs, whole); err != nil {
		return nil, err
	}
	selected.Total, selected.Whole = selected.comparison.Scaled(part.Total), selected.comparison.Scaled(whole)
	selected.Tables = tables.New(selected.set, selected.comparison)
	return selected, nil
}

// Timed tells whether every profile in view has times.
func (q *Query) Timed() bool { return timeline.Timed(q.set.Inputs) }

// Outlines returns those of the profiles in view, which a link has brought in place of their times.
// Beside a profile that came in no link there are none, since they would be taken for its timeline.
func (q *Query) Outlines() (outlines []*table.Outline) {
	for _, source := range q.sources {
		if !source.Profile.Linked.Received {
			return nil
		}
		if outline := source.Profile.Linked.Outline; outline != nil {
			outlines = append(outlines, outline)
		}
	}
	return outlines
}

var errUntimed = errors.New("a profile in view does not say when its samples were taken")

// Timeline returns the tracks of the samples that pass the filters, whatever is selected.
func (q *Query) Timeline() (*timeline.Timeline, error) {
	switch {
	case q.whole != nil:
		return q.whole.Timeline()
	case !q.Timed():
		return nil, errUntimed
	case q.timeline == nil:
		names, _ := q.namesAndIDs()
		q.timeline = timeline.New(q.set, names)
	}
	return q.timeline, nil
}

func (q *Query) namesAndIDs() (names []string, ids []int) {
	for _, source := range q.sources {
		names, ids = append(names, source.Name), append(ids, source.ID)
	}
	return names, ids
}

// marking says by row which stacks have a frame that a pattern matches.
type marking struct {
	text  string
	match views.Match
	rows  []bool
}

// Marked returns what Timeline's Draw needs to highlight the samples that have a matching frame.
func (q *Query) Marked(job *platform.Job, text string, match views.Match) ([]bool, error) {
	if q.whole != nil {
		return q.whole.Marked(job, text, match)
	}
	if q.marked.rows != nil && q.marked.text == text && q.marked.match == match {
		return q.marked.rows, nil
	}
	sites, err := q.set.Frames.Index.SitesMatching(job, views.Filter{Pattern: text, Match: match, By: q.set.Frames.Granularity})
	if err != nil {
		return nil, err
	}
	rows, err := q.set.Containing(job, "Searching", sites)
	if err != nil {
		return nil, err
	}
	q.marked = marking{text, match, rows}
	return rows, nil
}

// Lanes lists the threads that have samples in view, heaviest first.
func (q *Query) Lanes(job *platform.Job) ([]timeline.Lane, error) {
	if !q.Timed() {
		return nil, errUntimed
	}
	if q.lanes == nil {
		names, ids := q.namesAndIDs()
		lanes, err := timeline.Lanes(job, q.set, names, ids)
		if err != nil {
			return nil, err
		}
		q.lanes = lanes
	}
	return q.lanes, nil
}

// Order returns the samples of the lane with a key, or else of the heaviest. It is nil if there is none.
func (q *Query) Order(job *platform.Job, key string) (*timeline.Order, error) {
	lanes, err := q.Lanes(job)
	if err != nil || len(lanes) == 0 {
		return nil, err
	}
	lane := lanes[max(0, slices.IndexFunc(lanes, func(l timeline.Lane) bool { return l.Key == key }))]
	if q.order == nil || q.order.Lane != lane {
		order, err := timeline.NewOrder(job, q.set, lane, q.view.SpanOf(false))
		if err != nil {
			return nil, err
		}
		q.order = order
	}
	return q.order, nil
}
