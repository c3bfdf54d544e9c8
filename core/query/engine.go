package query

import (
	"reflect"

	"trueflame/core/query/bounds"
	"trueflame/core/query/filters"
	"trueflame/core/query/frames"
	"trueflame/core/query/samples"
	"trueflame/core/query/tables"
	"trueflame/core/query/trees"
	"trueflame/core/query/views"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// Engine makes queries, and keeps what the next one can reuse. The zero value is ready.
type Engine struct {
	// index and trees serve all queries of the same profiles.
	index *frames.Index
	trees *trees.Cache
	// last has no selection, and selected is the last query that was made from it. Each is nil after a failure or a cancellation.
	last, selected *Query
}

// New makes a single query.
func New(job *platform.Job, open []Source, view views.View) (*Query, error) {
	return new(Engine).Query(job, open, view)
}

// Query applies a view to the open profiles. It returns the previous query if no figure can differ.
func (e *Engine) Query(job *platform.Job, open []Source, view views.View) (*Query, error) {
	if err := view.Validate(); err != nil {
		return nil, err
	}
	figures, unselected := view.Figures(), view.Figures()
	unselected.Selection = views.Selection{}
	whole, err := e.unselected(job, open, unselected)
	if err != nil || !view.Selects() {
		return whole, err
	}
	if e.selected == nil || !reflect.DeepEqual(e.selected.view, figures) {
		e.selected = nil
		selected, err := whole.selecting(job, figures)
		if err != nil {
			return nil, err
		}
		e.selected = selected
	}
	return e.selected, nil
}

// Aside makes a query that does not take the place of the engine's last. If no figure differs from that one's,
// it shares its work, and so its cache of trees. The engine may be nil.
func (e *Engine) Aside(job *platform.Job, open []Source, view views.View) (*Query, error) {
	if shared := e.sharing(open, view); shared != nil {
		return shared, nil
	}
	return New(job, open, view)
}

// Sums returns a copy of a view's function table if the engine has that, and otherwise nil.
func (e *Engine) Sums(open []Source, view views.View) *tables.Sums {
	if shared := e.sharing(open, view); shared != nil {
		return shared.Sums()
	}
	return nil
}

// sharing returns the last query for use with a view, or nil if a figure could differ.
func (e *Engine) sharing(open []Source, view views.View) *Query {
	q := &Query{view: view.Figures()}
	if e == nil || e.last == nil || view.Validate() != nil || q.chooseSources(open) != nil || !e.last.sameFigures(q) {
		return nil
	}
	shared := *e.last
	shared.sources = q.sources // which may have other names
	return &shared
}

func (e *Engine) unselected(job *platform.Job, open []Source, figures views.View) (*Query, error) {
	q := &Query{view: figures}
	if err := q.chooseSources(open); err != nil {
		return nil, err
	}
	if e.last != nil && e.last.sameFigures(q) {
		return e.last, nil
	}
	if err := q.chooseType(); err != nil {
		return nil, err
	}
	e.last, e.selected = nil, nil // so that their memory can serve the new one
	if err := e.indexSources(job, q.sources); err != nil {
		return nil, err
	}
	q.trees = e.trees
	if err := q.narrow(job, e.index); err != nil {
		return nil, err
	}
	e.last = q
	return q, nil
}

// indexSources starts afresh if the profiles are not those of the previous query.
func (e *Engine) indexSources(job *platform.Job, sources []Source) error {
	profiles := make([]*table.Profile, len(sources))
	for i, source := range sources {
		profiles[i] = source.Profile
	}
	if e.index != nil && e.index.Covers(profiles) {
		return nil
	}
	*e = Engine{trees: new(trees.Cache)}
	var err error
	e.index, err = frames.NewIndex(job, profiles)
	return err
}

func (q *Query) sameFigures(other *Query) bool {
	return reflect.DeepEqual(q.view, other.view) && SameSources(q.sources, other.sources)
}

// narrow applies the filters, and sets up all that depends on their outcome.
func (q *Query) narrow(job *platform.Job, index *frames.Index) error {
	inputs := q.Inputs()
	view := samples.InEffect(q.view, inputs)
	result, err := filters.Apply(job, index, inputs, &view)
	if err != nil {
		return err
	}
	for _, input := range inputs {
		q.Heap = q.Heap || input.ShowsHeap()
	}
	q.set = &result.Set
	if err := q.relate(inputs[:q.shown], inputs[q.shown:], result.Whole); err != nil {
		return err
	}
	q.Total = q.comparison.Scaled(result.Total)
	q.Whole = q.comparison.Scaled(result.Whole)
	q.Tables = tables.New(q.set, q.comparison)
	q.Bounds = bounds.Of(inputs, &view)
	if bounds.HasTable(inputs, &view) {
		q.UseSendersRows()
	}
	return nil
}
