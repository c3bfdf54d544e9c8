package query

import (
	"fmt"
	"strings"
	"testing"

	"trueflame/core/table"
)

func TestLayouts(t *testing.T) {
	q := ask(t, View{}, drawn("main a>x 1", "main b x 2", "main 4", "main b 3"))
	wantLines(t, picture(q, q.Tree(Layout{})), "all:10", "main:10", "b:5 a:1", "x:2 x:1")
	wantLines(t, picture(q, q.Tree(Layout{Alphabetical: true})), "all:10", "main:10", "a:1 b:5", "x:1 x:2")
	wantLines(t, picture(q, q.Tree(Layout{Inverted: true})), "all:10", "main:4 b:3 x:3", "main:3 b:2 a:1", "main:2 main:1")

	path := q.Tree(Layout{}).Path(Position{Depth: 9, At: 0.55})
	if last := path[len(path)-1]; len(path) != 4 || !last.Inlined || last.X != 0.5 || last.Width != 0.1 || path[1].Self.Value != 4 {
		t.Errorf("the path is %+v", path)
	}
	if hottest := q.Tree(Layout{}).Hottest(9); q.Name(hottest[len(hottest)-1].Frame) != "b" {
		t.Errorf("the hottest path is %+v, want it to end at b", hottest)
	}
}

func TestOnlyTheWindowIsLaidOut(t *testing.T) {
	q := ask(t, View{}, drawn("a deep deeper 90", "b x 4", "c x 3", "d x 3"))
	tree := q.Tree(Layout{})
	boxes, deeper := tree.Flame(Window{To: 1, MinWidth: 0.05, Rows: 2})
	if len(boxes) != 3 || boxes[2].Merged != 3 || boxes[2].Total.Value != 10 || !deeper {
		t.Errorf("got %+v, deeper %v", boxes, deeper)
	}
	if len(tree.ordered) != 5 {
		t.Errorf("%d nodes were placed, want the root's children and a's", len(tree.ordered))
	}
	boxes, deeper = tree.Flame(Window{From: 0.95, To: 0.96, MinWidth: 0.001})
	if len(boxes) != 3 || q.Name(boxes[1].Frame) != "c" || deeper {
		t.Errorf("got %+v, deeper %v", boxes, deeper)
	}
}

func TestVeryDeepStack(t *testing.T) {
	q := ask(t, View{}, drawn(strings.Repeat("r ", 100_000)+"1"))
	if boxes, _ := q.Tree(Layout{}).Flame(Window{To: 1}); len(boxes) != 100_001 {
		t.Errorf("got %d boxes", len(boxes))
	}
}

func TestGranularities(t *testing.T) {
	p := drawn("a/b.F@a/b/f.go:1 a/b.F@a/b/f.go:2 a/c.G@a/c/g.go:7 ? 1")
	p.Mappings, p.Locations.Mapping[0] = []table.Mapping{{Start: 0x800, Limit: 0x2000, Path: "/lib/libc.so.6"}}, 0
	for granularity, want := range map[Granularity]string{
		ByFunction: "a/b.F a/b.F a/c.G libc.so.6+0x800 1",
		ByLine:     "a/b.F f.go:1 a/b.F f.go:2 a/c.G g.go:7 libc.so.6+0x800 1",
		ByFile:     "a/b/f.go a/b/f.go a/c/g.go libc.so.6 1",
		ByPackage:  "a/b a/b a/c libc.so.6 1",
	} {
		wantLines(t, folded(ask(t, View{Granularity: granularity}, p)), want)
	}
}

func TestSearch(t *testing.T) {
	q := ask(t, View{}, drawn("m a (*W).Put (*W).Put 1", "m b (*W).Put 2", "m a (*W).Put x 4", "m 8"))
	found, err := q.Search("(*w", Text)
	if err != nil || found.Weight.Value != 7 {
		t.Fatalf("got %+v, %v", found, err)
	}
	var got []string
	for _, layout := range []Layout{{}, {Inverted: true}} {
		for _, n := range []int{0, 1, -1} {
			box, count := q.Tree(layout).Match(found, n)
			got = append(got, fmt.Sprintf("%d at depth %d of %d", box.Total.Value, box.Depth, count))
		}
	}
	wantLines(t, got, "5 at depth 3 of 2", "2 at depth 3 of 2", "2 at depth 3 of 2", "4 at depth 2 of 2", "3 at depth 1 of 2", "3 at depth 1 of 2")
}

func TestNeighbours(t *testing.T) {
	q := ask(t, View{}, drawn("m a>f x 1", "m b f f y 2", "m 4"))
	callers, callees := q.Neighbours("f")
	wantLines(t, picture(q, callers), "all:3", "f:3", "f:2 a:1", "b:2 m:1", "m:2")
	wantLines(t, picture(q, callees), "all:3", "f:3", "f:2 x:1", "y:2")
}

func TestGraph(t *testing.T) {
	q := ask(t, View{}, drawn("m a hot 5", "m b hot 4", "m r m r 3", "m tiny 1"))
	g := q.Graph(4, "tiny")
	var got []string
	for _, e := range g.Edges {
		got = append(got, fmt.Sprint(q.Name(g.Nodes[e.From].Frame), "→", q.Name(g.Nodes[e.To].Frame), " ", e.Weight.Value, e.Indirect))
	}
	wantLines(t, got, "m→a 5 false", "a→hot 5 false", "m→hot 4 true", "m→tiny 1 false")
	if g.Omitted != 2 {
		t.Errorf("%d omitted, want b and r", g.Omitted)
	}
}

func TestComparison(t *testing.T) {
	before, after := drawn("m steady 1000", "m old 200", "m slow 800"), drawn("m steady 1020", "m slow 2980")
	table := func(q *Query) (lines []string) {
		for _, r := range q.Top(BySelf) {
			lines = append(lines, fmt.Sprint(q.Name(r.Frame), " ", r.Self.Base, r.Self.Value, q.WithinNoise(r.Self)))
		}
		return lines
	}
	q := ask(t, View{Base: []int{0}}, before, after)
	wantLines(t, table(q), "slow 800 2980 false", "old 200 0 false", "steady 1000 1020 true", "m 0 0 false")
	wantLines(t, picture(q, q.Tree(Layout{})), "all:2000", "m:2000", "slow:2180 steady:20 old:-200")
	q = ask(t, View{Base: []int{0}, Normalize: true}, before, after)
	wantLines(t, table(q), "slow 1600 2980 false", "steady 2000 1020 false", "old 400 0 false", "m 0 0 false")

	before.SampleTypes[0].Type, after.SampleTypes[0].Type = "inuse_objects", "inuse_objects"
	if q = ask(t, View{Base: []int{0}}, before, after); q.KnowsNoise() {
		t.Error("a heap profile's counts were taken for numbers of samples")
	}
}

func TestHeat(t *testing.T) {
	p := drawn("f@f.go:3 g@g.go:9 1", "f@f.go:3 f@f.go:3 f@f.go:5 2", "f@f.go:4>g@g.go:9 4")
	q := ask(t, View{}, p)
	id, _ := q.Lookup("f")
	var got []string
	for _, l := range q.Lines(id) {
		got = append(got, fmt.Sprint(l.File, ":", l.Line, l.Self.Value, l.Total.Value))
	}
	wantLines(t, got, "f.go:4 0 4", "f.go:3 0 3", "f.go:5 2 2")
	last := p.Samples.Stack(2)
	if heat := q.LocationHeat([][]table.LocationID{nil, last}); heat[0] != (Heat{}) || heat[1].Self.Value != 4 {
		t.Errorf("got %+v", heat)
	}
}
