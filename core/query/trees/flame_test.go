package trees_test

import (
	"maps"
	"math/rand"
	"slices"
	"strings"
	"testing"

	"trueflame/core/query"
	. "trueflame/core/query/internal/querytest"
	"trueflame/core/query/tables"
	"trueflame/core/query/trees"
	"trueflame/core/query/views"
	"trueflame/core/table"
)

func TestLayouts(t *testing.T) {
	q := Ask(t, views.View{}, Drawn("main a>x 1", "main b x 2", "main 4", "main b 3"))
	WantLines(t, Picture(q, Must(q.Tree(Job, views.Layout{}))), "all:10", "main:10", "b:5 a:1", "x:2 x:1")
	WantLines(t, Picture(q, Must(q.Tree(Job, views.Layout{Alphabetical: true}))), "all:10", "main:10", "a:1 b:5", "x:1 x:2")
	WantLines(t, Picture(q, Must(q.Tree(Job, views.Layout{Inverted: true}))), "all:10", "main:4 b:3 x:3", "main:3 b:2 a:1", "main:2 main:1")

	tree := Must(q.Tree(Job, views.Layout{}))
	path := Must(tree.Path(Job, views.Position{Depth: 9, At: 0.55}))
	if last := path[len(path)-1]; len(path) != 4 || !last.Inlined || last.X != 0.5 || last.Width != 0.1 || path[1].Self.Value != 4 {
		t.Errorf("the path is %+v", path)
	}
	if hottest := Must(tree.Hottest(Job, 9)); q.Name(hottest[len(hottest)-1].Frame) != "b" {
		t.Errorf("the hottest path is %+v, want it to end at b", hottest)
	}
}

func TestOnlyTheWindowIsLaidOut(t *testing.T) {
	q := Ask(t, views.View{}, Drawn("a deep deeper 90", "b x 4", "c x 3", "d x 3"))
	tree := Must(q.Tree(Job, views.Layout{}))
	boxes, deeper, _ := tree.Flame(Job, trees.Window{To: 1, MinWidth: 0.05, Rows: 2})
	if len(boxes) != 3 || boxes[2].Merged != 3 || boxes[2].Total.Value != 10 || !deeper {
		t.Errorf("got %+v, deeper %v", boxes, deeper)
	}
	if tree.Placed() != 5 {
		t.Errorf("%d nodes were placed, want the root's children and a's", tree.Placed())
	}
	boxes, deeper, _ = tree.Flame(Job, trees.Window{From: 0.95, To: 0.96, MinWidth: 0.001})
	if len(boxes) != 3 || q.Name(boxes[1].Frame) != "c" || deeper {
		t.Errorf("got %+v, deeper %v", boxes, deeper)
	}
}

func TestVeryDeepStack(t *testing.T) {
	q := Ask(t, views.View{}, Drawn(strings.Repeat("r ", 100_000)+"1"))
	if boxes, _, _ := Must(q.Tree(Job, views.Layout{})).Flame(Job, trees.Window{To: 1}); len(boxes) != 100_001 {
		t.Errorf("got %d boxes", len(boxes))
	}
}

func TestNeighbours(t *testing.T) {
	q := Ask(t, views.View{}, Drawn("m a>f x 1", "m b f f y 2", "m 4"))
	callers, callees, err := q.Neighbours(Job, "f")
	if err != nil {
		t.Fatal(err)
	}
	WantLines(t, Picture(q, callers), "all:3", "f:3", "f:2 a:1", "b:2 m:1", "m:2")
	WantLines(t, Picture(q, callees), "all:3", "f:3", "f:2 x:1", "y:2")
}

// The tree is compared with the plainest way to build one: a map from every prefix of every stack.
func TestFlameHoldsExactlyTheStacks(t *testing.T) {
	ForRandomViews(t, func(t *testing.T, view views.View, profiles []*table.Profile) {
		// The views before the last leave their trees to it.
		var engine query.Engine
		var q *query.Query
		for _, filters := range [][]views.Filter{nil, {{Kind: views.Ignore, Pattern: "p1.f3"}}, view.Filters} {
			view.Filters = filters
			q = Must(engine.Query(Job, SourcesOf(profiles...), view))
			Boxes(Must(q.Tree(Job, view.Layout())), trees.Window{To: 1, MinWidth: 0.1})
		}
		want, got := map[string]tables.Heat{}, map[string]tables.Heat{}
		for _, s := range StacksOf(q) {
			names := NamesOf(q, s.Frames)
			if view.Inverted {
				slices.Reverse(names)
			}
			for depth := range len(names) + 1 {
				key := strings.Join(names[:depth], ";")
				heat := tables.Heat{Self: want[key].Self, Total: want[key].Total.Plus(s.Weight)}
				if depth == len(names) {
					heat.Self = heat.Self.Plus(s.Weight)
				}
				want[key] = heat
			}
		}
		tree := Must(q.Tree(Job, view.Layout()))
		boxes, _, _ := tree.Flame(Job, trees.Window{To: 1})
		for _, b := range boxes {
			var names []string
			for _, above := range Must(tree.Path(Job, views.Position{Depth: b.Depth, At: b.X + b.Width/2}))[1:] {
				names = append(names, q.Name(above.Frame))
			}
			got[strings.Join(names, ";")] = tables.Heat{Self: b.Self, Total: b.Total}
		}
		if len(boxes) != len(want) || !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func BenchmarkFlame(b *testing.B) {
	p := RandomProfile(rand.New(rand.NewSource(1)), 200_000)
	for b.Loop() {
		q := Ask(b, views.View{}, p)
		Boxes(Must(q.Tree(Job, views.Layout{})), trees.Window{To: 1, MinWidth: 1.0 / 1600})
	}
}
