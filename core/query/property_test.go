package query

import (
	"fmt"
	"maps"
	"math/rand"
	"slices"
	"strings"
	"testing"

	"trueflame/core/table"
)

func randomProfile(r *rand.Rand, samples int) *table.Profile {
	lines := make([]string, samples)
	frame := func() string { f := r.Intn(6); return fmt.Sprintf("p%d.f%d@f%d.go:%d", f/2, f, f/3, 1+r.Intn(2)) }
	for i := range lines {
		for range r.Intn(7) {
			lines[i] += []string{frame(), frame(), frame() + ">" + frame(), "?"}[r.Intn(4)] + " "
		}
		lines[i] += fmt.Sprintf("%d t=v%d", r.Intn(20)-3, r.Intn(3))
	}
	return drawn(lines...)
}

func randomView(r *rand.Rand) View {
	view := View{
		Granularity: []Granularity{ByFunction, ByLine, ByFile, ByPackage}[r.Intn(4)],
		GroupBy:     []string{"", "t"}[r.Intn(2)], Inverted: r.Intn(2) == 0, Alphabetical: r.Intn(2) == 0,
		Profiles: [][]int{{0}, {0, 1}}[r.Intn(2)], Base: [][]int{nil, {2}}[r.Intn(2)],
	}
	for range r.Intn(3) {
		kinds := []FilterKind{Focus, Ignore, Hide, ShowFrom, CollapseRecursion, OnlyMyCode}
		view.Filters = append(view.Filters, Filter{Kind: kinds[r.Intn(len(kinds))], Pattern: fmt.Sprint(".f", r.Intn(6)), Match: Text})
	}
	return view
}

func forRandomViews(t *testing.T, check func(t *testing.T, view View, profiles []*table.Profile)) {
	for seed := range int64(300) {
		r := rand.New(rand.NewSource(seed))
		profiles := []*table.Profile{randomProfile(r, r.Intn(60)), randomProfile(r, 20), randomProfile(r, 20)}
		if check(t, randomView(r), profiles); t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

func TestTotalsSurviveFilters(t *testing.T) {
	forRandomViews(t, func(t *testing.T, view View, profiles []*table.Profile) {
		with := func(f Filter) Weight {
			more := view
			more.Filters = append(slices.Clone(view.Filters), f)
			return ask(t, more, profiles...).Total
		}
		q := ask(t, view, profiles...)
		var whole int64
		for _, id := range view.Profiles {
			whole += sum(profiles[id].Samples.Values[0])
		}
		for name, pair := range map[string][2]Weight{
			"whole":              {{Value: q.Whole.Value}, {Value: whole}},
			"focus plus ignore":  {with(Filter{Kind: Focus, Pattern: "p1.f2"}).plus(with(Filter{Kind: Ignore, Pattern: "p1.f2"})), q.Total},
			"a label or without": {with(Filter{Kind: WithLabel, Key: "t", Pattern: "v1"}).plus(with(Filter{Kind: WithoutLabel, Key: "t", Pattern: "v1"})), q.Total},
			"hide":               {with(Filter{Kind: Hide, Pattern: "p1", By: ByPackage}), q.Total},
			"collapse":           {with(Filter{Kind: CollapseRecursion}), q.Total},
			"show from":          {with(Filter{Kind: ShowFrom, Pattern: "p0.f1"}), with(Filter{Kind: Focus, Pattern: "p0.f1"})},
		} {
			if pair[0] != pair[1] {
				t.Errorf("%s: got %v, want %v", name, pair[0], pair[1])
			}
		}
	})
}

// The tree is compared with the plainest way to build one: a map from every prefix of every stack.
func TestFlameHoldsExactlyTheStacks(t *testing.T) {
	forRandomViews(t, func(t *testing.T, view View, profiles []*table.Profile) {
		// The views before the last leave their trees to it.
		var engine Engine
		var q *Query
		for _, filters := range [][]Filter{nil, {{Kind: Ignore, Pattern: "p1.f3"}}, view.Filters} {
			view.Filters = filters
			q, _ = engine.Query(sourcesOf(profiles...), view)
			q.Tree(view.Layout()).Flame(Window{To: 1, MinWidth: 0.1})
		}
		want, got := map[string]Heat{}, map[string]Heat{}
		for s := range q.Stacks() {
			names := namesOf(q, s.Frames)
			if view.Inverted {
				slices.Reverse(names)
			}
			for depth := range len(names) + 1 {
				key := strings.Join(names[:depth], ";")
				heat := Heat{Self: want[key].Self, Total: want[key].Total.plus(s.Weight)}
				if depth == len(names) {
					heat.Self = heat.Self.plus(s.Weight)
				}
				want[key] = heat
			}
		}
		tree := q.Tree(view.Layout())
		boxes, _ := tree.Flame(Window{To: 1})
		for _, b := range boxes {
			var names []string
			for _, above := range tree.Path(Position{Depth: b.Depth, At: b.X + b.Width/2})[1:] {
				names = append(names, q.Name(above.Frame))
			}
			got[strings.Join(names, ";")] = Heat{b.Self, b.Total}
		}
		if len(boxes) != len(want) || !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestSearchAndTableAgreeWithTheStacks(t *testing.T) {
	forRandomViews(t, func(t *testing.T, view View, profiles []*table.Profile) {
		q := ask(t, view, profiles...)
		want := map[FrameID]Weight{}
		for s := range q.Stacks() {
			for _, id := range slices.Compact(slices.Sorted(slices.Values(s.Frames))) {
				want[id] = want[id].plus(s.Weight)
			}
		}
		for id := range FrameID(q.Frames()) {
			if q.Frame(id).Kind.Synthetic() {
				continue
			}
			if found, _ := q.Search(q.Name(id), Exact); found.Weight != want[id] || q.Row(id).Total != want[id] {
				t.Errorf("%s: search gives %v and the table %v, want %v", q.Name(id), found.Weight, q.Row(id).Total, want[id])
			}
		}
	})
}

func BenchmarkFlame(b *testing.B) {
	p := randomProfile(rand.New(rand.NewSource(1)), 200_000)
	for b.Loop() {
		ask(b, View{}, p).Tree(Layout{}).Flame(Window{To: 1, MinWidth: 1.0 / 1600})
	}
}
