// Package query answers questions about named profiles: flame graphs, tables,
// searches and comparisons, all under the filters of one View.
//
// Stacks are read where they lie in the profile. Only those that a view
// rewrites, or that come from a second profile, are copied.
// Nothing here is safe for concurrent use.
package query

import (
	"errors"
	"iter"
	"reflect"
	"slices"

	"trueflame/core/report"
	"trueflame/core/table"
)

// ErrNoProfile is returned when there is nothing to show.
var ErrNoProfile = errors.New("no profile is open")

// Source is an open profile.
type Source struct {
	// ID is what View.Profiles and View.Base refer to.
	ID int
	// Name is used in messages.
	Name    string
	Profile *table.Profile
	// Findings may be those of a whole report: only the ones whose Profile is ID count.
	// Without them no frame is suspect and there is no [truncated] root.
	Findings []report.Finding
}

// Weight is an amount on both sides of a comparison. Base is 0 outside one,
// and already scaled in a normalized one.
type Weight struct {
	Value int64 `json:"value"`
	Base  int64 `json:"base"`
}

// Change returns how much the weight grew since the base.
func (w Weight) Change() int64 { return w.Value - w.Base }

// Query is the outcome of a View's filters.
type Query struct {
	// Type is the sample type in use, and Types are those that all sources share.
	Type  table.ValueType
	Types []table.ValueType
	// Total is the weight that passed the filters, and Whole is the weight before them.
	Total, Whole Weight
	// Comparing is set if the view has a base; Heap, if allocator frames can be hidden.
	Comparing, Heap bool

	view View
	// sources has the profiles shown, then those of the base.
	sources []Source
	shown   int
	// columns[i] is the index of Type in the sample types of sources[i].
	columns []int
	index   *index
	frames  *frames
	stacks  stacks
	compare comparison

	sums *tally
	top  []Row
	// tree is an earlier query's until this one has made its own.
	tree    *Tree
	around  neighbours
	matches matchCache
}

// Engine makes queries, and keeps what the next one can reuse. The zero value is ready.
type Engine struct {
	index *index
	last  *Query
}

// New makes a single query.
func New(open []Source, view View) (*Query, error) {
	return new(Engine).Query(open, view)
}

// Query applies a view to the open profiles. It returns the previous query if no figure can differ.
func (e *Engine) Query(open []Source, view View) (*Query, error) {
	if err := view.validate(); err != nil {
		return nil, err
	}
	q := &Query{view: view.figures()}
	if err := q.chooseSources(open); err != nil {
		return nil, err
	}
	if e.last != nil && reflect.DeepEqual(e.last.view, q.view) && SameSources(e.last.sources, q.sources) {
		return e.last, nil
	}
	if err := q.chooseType(); err != nil {
		return nil, err
	}
	if e.last != nil && e.index.covers(q.sources) {
		q.tree, e.last.tree = e.last.tree, nil
	}
	e.last = nil // so that its memory can serve the new one
	if e.index == nil || !e.index.covers(q.sources) {
		e.index = newIndex(q.sources)
	}
	q.index = e.index
	if err := q.narrow(); err != nil {
		return nil, err
	}
	e.last = q
	return q, nil
}

func (q *Query) chooseSources(open []Source) error {
	ids := make([]int, len(open))
	for i, s := range open {
		ids[i] = s.ID
	}
	shown, base, err := q.view.Sides(ids)
	if err != nil {
		return err
	}
	q.shown, q.Comparing = len(shown), len(base) > 0
	for _, id := range slices.Concat(shown, base) {
		source := open[slices.Index(ids, id)]
		source.Findings = source.doubts()
		q.sources = append(q.sources, source)
		q.Heap = q.Heap || isHeap(source.Profile)
	}
	return nil
}

// doubts returns the findings that concern the source's stacks.
func (s *Source) doubts() []report.Finding {
	return slices.DeleteFunc(slices.Clone(s.Findings), func(f report.Finding) bool { return f.Profile != s.ID || len(f.Samples) == 0 })
}

// SameSources tells whether two lists of sources give the same answer to every query.
func SameSources(a, b []Source) bool { return slices.EqualFunc(a, b, sameSource) }

func sameSource(a, b Source) bool {
	return a.ID == b.ID && a.Profile == b.Profile && slices.EqualFunc(a.doubts(), b.doubts(), func(f, g report.Finding) bool {
		return f.Kind == g.Kind && slices.Equal(f.Suspects, g.Suspects) && len(f.Samples) == len(g.Samples) &&
			(&f.Samples[0] == &g.Samples[0] || slices.Equal(f.Samples, g.Samples))
	})
}

// Sources returns the profiles shown and those of the base.
func (q *Query) Sources() (shown, base []Source) {
	return q.sources[:q.shown], q.sources[q.shown:]
}

// Stack is one sample as the view shows it.
type Stack struct {
	// Frames runs from the root to the leaf, and may be empty. It is reused by the next Stack.
	Frames []FrameID
	Weight Weight
	// Source is the ID of the profile that holds Sample.
	Source int
	Sample table.SampleID
}

// Stacks yields every sample that passed the filters and has a weight. Equal stacks are not merged.
func (q *Query) Stacks() iter.Seq[Stack] {
	return func(yield func(Stack) bool) {
		var path []FrameID
		for r, sites := range q.stacks.all() {
			path = path[:0]
			for _, s := range sites {
				path = append(path, q.frames.of[s.id()])
			}
			var sum Weight
			r.addTo(&sum)
			if !yield(Stack{Frames: path, Weight: q.compare.scaled(sum), Source: q.sources[r.source].ID, Sample: r.sample}) {
				return
			}
		}
	}
}

// Empty tells whether no sample with a weight passed the filters. Total can also be 0 because values cancel.
func (q *Query) Empty() bool { return len(q.stacks.rows) == 0 }
