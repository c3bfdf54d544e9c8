package share_test

import (
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"trueflame/core"
	"trueflame/core/link"
	"trueflame/core/query"
	"trueflame/core/query/views"
	"trueflame/core/report"
	"trueflame/core/share"
	"trueflame/internal/fixture"
	"trueflame/internal/platform"
)

func openedFiles(t *testing.T, files ...platform.File) *core.Workspace {
	ws := &core.Workspace{}
	var inputs []core.Input
	for _, f := range files {
		inputs = append(inputs, core.Input{File: f})
	}
	must(ws.Add(job, inputs, nil))(t)
	must(0, ws.Audit(job))(t)
	return ws
}

func example(t *testing.T, paths ...string) *core.Workspace {
	var files []platform.File
	for _, path := range paths {
		files = append(files, platform.Bytes(path, must(os.ReadFile("../../static/examples/"+path))(t)))
	}
	return openedFiles(t, files...)
}

// live asks as the page does, of the whole profiles.
func live(t *testing.T, ws *core.Workspace, view views.View) *query.Query {
	return must(query.New(job, sourcesOf(t, ws), view))(t)
}

func sourcesOf(t *testing.T, ws *core.Workspace) (sources []query.Source) {
	r := must(ws.Report(job))(t)
	for i, p := range r.Profiles {
		sources = append(sources, query.SourceOf(must(ws.Named(job, core.ProfileID(p.ID)))(t), &r.Profiles[i], r))
	}
	return sources
}

func tableOf(t *testing.T, q *query.Query) string {
	text := fmt.Sprintln(q.Total, q.Whole, q.Comparing, q.KnowsNoise())
	for _, row := range must(q.Top(job, views.ByName))(t) {
		text += fmt.Sprintln(q.Name(row.Frame), row.Self, row.Total, q.WithinNoise(row.Total))
	}
	return text
}

func received(t *testing.T, made link.Link) (*core.Workspace, views.View, string) {
	fragment := must(url.ParseQuery(strings.TrimPrefix(made.URL, "#")))(t)
	var view views.View
	if fragment.Has("view") {
		must(0, json.Unmarshal([]byte(fragment.Get("view")), &view))(t)
	}
	ws := &core.Workspace{}
	must(ws.AddLink(job, core.Link{Version: fragment.Get("v"), Data: fragment.Get("data")}))(t)
	return ws, view, fragment.Get("v")
}

var stall, calm = &views.Span{From: 2.3e9, To: 2.7e9}, &views.Span{From: 1e9, To: 2.4e9}

func TestExportsAndLinksHaveTheFiguresOfTheSelection(t *testing.T) {
	ws := example(t, "stall/perf.data.gz", "stall/store.gz")
	workers := []views.Threads{{Pool: "worker"}}
	for _, selection := range []views.Selection{{}, {Time: stall}, {Threads: workers}, {Time: stall, BaseTime: calm}, {BaseTime: stall, Threads: workers}} {
		for _, view := range []views.View{{}, {SampleType: "off-cpu"}, {Normalize: true, Filters: []views.Filter{{Kind: views.Ignore, Pattern: "decode"}}}} {
			view.Selection = selection
			q := live(t, ws, view)
			want := tableOf(t, q)
			if q.Total.Value == 0 {
				t.Fatalf("%+v selects nothing", view)
			}

			theirs, theirView, version := received(t, must(share.Link(job, ws, view, link.Options{}))(t))
			again, againView, _ := received(t, must(share.Link(job, theirs, theirView, link.Options{}))(t))
			for _, got := range []*query.Query{live(t, theirs, theirView), live(t, again, againView)} {
				if table := tableOf(t, got); table != want || version != "2" || len(got.Outlines()) != 1 {
					t.Errorf("%+v: a link of version %s with %d outlines has\n%swant\n%s", view, version, len(got.Outlines()), table, want)
				}
			}

			if view.Normalize {
				continue
			}
			p := must(profile.ParseData(exported(t, ws, view, "pprof")))(t)
			if got := pprofTotal(p); got != q.Total.Change() {
				t.Errorf("%+v: pprof has %d, want %d", view, got, q.Total.Change())
			}
			if got := foldedTotal(t, exported(t, ws, view, "folded"), 0); got != q.Total.Value {
				t.Errorf("%+v: folded has %d, want %d", view, got, q.Total.Value)
			}
		}
	}
}

func TestALinkHoldsNothingFromOutsideItsRange(t *testing.T) {
	ws := example(t, "stall/perf.data.gz", "stall/store.gz")
	view := views.View{Tab: views.OrderTab, Selection: views.Selection{Time: &views.Span{To: 1e9}}}
	theirs, theirView, _ := received(t, must(share.Link(job, ws, view, link.Options{}))(t))
	if table := tableOf(t, live(t, theirs, views.View{})); strings.Contains(table, "sort_slots") || theirView.Tab != views.FlameTab {
		t.Errorf("on the tab %q it has\n%s", theirView.Tab, table)
	}
	_, _, err := share.Capture(job, theirs, view)
	if err == nil || !strings.Contains(err.Error(), "came in a link") {
		t.Errorf("selecting a range in the link gives %v", err)
	}
	if short := must(share.Link(job, ws, view, link.Options{MaxLength: 800}))(t); !short.LacksOutline || len(short.URL) > 800 {
		t.Errorf("a link of %d characters lacks its outline: %v", len(short.URL), short.LacksOutline)
	}
}

func TestALinksOutlineIsNotShownForAnotherProfile(t *testing.T) {
	theirs, _, _ := received(t, must(share.Link(job, example(t, "stall/perf.data.gz"), views.View{}, link.Options{}))(t))
	own := platform.Bytes("out", []byte("a 1 1.001000: 3 cpu-clock:\n\t3 first (app)\n\n"))
	must(theirs.Add(job, []core.Input{{File: own}}, nil))(t)
	alone, beside := live(t, theirs, views.View{}), live(t, theirs, views.View{Profiles: []int{1}, Base: []int{0}})
	if len(alone.Outlines()) != 1 || len(beside.Outlines()) != 0 {
		t.Errorf("%d outlines alone, and %d as a base", len(alone.Outlines()), len(beside.Outlines()))
	}
}

func TestTrustSharesAreThoseOfTheSelectedStacks(t *testing.T) {
	ws := openedFiles(t, fixture.File(t, "audit/gaps.data"), fixture.File(t, "audit/gaps"))
	extent := must(live(t, ws, views.View{}).Timeline())(t).Extent
	var shares []float64
	for _, span := range []views.Span{{From: 0, To: 1}, {From: 1, To: extent.To}} {
		view := views.View{Selection: views.Selection{Time: &span}}
		r := must(share.Assess(job, ws, view.Selection))(t).Report()
		view.Filters = []views.Filter{{Kind: views.WithHealth, Pattern: report.Whole.String()}}
		q, whole := live(t, ws, view), r.Profiles[0].Stacks.Whole
		if want := float64(q.Total.Value) / float64(q.Whole.Value); math.Abs(whole-want) > 1e-9 {
			t.Errorf("%v: %v of the stacks are said to be whole, and %v are", span, whole, want)
		}
		shares = append(shares, whole)
	}
	if shares[0] == shares[1] {
		t.Errorf("both ranges have %v whole, so this shows nothing", shares[0])
	}
}

func TestSpeedscopeExportHasEachThreadInOrderOfTime(t *testing.T) {
	const script = `b 2 1.004000: 1 cpu-clock:
	1 late (app)

a 1 1.002000: 2 cpu-clock:
	2 second (app)

a 1 1.001000: 3 cpu-clock:
	3 first (app)

a 1 1.003000: 4 cpu-clock:
	3 first (app)

`
	var file struct {
		Shared   struct{ Frames []struct{ Name string } }
		Profiles []struct {
			Name    string
			Samples [][]int
			Weights []int64
		}
	}
	ws := openedFiles(t, platform.Bytes("out", []byte(script)))
	must(0, json.Unmarshal(exported(t, ws, views.View{}, "speedscope"), &file))(t)
	var got []string
	for _, p := range file.Profiles {
		got = append(got, p.Name)
		for i, stack := range p.Samples {
			got = append(got, fmt.Sprint(file.Shared.Frames[stack[0]].Name, " ", p.Weights[i]))
		}
	}
	if want := []string{"a 1 in out (cpu-clock)", "first 3", "second 2", "first 4", "b 2 in out (cpu-clock)", "late 1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAPictureOfTheTimeOrderShowsItsThread(t *testing.T) {
	ws := example(t, "stall/perf.data.gz", "stall/store.gz")
	svg := string(exported(t, ws, views.View{Tab: views.OrderTab, Selection: views.Selection{Time: stall}}, "svg"))
	if !strings.Contains(svg, "The samples of compactor") || !strings.Contains(svg, "from 2.3 s to 2.7 s") || strings.Contains(svg, "decode") {
		t.Error(svg)
	}
}
