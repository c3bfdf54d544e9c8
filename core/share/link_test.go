package share_test

import (
	"slices"
	"testing"

	"trueflame/core/link"
	"trueflame/core/query"
	"trueflame/core/query/views"
	"trueflame/core/share"
	"trueflame/internal/platform"
)

func TestALinkTakesTheTableOfTheScreenOnlyIfThatIsItsOwn(t *testing.T) {
	// The second profile is not the link's second, and the third has times.
	ws := example(t, "logs/before.pprof", "logs/after.pprof", "stall/perf.data.gz", "stall/store.gz")
	if err := ws.Audit(job); err != nil {
		t.Fatal(err)
	}
	options := link.Options{MaxLength: 1100}
	hidden := []views.Filter{{Kind: views.Hide, Pattern: "runtime", Match: views.Text}}
	for _, c := range []struct {
		onScreen, shared views.View
		isTaken          bool
	}{
		{views.View{Profiles: []int{1}}, views.View{Profiles: []int{1}, Inverted: true}, true},
		{views.View{Profiles: []int{2}, GroupBy: "thread"}, views.View{Profiles: []int{2}, GroupBy: "thread"}, true},
		{views.View{Profiles: []int{0}}, views.View{Profiles: []int{1}}, false},
		{views.View{Filters: hidden}, views.View{}, false},
	} {
		var engine query.Engine
		must(must(engine.Query(job, sourcesOf(t, ws), c.onScreen))(t).Top(job, views.BySelf))(t)
		var stages []string
		watched := *job
		watched.OnProgress = func(p platform.Progress) { stages = append(stages, p.Stage) }
		got := must(share.LinkFromScreen(&watched, ws, c.shared, options, engine.Sums))(t)
		if want := must(share.Link(job, ws, c.shared, options))(t); got != want || !got.Loss.Folded {
			t.Errorf("%+v: got %+v, want it folded and as %+v", c, got, want)
		}
		if slices.Contains(stages, "Summing") == c.isTaken {
			t.Errorf("%+v went through %q", c, slices.Compact(stages))
		}
	}
}
