package query

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"trueflame/core/report"
	"trueflame/core/table"
)

func TestFilters(t *testing.T) {
	p := drawn("main a>b@lib/b.go c 1 t=x", "main B d 2 t=y n=5", "main r s r s c 4 n=50", "8")
	for name, c := range map[string]struct {
		filters []Filter
		want    []string
	}{
		"none":             {nil, []string{"main a b c 1", "main B d 2", "main r s r s c 4", "8"}},
		"focus on inlined": {[]Filter{{Kind: Focus, Pattern: "b"}}, []string{"main a b c 1"}},
		"two focuses":      {[]Filter{{Kind: Focus, Pattern: "c"}, {Kind: Focus, Pattern: "s"}}, []string{"main r s r s c 4"}},
		"text, any case":   {[]Filter{{Kind: Focus, Pattern: "b", Match: Text}}, []string{"main a b c 1", "main B d 2"}},
		"text, a capital":  {[]Filter{{Kind: Focus, Pattern: "B", Match: Text}}, []string{"main B d 2"}},
		"regexp on a file": {[]Filter{{Kind: Focus, Pattern: `^lib/`, Match: Regexp}}, []string{"main a b c 1"}},
		"by file":          {[]Filter{{Kind: Focus, Pattern: "lib/b.go", By: ByFile}}, []string{"main a b c 1"}},
		"ignore":           {[]Filter{{Kind: Ignore, Pattern: "c"}}, []string{"main B d 2", "8"}},
		"hide everything":  {[]Filter{{Kind: Hide, Pattern: ".", Match: Regexp}}, []string{"1", "2", "4", "8"}},
		"focus on hidden":  {[]Filter{{Kind: Hide, Pattern: "a"}, {Kind: Focus, Pattern: "a"}}, []string{"main b c 1"}},
		"show from":        {[]Filter{{Kind: ShowFrom, Pattern: "^[bs]$", Match: Regexp}}, []string{"b c 1", "s r s c 4"}},
		"collapse":         {[]Filter{{Kind: CollapseRecursion}}, []string{"main a b c 1", "main B d 2", "main r s c 4", "8"}},
		"label":            {[]Filter{{Kind: WithLabel, Key: "t", Pattern: "y"}}, []string{"main B d 2"}},
		"number":           {[]Filter{{Kind: WithLabel, Key: "n", Pattern: "5"}}, []string{"main B d 2"}},
		"without a range":  {[]Filter{{Kind: WithoutLabel, Key: "n", Range: &Range{5, 50}}}, []string{"main a b c 1", "8"}},
	} {
		t.Run(name, func(t *testing.T) {
			q := ask(t, View{Filters: c.filters}, p)
			wantLines(t, folded(q), c.want...)
			if q.Whole.Value != 15 {
				t.Errorf("the whole is %d, want 15", q.Whole.Value)
			}
		})
	}
}

func TestFaultyViews(t *testing.T) {
	heap := drawn("a 1")
	heap.SampleTypes = []table.ValueType{{Type: "inuse_space", Unit: "bytes"}}
	for want, view := range map[string]View{
		"profile 9, which is not open":       {Profiles: []int{9}},
		"p0 and p1 measure different things": {Base: []int{1}},
		"choose from samples (count)":        {SampleType: "cpu"},
		"unknown granularity":                {Granularity: "word"},
		"unknown kind of filter":             {Filters: []Filter{{Kind: "sieve"}}},
		"missing closing )":                  {Filters: []Filter{{Kind: Hide, Pattern: "(", Match: Regexp}}},
		"the limit is 60":                    {Filters: make([]Filter, 61)},
	} {
		if _, err := New(sourcesOf(drawn("a 1"), heap), view); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Links keep this text for ever.
func TestStoredViewStillReads(t *testing.T) {
	const stored = `{"profiles":[1,2],"base":[0],"normalize":true,"sampleType":"cpu","granularity":"line",` +
		`"filters":[{"kind":"show-from","pattern":"a","match":"regexp"},{"kind":"hide","pattern":"p","by":"package"},` +
		`{"kind":"label","key":"n","range":{"min":"1","max":"9223372036854775807"}}],"groupBy":"t","showAllocators":true,` +
		`"inverted":true,"alphabetical":true,"search":"s","searchRegexp":true,"selected":"f","box":{"depth":2,"at":0.5},` +
		`"zoom":{"from":0.25,"to":0.75,"depth":2},"tab":"graph","panel":"source","sort":"total","ascending":true}`
	var view View
	if err := json.Unmarshal([]byte(stored), &view); err != nil {
		t.Fatal(err)
	}
	if again, _ := json.Marshal(view); string(again) != stored {
		t.Errorf("got %s", again)
	}
	if zero, _ := json.Marshal(View{}); string(zero) != "{}" {
		t.Errorf("the zero view is %s", zero)
	}
}

func TestAllocatorsAreHiddenAtTheLeafOnly(t *testing.T) {
	p := drawn(
		"main.main reflect.Value.Call runtime.call32 main.f>runtime.newobject runtime.mallocgc 1",
		"main.main runtime.gopanic main.deferred runtime.growslice 2",
		"main allocate malloc 3",
		"main tc_parse tc_newarray tcmalloc::allocate_full 4",
		"main new 5",
		"runtime.mstart runtime.malg 6",
	)
	recorded := folded(ask(t, View{}, p))
	p.SampleTypes[0] = table.ValueType{Type: "alloc_space", Unit: "bytes"}
	wantLines(t, folded(ask(t, View{}, p)),
		"main.main reflect.Value.Call runtime.call32 main.f 1", "main.main runtime.gopanic main.deferred 2",
		"main allocate 3", "main tc_parse 4", "main new 5", "runtime.mstart runtime.malg 6")
	wantLines(t, folded(ask(t, View{ShowAllocators: true}, p)), recorded...)
}

func TestUnnamedLeavesAreAllocatorsOnlyInGoText(t *testing.T) {
	p := drawn("main.f ? 1")
	p.SampleTypes[0].Type = "inuse_objects"
	wantLines(t, folded(ask(t, View{}, p)), "main.f 0x1000 1")
	p.Producer.LogicalFrames = true
	wantLines(t, folded(ask(t, View{}, p)), "main.f 1")
}

func TestOnlyMyCode(t *testing.T) {
	p := drawn(
		"runtime.main main.main net/http.Serve shop/api.Get github.com/x/y.F@/go/pkg/mod/github.com/x/y/f.go 1",
		"_start __libc_start_main main std::sort app::less 2")
	wantLines(t, folded(ask(t, View{Filters: []Filter{{Kind: OnlyMyCode}}}, p)), "main.main shop/api.Get 1", "main app::less 2")
}

func TestFindingsMarkFramesAndRoots(t *testing.T) {
	sources := sourcesOf(drawn("main fill 6", "fill 3", "main fill 2"))
	sources[0].Findings = []report.Finding{
		{Kind: report.TruncatedStack, Functions: []string{"fill"}, Samples: []table.SampleID{1}},
		{Kind: report.ImpossibleCall, Suspects: []string{"fill"}, Samples: []table.SampleID{2}},
		{Kind: report.TruncatedStack, Profile: 1, Samples: []table.SampleID{0}},
	}
	q, _ := New(sources, View{})
	wantLines(t, picture(q, q.Tree(Layout{})), "all:11", "main:8 [truncated]:3", "fill:8 fill:3")
	var suspect []float32
	boxes, _ := q.Tree(Layout{}).Flame(Window{To: 1})
	for _, b := range boxes {
		suspect = append(suspect, b.Suspect)
	}
	if want := []float32{0, 0, 0, 0.25, 0}; !reflect.DeepEqual(suspect, want) {
		t.Errorf("suspect shares are %v, want %v", suspect, want)
	}
	if rows := q.Top(BySelf); len(rows) != 2 {
		t.Errorf("the table has %d rows, want 2 and no [truncated]", len(rows))
	}
	q, _ = New(sources, View{Filters: []Filter{{Kind: WithFinding, Pattern: FindingKey(&sources[0].Findings[0])}}})
	wantLines(t, folded(q), "[truncated] fill 3")
}

func TestLabels(t *testing.T) {
	p := drawn("a 1 t=x t=x", "a 2 t=y id=123456", "a 4 t=x", "a 8")
	var got []string
	for _, key := range ask(t, View{}, p).Labels(1) {
		got = append(got, fmt.Sprint(key.Key, " ", key.Values[0].Text, " ", key.Values[0].Weight.Value, " ", key.Omitted))
	}
	wantLines(t, got, "id 123456 2 0", "t x 5 1")
	wantLines(t, folded(ask(t, View{GroupBy: "id"}, p)), "no id a 1", "id=123456 a 2", "no id a 4", "no id a 8")
}

func TestEveryLabelValueFiltersToItsWeight(t *testing.T) {
	var lines []string
	for size := range 100 {
		lines = append(lines, fmt.Sprintf("a %d bytes=%d", size+1, size*8))
	}
	p := drawn(lines...)
	values := ask(t, View{}, p).Labels(100)[0].Values
	if len(values) != 9 || values[0].Text != "over 512 B, up to 1 KiB" {
		t.Errorf("got %d ranges, the first %q", len(values), values[0].Text)
	}
	for _, v := range values {
		if got := ask(t, View{Filters: []Filter{v.Filter}}, p).Total; got != v.Weight {
			t.Errorf("%s: the filter keeps %v, but the list says %v", v.Text, got, v.Weight)
		}
	}
}

func TestEngineReusesAQueryOnlyWhileItsFiguresHold(t *testing.T) {
	var engine Engine
	sources := sourcesOf(drawn("a b 1 t=x"))
	first, _ := engine.Query(sources, View{})
	if again, _ := engine.Query(sources, View{Inverted: true, Search: "a"}); again != first {
		t.Error("inverting made a new query")
	}
	grouped, _ := engine.Query(sources, View{GroupBy: "t"})
	wantLines(t, folded(grouped), "t=x a b 1")
	renamed, _ := engine.Query(sourcesOf(drawn("c d 1 t=x")), View{GroupBy: "t"})
	wantLines(t, folded(renamed), "t=x c d 1")
}
