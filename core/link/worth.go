package link

import (
	"math"
	"slices"

	"trueflame/core/query"
	"trueflame/core/query/frames"
	"trueflame/core/query/samples"
	"trueflame/core/query/trees"
	"trueflame/core/query/views"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// backgroundWorth is what a whole sample type counts for beside the part of one
// that is on the screen. Room goes to what the sender was looking at.
const backgroundWorth = 0.1

// worthOf says, by profile and sample, how much would be lost by folding a stack.
func worthOf(job *platform.Job, profiles []*table.Profile, q *query.Query, view views.View) ([][]float64, error) {
	worth := make([][]float64, len(profiles))
	for i, p := range profiles {
		worth[i] = backgroundWorthOf(p, len(profiles))
	}
	interests, err := interestsOf(job, q, view)
	if err != nil {
		return nil, err
	}
	for _, rows := range append(interests, q.Rows()) {
		addShares(worth, q, rows)
	}
	return worth, nil
}

// interestsOf returns the samples that the sender is looking at: a list each for the view's
// zoom, its search and the frame whose callers or lines it shows.
func interestsOf(job *platform.Job, q *query.Query, view views.View) (interests [][]samples.Row, err error) {
	var sought [][]bool
	if matches := searched(job, q, view); matches != nil {
		sought = append(sought, matches)
	}
	if selected, found := q.Lookup(view.Selected); found && (view.Tab == views.NeighboursTab || view.Panel == views.SourcePanel) {
		marked := make([]bool, q.Frames())
		marked[selected] = true
		sought = append(sought, marked)
	}
	for _, marked := range sought {
		rows, err := q.RowsContaining(job, marked)
		if err != nil {
			return nil, err
		}
		interests = append(interests, rows)
	}
	if view.Zoom == nil {
		return interests, nil
	}
	path, err := pathTo(job, q, view, zoomPosition(view.Zoom))
	if err != nil {
		return nil, err
	}
	rows, err := q.RowsWhere(job, underPath(q, path, view.Inverted))
	return append(interests, rows), err
}

// searched marks the frames that the view's search matches. It returns nil if there is none, or its pattern is faulty.
func searched(job *platform.Job, q *query.Query, view views.View) []bool {
	if view.Search == "" {
		return nil
	}
	found, err := q.Search(job, view.Search, view.SearchMatch())
	if err != nil {
		return nil // after a cancellation, the next step fails too
	}
	return found.Frames
}

// underPath picks the stacks whose boxes lie under the last of a path.
func underPath(q *query.Query, path []trees.Box, inverted bool) func(stack []frames.ID) bool {
	var wanted []frames.ID
	for _, box := range path[min(1, len(path)):] { // the root is in no stack
		wanted = append(wanted, box.Frame)
	}
	groups := 0 // a group stays a root when the graph is inverted
	if len(wanted) > 0 && q.Frame(wanted[0]).Kind == frames.Group {
		groups = 1
	}
	return func(stack []frames.ID) bool {
		if inverted {
			slices.Reverse(stack[min(groups, len(stack)):])
		}
		return slices.Equal(stack[:min(len(wanted), len(stack))], wanted)
	}
}

// backgroundWorthOf splits backgroundWorth evenly among the link's profiles and their sample types, and then by weight.
func backgroundWorthOf(p *table.Profile, profiles int) []float64 {
	worth := make([]float64, p.Samples.Len())
	for _, values := range p.Samples.Values {
		var total float64
		for _, v := range values {
			total += magnitude(v)
		}
		perUnit := backgroundWorth / max(total, 1) / float64(profiles*len(p.SampleTypes))
		for s, v := range values {
			worth[s] += perUnit * magnitude(v)
		}
	}
	return worth
}

// addShares adds to each of some samples its share of the weight of them all.
func addShares(worth [][]float64, q *query.Query, rows []samples.Row) {
	inView, baseScale := slices.Concat(q.Sources()), math.Abs(q.Series().Scale)
	sizeOf := func(row *samples.Row) float64 {
		if row.Base {
			return baseScale * magnitude(row.Weight)
		}
		return magnitude(row.Weight)
	}
	var total float64
	for i := range rows {
		total += sizeOf(&rows[i])
	}
	total = max(total, 1)
	for i := range rows {
		row := &rows[i]
		worth[inView[row.Input].ID][row.Sample] += sizeOf(row) / total
	}
}

func magnitude(value int64) float64 { return math.Abs(float64(value)) }
