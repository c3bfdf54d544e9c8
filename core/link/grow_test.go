package link

import (
	"maps"
	"slices"
	"testing"

	"trueflame/core/query"
	"trueflame/core/query/views"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// emptyTree returns a tree for a view of one profile.
func emptyTree(t *testing.T, p *table.Profile, view views.View, contents Contents) (tree, *query.Query) {
	t.Helper()
	sources := []query.Source{{Profile: p}}
	q := ask(t, sources, view)
	c, err := newCalls(platform.Background(), q, contents)
	if err != nil {
		t.Fatal(err)
	}
	return newTree(c, sources), q
}

func grown(t *testing.T, p *table.Profile, view views.View, boxes int) *folder {
	t.Helper()
	empty, q := emptyTree(t, p, view, Contents{})
	f, err := newFolder(platform.Background(), empty, q, view)
	if err == nil {
		err = f.grow(platform.Background(), boxes)
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestTreeGrowsOnlyAsFarAsItIsAsked(t *testing.T) {
	p, view := generated(1, 20_000), views.View{Inverted: true}
	few, all := grown(t, p, view, 10), grown(t, p, view, maxNodes)
	if len(few.boxes) != 10 || len(few.nodes) > len(all.nodes)/2 {
		t.Errorf("%d boxes have %d nodes, and all have %d", len(few.boxes), len(few.nodes), len(all.nodes))
	}
}

func TestBoxesComeInOrderOfWorthHoweverLateTheyWereOpened(t *testing.T) {
	f := grown(t, generated(2, 3000), views.View{}, maxNodes)
	// By now every walk is at the end of its stack.
	byRank := map[int32]int64{}
	for _, w := range f.all {
		for n := w.At; n != 0; n = f.nodes[n].parent {
			byRank[f.states[n].rank] += w.worth
		}
	}
	ranks := slices.Sorted(maps.Keys(byRank))
	if len(ranks) != len(f.boxes)-1 {
		t.Fatalf("%d of %d boxes have samples", len(ranks), len(f.boxes))
	}
	for i, rank := range ranks[1:] {
		if float64(byRank[rank]) > float64(byRank[ranks[i]]) {
			t.Fatalf("box %d is worth %d, and the one before it %d", rank, byRank[rank], byRank[ranks[i]])
		}
	}
}

func TestRunOfHiddenFramesIsOneNode(t *testing.T) {
	view := views.View{Filters: []views.Filter{{Kind: views.Hide, Pattern: ".", Match: views.Regexp}}}
	if f := grown(t, generated(3, 1000), view, maxNodes); len(f.nodes) != 2 {
		t.Errorf("the root and one gap take %d nodes", len(f.nodes))
	}
}

func TestEstimateOfNodesIsNeverTooHigh(t *testing.T) {
	job := platform.Background()
	for seed := range uint64(12) {
		p := generated(seed, 2000)
		if seed%2 == 1 { // many of its locations have the same calls
			p = program(seed, 1)
		}
		whole, _ := emptyTree(t, p, views.View{}, Contents{Lines: seed%4 < 2})
		if err := whole.addRecorded(job, 0); err != nil {
			t.Fatal(err)
		}
		nodes := len(whole.nodes) - 1
		atAll, _ := whole.hasMoreNodes(job, nodes)
		atAQuarter, _ := whole.hasMoreNodes(job, nodes/4)
		if atAll || !atAQuarter {
			t.Errorf("seed %d has %d nodes: more than those %t, more than a quarter %t", seed, nodes, atAll, atAQuarter)
		}
	}
}

// Each box of a long chain moves every walk. Reading the rest of their stacks each time would cost the square of the depth.
func TestFramesAheadAreReadOnlyOnceTheTreeHasGrown(t *testing.T) {
	p := generated(4, 0)
	p.Samples.Values = [][]int64{{1}, {1}, {1}}
	p.Samples.Stacks, p.Samples.StackEnd, p.Samples.Labels = slices.Repeat([]table.LocationID{1}, 1000), []uint32{1000}, nil
	view := views.View{Filters: []views.Filter{{Kind: views.Focus, Pattern: ".", Match: views.Regexp}}}
	// One reading is for the root alone, and one for the grown tree.
	if f := grown(t, p, view, 500); len(f.nodes)-len(f.ranked) > 8 {
		t.Errorf("%d boxes left %d nodes for what lies ahead", len(f.boxes), len(f.nodes)-len(f.ranked))
	}
}
