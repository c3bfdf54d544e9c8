// Package query answers questions about named profiles: flame graphs, tables,
// searches and comparisons, all under the filters of one views.View.
//
// It is the entry point, and keeps what one answer leaves for the next. The
// work is done in the packages below it, each of which imports only later lines:
//
//	search, timeline        matching frames and their boxes; when and where samples were taken
//	changes, waits          where the differences of a comparison begin; samples by the user's frame and their reason
//	filters, trees, tables  choosing and rewriting stacks; flame graphs; sums by function, call, line and label
//	compare, bounds         scaling a base, and sampling noise; what a link leaves exact
//	samples                 the samples that passed the filters, and their weights
//	frames                  the numbers and names of frames
//	builds                  which lines of two builds are the same
//	gates                   taking samples down a tree that is built lazily
//	views, units, pace      the View; amounts as text; looking for a cancellation
//
// Whatever takes a job returns its context's error soon after a cancellation.
// The Engine and its queries stay usable, and trees and the function table
// keep the work that was done. Nothing here is safe for concurrent use.
package query

import (
	"trueflame/core/query/bounds"
	"trueflame/core/query/changes"
	"trueflame/core/query/compare"
	"trueflame/core/query/frames"
	"trueflame/core/query/pace"
	"trueflame/core/query/samples"
	"trueflame/core/query/search"
	"trueflame/core/query/tables"
	"trueflame/core/query/timeline"
	"trueflame/core/query/trees"
	"trueflame/core/query/views"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// Query is the outcome of a View's filters.
type Query struct {
	// Tables gives it the methods Top, Row, Groups, Graph, Labels, Lines and LocationHeat.
	*tables.Tables
	// Type is the sample type in use, and Types are those that all sources share.
	Type  table.ValueType
	Types []table.ValueType
	// Total is the weight that passed the filters, and Whole is the weight before them. Both are of the selection.
	Total, Whole samples.Weight
	// Comparing is set if the view has a base; Heap, if allocator frames can be hidden.
	Comparing, Heap bool
	// Bounds say which figures are not exact. Only a link can cause that.
	Bounds bounds.Bounds

	view views.View
	// sources[:shown] are the profiles shown, and the rest are the base.
	sources    []Source
	shown      int
	set        *samples.Set
	comparison compare.Comparison
	// runs is nil outside a comparison.
	runs []compare.Run

	// trees belongs to the Engine.
	trees *trees.Cache
	// neighbours and found are the last of their kind, or nil.
	neighbours *trees.Neighbours
	found      *search.Found

	// whole is nil unless the view has a selection. It is then the query without that, and origin has the index there of each row.
	whole  *Query
	origin []uint32
	// These are made when they are first asked for.
	changes  *changes.List
	timeline *timeline.Timeline
	marked   marking
	lanes    []timeline.Lane
	order    *timeline.Order
	extents  []views.Span // by input
}

// Sources returns the profiles shown and those of the base. A comparison of two ranges has none of the latter.
func (q *Query) Sources() (shown, base []Source) {
	return q.sources[:q.shown], q.sources[q.shown:]
}

// Empty tells whether no sample with a weight passed the filters. Total can also be 0 because values cancel.
func (q *Query) Empty() bool { return len(q.set.Rows) == 0 }

// Frames returns a number above every frames.ID.
func (q *Query) Frames() int { return q.set.Frames.Len() }

// Grouping says which frame each site of the profiles is. Their order in its index is that of Sources.
func (q *Query) Grouping() *frames.Grouping { return q.set.Frames }

// Name returns a frame's whole name. It is much cheaper than Frame.
func (q *Query) Name(id frames.ID) string { return q.set.Frames.Name(id) }

// Lookup finds a frame by its whole name.
func (q *Query) Lookup(name string) (frames.ID, bool) { return q.set.Frames.Lookup(name) }

// Frame describes a frame.
func (q *Query) Frame(id frames.ID) frames.Frame { return q.set.Frames.Describe(id) }

// DescribeTogether describes frames that are shown side by side, so that no two look the same.
func (q *Query) DescribeTogether(ids []frames.ID) []frames.Frame {
	return q.set.Frames.DescribeTogether(ids)
}

// LineCaveat warns of frames by line that may not be the same line in every profile, or is "".
func (q *Query) LineCaveat() string { return q.set.Frames.LineCaveat() }

// KnowsNoise tells whether both sides of a comparison say how many samples they took.
func (q *Query) KnowsNoise() bool { return q.comparison.KnowsNoise() }

// WithinNoise tells whether chance alone could explain the change in a weight.
func (q *Query) WithinNoise(w samples.Weight) bool { return q.comparison.WithinNoise(w) }

// Tree returns the call tree. It is valid until a query of the same Engine is asked for another.
func (q *Query) Tree(job *platform.Job, layout views.Layout) (*trees.Tree, error) {
	if q.whole != nil {
		whole := trees.Rows{Set: q.whole.set, Comparison: q.whole.comparison}
		return q.trees.Part(job, whole, trees.Rows{Set: q.set, Comparison: q.comparison}, q.origin, layout)
	}
	return q.trees.Tree(job, q.set, q.comparison, layout)
}

// Neighbours returns the callers of a frame, as an inverted tree, and its callees. See trees.Neighbours.
func (q *Query) Neighbours(job *platform.Job, name string) (callers, callees *trees.Tree, err error) {
	if q.neighbours == nil || q.neighbours.Name != name {
		neighbours, err := trees.Around(job, q.set, q.comparison, name)
		if err != nil {
			return nil, nil, err
		}
		q.neighbours = neighbours
	}
	return q.neighbours.Trees(job)
}

// Search finds the frames that a pattern matches. views.Exact compares with the query's own frames.
func (q *Query) Search(job *platform.Job, text string, match views.Match) (*search.Found, error) {
	if q.found != nil && q.found.Text == text && q.found.Match == match {
		return q.found, nil
	}
	found, err := search.Find(job, q.set, q.comparison, text, match)
	if err != nil {
		return nil, err
	}
	q.found = found
	return found, nil
}

// Stack is one sample as the view shows it.
type Stack struct {
	// Frames runs from the root to the leaf, and may be empty. The next Stack reuses its memory.
	Frames []frames.ID
	// Weight is scaled in a Series, so that the stacks add up to the query's Total. Recorded is not scaled.
	Weight, Recorded samples.Weight
	// Source is the profile that holds Sample.
	Source *Source
	Sample table.SampleID
}

// Series starts scaling a list of recorded weights as the view does.
func (q *Query) Series() compare.Series { return compare.Series{Scale: q.comparison.Scale} }

// EachStack visits every sample that passed the filters and has a weight. Equal stacks are not merged.
// Those of a profile that has times come in order of time.
func (q *Query) EachStack(job *platform.Job, visit func(Stack)) error {
	series := q.Series()
	return eachPath(job, timeline.InOrder(q.set), func(row *samples.Row, path []frames.ID) {
		var weight samples.Weight
		row.AddTo(&weight)
		visit(Stack{Frames: path, Weight: series.NextWeight(weight), Recorded: weight, Source: &q.sources[row.Input], Sample: row.Sample})
	})
}

// eachPath visits a set's rows, each with its frames from the root. The next visit reuses their memory.
func eachPath(job *platform.Job, set *samples.Set, visit func(*samples.Row, []frames.ID)) error {
	var buffer []frames.Site
	var path []frames.ID
	return pace.Batches(job, "Reading stacks", len(set.Rows), func(from, to int) {
		for row, sites := range set.Between(from, to, &buffer) {
			path = set.Frames.AppendFrames(path[:0], sites)
			visit(row, path)
		}
	})
}

// Rows returns the samples that passed the filters and have a weight, which is not scaled. Their Input is a place among the Sources.
func (q *Query) Rows() []samples.Row { return q.set.Rows }

// RowsWhere returns those of the Rows whose frames pass a test. They run from the root, and the test may change them.
func (q *Query) RowsWhere(job *platform.Job, test func([]frames.ID) bool) (rows []samples.Row, err error) {
	err = eachPath(job, q.set, func(row *samples.Row, path []frames.ID) {
		if test(path) {
			rows = append(rows, *row)
		}
	})
	return rows, err
}

// RowsContaining returns those of the Rows that have a frame which is marked, by its ID. It is much faster than RowsWhere.
func (q *Query) RowsContaining(job *platform.Job, marked []bool) (rows []samples.Row, err error) {
	sites := make([]bool, len(q.set.Frames.Of))
	for site, frame := range q.set.Frames.Of {
		sites[site] = marked[frame]
	}
	err = q.set.EachContaining(job, "Reading stacks", sites, func(row *samples.Row) { rows = append(rows, *row) })
	return rows, err
}
