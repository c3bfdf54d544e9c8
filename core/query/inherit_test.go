package query_test

import (
	"fmt"
	"io"
	"math/rand"
	"testing"

	"trueflame/core/query"
	. "trueflame/core/query/internal/querytest"
	"trueflame/core/query/trees"
	"trueflame/core/query/views"
	"trueflame/internal/platform"
)

func TestATreeMadeFromTheLastIsLikeAFreshOne(t *testing.T) {
	for seed := range int64(60) {
		r := rand.New(rand.NewSource(seed))
		sources := SourcesOf(RandomProfile(r, 400))
		granularity := []views.Granularity{views.ByFunction, views.ByLine, views.ByFile}[seed%3]
		layout := views.Layout{Inverted: seed%2 == 0}
		used := asker{sources: sources}
		var filters []views.Filter
		for step := range 8 {
			// A shallow graph leaves cursors waiting at closed nodes.
			rows := []int{2, 20}[r.Intn(2)]
			boxes := func(job *platform.Job, q *query.Query, out io.Writer) error {
				boxes, _, err := Must(q.Tree(job, layout)).Flame(job, trees.Window{To: 1, Rows: rows})
				for _, box := range boxes {
					fmt.Fprintln(out, q.Name(box.Frame), box.Depth, box.Self, box.Total, box.Inlined)
				}
				return err
			}
			view := views.View{Granularity: granularity, Filters: filters}
			fresh := asker{sources: sources}
			if Must(used.ask(Job, view, boxes)) != Must(fresh.ask(Job, view, boxes)) {
				t.Fatalf("seed %d, step %d: the graph of %+v depends on the views before", seed, step, view)
			}
			filters = withAnotherFilter(r, filters)
		}
	}
}

// withAnotherFilter mostly hides a function, which is only part of a frame by file. It may also take the first filter away.
func withAnotherFilter(r *rand.Rand, filters []views.Filter) []views.Filter {
	if len(filters) > 0 && r.Intn(4) == 0 {
		filters = filters[1:]
	}
	kind := []views.FilterKind{views.Hide, views.Hide, views.Hide, views.Focus, views.ShowFrom}[r.Intn(5)]
	f := r.Intn(6)
	return append(filters, views.Filter{Kind: kind, Pattern: fmt.Sprintf("p%d.f%d", f/2, f), By: views.ByFunction})
}
