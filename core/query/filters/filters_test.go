package filters_test

import (
	"reflect"
	"slices"
	"testing"

	"trueflame/core/query"
	"trueflame/core/query/filters"
	. "trueflame/core/query/internal/querytest"
	"trueflame/core/query/samples"
	"trueflame/core/query/trees"
	"trueflame/core/query/views"
	"trueflame/core/report"
	"trueflame/core/table"
)

func TestFilters(t *testing.T) {
	p := Drawn("main a>b@lib/b.go c 1 t=x", "main B d 2 t=y n=5", "main r s r s c 4 n=50", "8")
	for name, c := range map[string]struct {
		filters []views.Filter
		want    []string
	}{
		"none":             {nil, []string{"main a b c 1", "main B d 2", "main r s r s c 4", "8"}},
		"focus on inlined": {[]views.Filter{{Kind: views.Focus, Pattern: "b"}}, []string{"main a b c 1"}},
		"two focuses":      {[]views.Filter{{Kind: views.Focus, Pattern: "c"}, {Kind: views.Focus, Pattern: "s"}}, []string{"main r s r s c 4"}},
		"text, any case":   {[]views.Filter{{Kind: views.Focus, Pattern: "b", Match: views.Text}}, []string{"main a b c 1", "main B d 2"}},
		"text, a capital":  {[]views.Filter{{Kind: views.Focus, Pattern: "B", Match: views.Text}}, []string{"main B d 2"}},
		"regexp on a file": {[]views.Filter{{Kind: views.Focus, Pattern: `^lib/`, Match: views.Regexp}}, []string{"main a b c 1"}},
		"by file":          {[]views.Filter{{Kind: views.Focus, Pattern: "lib/b.go", By: views.ByFile}}, []string{"main a b c 1"}},
		"ignore":           {[]views.Filter{{Kind: views.Ignore, Pattern: "c"}}, []string{"main B d 2", "8"}},
		"hide everything":  {[]views.Filter{{Kind: views.Hide, Pattern: ".", Match: views.Regexp}}, []string{"1", "2", "4", "8"}},
		"focus on hidden":  {[]views.Filter{{Kind: views.Hide, Pattern: "a"}, {Kind: views.Focus, Pattern: "a"}}, []string{"main b c 1"}},
		"show from":        {[]views.Filter{{Kind: views.ShowFrom, Pattern: "^[bs]$", Match: views.Regexp}}, []string{"b c 1", "s r s c 4"}},
		"collapse":         {[]views.Filter{{Kind: views.CollapseRecursion}}, []string{"main a b c 1", "main B d 2", "main r s c 4", "8"}},
		"label":            {[]views.Filter{{Kind: views.WithLabel, Key: "t", Pattern: "y"}}, []string{"main B d 2"}},
		"number":           {[]views.Filter{{Kind: views.WithLabel, Key: "n", Pattern: "5"}}, []string{"main B d 2"}},
		"without a range":  {[]views.Filter{{Kind: views.WithoutLabel, Key: "n", Range: &views.Range{Min: 5, Max: 50}}}, []string{"main a b c 1", "8"}},
	} {
		t.Run(name, func(t *testing.T) {
			q := Ask(t, views.View{Filters: c.filters}, p)
			WantLines(t, Folded(q), c.want...)
			if q.Whole.Value != 15 {
				t.Errorf("the whole is %d, want 15", q.Whole.Value)
			}
		})
	}
}

func TestAllocatorsAreHiddenAtTheLeafOnly(t *testing.T) {
	p := Drawn(
		"main.main reflect.Value.Call runtime.call32 main.f>runtime.newobject runtime.mallocgc 1",
		"main.main runtime.gopanic main.deferred runtime.growslice 2",
		"main allocate malloc 3",
		"main tc_parse tc_newarray tcmalloc::allocate_full 4",
		"main new 5",
		"runtime.mstart runtime.malg 6",
	)
	recorded := Folded(Ask(t, views.View{}, p))
	p.SampleTypes[0] = table.ValueType{Type: "alloc_space", Unit: "bytes"}
	WantLines(t, Folded(Ask(t, views.View{}, p)),
		"main.main reflect.Value.Call runtime.call32 main.f 1", "main.main runtime.gopanic main.deferred 2",
		"main allocate 3", "main tc_parse 4", "main new 5", "runtime.mstart runtime.malg 6")
	WantLines(t, Folded(Ask(t, views.View{ShowAllocators: true}, p)), recorded...)
}

func TestUnnamedLeavesAreAllocatorsOnlyInGoText(t *testing.T) {
	p := Drawn("main.f ? 1")
	p.SampleTypes[0].Type = "inuse_objects"
	WantLines(t, Folded(Ask(t, views.View{}, p)), "main.f 0x1000 1")
	p.Producer.LogicalFrames = true
	WantLines(t, Folded(Ask(t, views.View{}, p)), "main.f 1")
}

func TestOnlyMyCode(t *testing.T) {
	p := Drawn(
		"runtime.main main.main net/http.Serve shop/api.Get github.com/x/y.F@/go/pkg/mod/github.com/x/y/f.go 1",
		"_start __libc_start_main main std::sort app::less 2")
	WantLines(t, Folded(Ask(t, views.View{Filters: []views.Filter{{Kind: views.OnlyMyCode}}}, p)), "main.main shop/api.Get 1", "main app::less 2")
}

func TestFindingsMarkFramesAndRoots(t *testing.T) {
	sources := SourcesOf(Drawn("main fill 6", "fill 3", "main fill 2"))
	sources[0].Findings = []report.Finding{
		{Kind: report.TruncatedStack, Functions: []string{"fill"}, Samples: []table.SampleID{1}},
		{Kind: report.ImpossibleCall, Suspects: []string{"fill"}, Samples: []table.SampleID{2}},
		{Kind: report.TruncatedStack, Profile: 1, Samples: []table.SampleID{0}},
	}
	q := Must(query.New(Job, sources, views.View{}))
	WantLines(t, Picture(q, Must(q.Tree(Job, views.Layout{}))), "all:11", "main:8 [truncated]:3", "fill:8 fill:3")
	var suspect []float32
	boxes, _, _ := Must(q.Tree(Job, views.Layout{})).Flame(Job, trees.Window{To: 1})
	for _, b := range boxes {
		suspect = append(suspect, b.Suspect)
	}
	if want := []float32{0, 0, 0, 0.25, 0}; !reflect.DeepEqual(suspect, want) {
		t.Errorf("suspect shares are %v, want %v", suspect, want)
	}
	if rows := Must(q.Top(Job, views.BySelf)); len(rows) != 2 {
		t.Errorf("the table has %d rows, want 2 and no [truncated]", len(rows))
	}
	q, _ = query.New(Job, sources, views.View{Filters: []views.Filter{{Kind: views.WithFinding, Pattern: filters.FindingKey(&sources[0].Findings[0])}}})
	WantLines(t, Folded(q), "[truncated] fill 3")
}

func TestTotalsSurviveFilters(t *testing.T) {
	ForRandomViews(t, func(t *testing.T, view views.View, profiles []*table.Profile) {
		with := func(f views.Filter) samples.Weight {
			more := view
			more.Filters = append(slices.Clone(view.Filters), f)
			return Ask(t, more, profiles...).Total
		}
		q := Ask(t, view, profiles...)
		var whole int64
		for _, id := range view.Profiles {
			for _, value := range profiles[id].Samples.Values[0] {
				whole += value
			}
		}
		for name, pair := range map[string][2]samples.Weight{
			"whole":              {{Value: q.Whole.Value}, {Value: whole}},
			"focus plus ignore":  {with(views.Filter{Kind: views.Focus, Pattern: "p1.f2"}).Plus(with(views.Filter{Kind: views.Ignore, Pattern: "p1.f2"})), q.Total},
			"a label or without": {with(views.Filter{Kind: views.WithLabel, Key: "t", Pattern: "v1"}).Plus(with(views.Filter{Kind: views.WithoutLabel, Key: "t", Pattern: "v1"})), q.Total},
			"hide":               {with(views.Filter{Kind: views.Hide, Pattern: "p1", By: views.ByPackage}), q.Total},
			"collapse":           {with(views.Filter{Kind: views.CollapseRecursion}), q.Total},
			"show from":          {with(views.Filter{Kind: views.ShowFrom, Pattern: "p0.f1"}), with(views.Filter{Kind: views.Focus, Pattern: "p0.f1"})},
		} {
			if pair[0] != pair[1] {
				t.Errorf("%s: got %v, want %v", name, pair[0], pair[1])
			}
		}
	})
}
