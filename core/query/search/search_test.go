package search_test

import (
	"fmt"
	"slices"
	"testing"

	"trueflame/core/query/frames"
	. "trueflame/core/query/internal/querytest"
	"trueflame/core/query/samples"
	"trueflame/core/query/views"
	"trueflame/core/table"
)

func TestSearch(t *testing.T) {
	q := Ask(t, views.View{}, Drawn("m a (*W).Put (*W).Put 1", "m b (*W).Put 2", "m a (*W).Put x 4", "m 8"))
	found, err := q.Search(Job, "(*w", views.Text)
	if err != nil || found.Weight.Value != 7 {
		t.Fatalf("got %+v, %v", found, err)
	}
	var got []string
	for _, layout := range []views.Layout{{}, {Inverted: true}} {
		for _, n := range []int{0, 1, -1} {
			box, count, err := found.Box(Job, Must(q.Tree(Job, layout)), n)
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, fmt.Sprintf("%d at depth %d of %d", box.Total.Value, box.Depth, count))
		}
	}
	WantLines(t, got, "5 at depth 3 of 2", "2 at depth 3 of 2", "2 at depth 3 of 2", "4 at depth 2 of 2", "3 at depth 1 of 2", "3 at depth 1 of 2")
}

func TestSearchAndTableAgreeWithTheStacks(t *testing.T) {
	ForRandomViews(t, func(t *testing.T, view views.View, profiles []*table.Profile) {
		q := Ask(t, view, profiles...)
		want := map[frames.ID]samples.Weight{}
		for _, s := range StacksOf(q) {
			for _, id := range slices.Compact(slices.Sorted(slices.Values(s.Frames))) {
				want[id] = want[id].Plus(s.Weight)
			}
		}
		for id := range frames.ID(q.Frames()) {
			if q.Frame(id).Kind.Synthetic() {
				continue
			}
			if found, _ := q.Search(Job, q.Name(id), views.Exact); found.Weight != want[id] || Must(q.Row(Job, id)).Total != want[id] {
				t.Errorf("%s: search gives %v and the table %v, want %v", q.Name(id), found.Weight, Must(q.Row(Job, id)).Total, want[id])
			}
		}
	})
}
