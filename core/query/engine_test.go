package query_test

import (
	"strings"
	"testing"

	"trueflame/core/query"
	. "trueflame/core/query/internal/querytest"
	"trueflame/core/query/views"
	"trueflame/core/table"
)

func TestFaultyViews(t *testing.T) {
	heap := Drawn("a 1")
	heap.SampleTypes = []table.ValueType{{Type: "inuse_space", Unit: "bytes"}}
	for want, view := range map[string]views.View{
		"profile 9, which is not open":       {Profiles: []int{9}},
		"p0 and p1 measure different things": {Base: []int{1}},
		"choose from samples (count)":        {SampleType: "cpu"},
		"unknown granularity":                {Granularity: "word"},
		"unknown kind of filter":             {Filters: []views.Filter{{Kind: "sieve"}}},
		"missing closing )":                  {Filters: []views.Filter{{Kind: views.Hide, Pattern: "(", Match: views.Regexp}}},
		"the limit is 60":                    {Filters: make([]views.Filter, 61)},
	} {
		if _, err := query.New(Job, SourcesOf(Drawn("a 1"), heap), view); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEngineReusesAQueryOnlyWhileItsFiguresHold(t *testing.T) {
	var engine query.Engine
	sources := SourcesOf(Drawn("a b 1 t=x"))
	first, _ := engine.Query(Job, sources, views.View{})
	if again, _ := engine.Query(Job, sources, views.View{Inverted: true, Search: "a"}); again != first {
		t.Error("inverting made a new query")
	}
	grouped, _ := engine.Query(Job, sources, views.View{GroupBy: "t"})
	WantLines(t, Folded(grouped), "t=x a b 1")
	renamed, _ := engine.Query(Job, SourcesOf(Drawn("c d 1 t=x")), views.View{GroupBy: "t"})
	WantLines(t, Folded(renamed), "t=x c d 1")
}

func TestAQueryAsideSharesTheEnginesWorkAndLeavesItAlone(t *testing.T) {
	var engine query.Engine
	sources := SourcesOf(Drawn("a b 1 t=x"))
	kept := Must(engine.Query(Job, sources, views.View{}))
	tree := Must(kept.Tree(Job, views.Layout{}))
	if same := Must(engine.Aside(Job, sources, views.View{Search: "a"})); Must(same.Tree(Job, views.Layout{})) != tree {
		t.Error("the same figures got a tree of their own")
	}
	WantLines(t, Folded(Must(engine.Aside(Job, sources, views.View{GroupBy: "t"}))), "t=x a b 1")
	WantLines(t, Folded(Must(engine.Aside(Job, SourcesOf(Drawn("c 2")), views.View{}))), "c 2")
	if Must(engine.Query(Job, sources, views.View{})) != kept || Must(kept.Tree(Job, views.Layout{})) != tree {
		t.Error("the engine lost its query")
	}
}
