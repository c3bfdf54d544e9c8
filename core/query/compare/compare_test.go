package compare_test

import (
	"fmt"
	"testing"

	"trueflame/core/query"
	. "trueflame/core/query/internal/querytest"
	"trueflame/core/query/views"
)

func TestComparison(t *testing.T) {
	before, after := Drawn("m steady 1000", "m old 200", "m slow 800"), Drawn("m steady 1020", "m slow 2980")
	top := func(q *query.Query) (lines []string) {
		for _, r := range Must(q.Top(Job, views.BySelf)) {
			lines = append(lines, fmt.Sprint(q.Name(r.Frame), " ", r.Self.Base, r.Self.Value, q.WithinNoise(r.Self)))
		}
		return lines
	}
	q := Ask(t, views.View{Base: []int{0}}, before, after)
	WantLines(t, top(q), "slow 800 2980 false", "old 200 0 false", "steady 1000 1020 true", "m 0 0 false")
	WantLines(t, Picture(q, Must(q.Tree(Job, views.Layout{}))), "all:2000", "m:2000", "slow:2180 steady:20 old:-200")
	q = Ask(t, views.View{Base: []int{0}, Normalize: true}, before, after)
	WantLines(t, top(q), "slow 1600 2980 false", "steady 2000 1020 false", "old 400 0 false", "m 0 0 false")

	before.SampleTypes[0].Type, after.SampleTypes[0].Type = "inuse_objects", "inuse_objects"
	if q = Ask(t, views.View{Base: []int{0}}, before, after); q.KnowsNoise() {
		t.Error("a heap profile's counts were taken for numbers of samples")
	}
}
