package link

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"trueflame/core/query"
	"trueflame/core/query/bounds"
	"trueflame/core/query/samples"
	"trueflame/core/query/trees"
	"trueflame/core/query/views"
	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

var seeds = flag.Int("seeds", 40, "how many profiles the property test generates")

// program returns a profile of few functions, so that recursion is common and patterns match often.
// Seeds take turns to give a CPU profile, a heap profile, and one with negative values.
func program(seed, run uint64) *table.Profile {
	random := rand.New(rand.NewPCG(seed, 1)) // both runs have the same code
	p := &table.Profile{Format: "pprof", SampleTypes: []table.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}}}
	if seed%3 == 1 {
		p.SampleTypes[1] = table.ValueType{Type: "inuse_space", Unit: "bytes"}
	}
	// In every other pair of runs, the second is of another build, in which all functions have moved.
	moved := int32(seed / 2 % 2 * (run - 1))
	p.Mappings = []table.Mapping{{Limit: 1 << 20, Path: "app", BuildID: fmt.Sprint("ab", 1+moved)}}
	packages := []string{"main", "shop", "store", "runtime", "strings"}
	const functions, locations = 25, 40
	var symbols table.SymbolsBuilder
	for l := range locations {
		var chain []table.Frame
		for range min(l%10, 1+random.IntN(2)) {
			n := random.IntN(functions)
			name := fmt.Sprintf("%s.f%d", packages[n%5], n)
			function := symbols.Intern(table.Function{Name: name, SystemName: name, File: fmt.Sprintf("/src/%d.go", n%7), StartLine: int64(1 + moved)})
			chain = append(chain, table.Frame{Function: function, Line: moved + int32(1+random.IntN(2))})
		}
		symbols.AddChain(chain...)
		p.Locations.Address, p.Locations.Mapping = append(p.Locations.Address, uint64(l)), append(p.Locations.Mapping, 0)
	}
	p.Symbols = symbols.Symbols
	random = rand.New(rand.NewPCG(seed, run))
	p.LabelSets.Add([]table.Label{{Key: "tenant", Text: "north"}})
	p.LabelSets.Add([]table.Label{{Key: "tenant", Text: "south"}})
	p.Samples.Values = make([][]int64, 2)
	for range 300 {
		depth := random.IntN(7)
		for d := range depth {
			p.Samples.Stacks = append(p.Samples.Stacks, table.LocationID(random.IntN(min(locations, 4<<(2*(depth-d-1))))))
		}
		p.Samples.StackEnd = append(p.Samples.StackEnd, uint32(len(p.Samples.Stacks)))
		p.Samples.Labels = append(p.Samples.Labels, table.LabelSetID(random.IntN(3)))
		value := random.Int64N(6) // some weigh nothing in this type alone
		if seed%3 == 2 && seed%2 == 0 {
			value -= 2
		}
		p.Samples.Values[0], p.Samples.Values[1] = append(p.Samples.Values[0], 1+random.Int64N(3)), append(p.Samples.Values[1], value)
	}
	return p
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomFilter(random *rand.Rand) views.Filter {
	kind := oneOf(random, views.Focus, views.Ignore, views.Hide, views.ShowFrom)
	return oneOf(random,
		views.Filter{Kind: kind, Pattern: oneOf(random, "shop", "store", "f1", "th", "north"), Match: views.Text},
		views.Filter{Kind: kind, Pattern: oneOf(random, `^(main|runtime)`, `f2`, `e`), Match: views.Regexp},
		views.Filter{Kind: kind, Pattern: oneOf(random, "main.f5", "shop.f11", "runtime.f3", "[truncated]")},
		views.Filter{Kind: kind, Pattern: oneOf(random, "main.f5 5.go:2", "shop.f11 4.go:2"), By: views.ByLine},
		views.Filter{Kind: kind, Pattern: "/src/3.go", By: views.ByFile},
		views.Filter{Kind: oneOf(random, views.CollapseRecursion, views.OnlyMyCode)},
		views.Filter{Kind: views.WithLabel, Key: "tenant", Pattern: "tenant=south", Match: views.Group},
		views.Filter{Kind: oneOf(random, views.WithLabel, views.WithoutLabel), Key: "tenant", Pattern: "north"},
	)
}

// changed returns a view that is some clicks away from another.
func changed(random *rand.Rand, view views.View, types []table.ValueType, clicks int) views.View {
	view.Filters = slices.Clone(view.Filters)
	for range clicks {
		switch random.IntN(10) {
		case 0:
			view.Inverted = !view.Inverted
		case 1:
			view.Granularity = oneOf(random, views.ByFunction, views.ByLine, views.ByFile, views.ByPackage)
		case 2:
			view.GroupBy = oneOf(random, "", "tenant")
		case 3:
			view.SampleType = oneOf(random, types...).Type
		case 4:
			view.ShowAllocators, view.Normalize = !view.ShowAllocators, !view.Normalize
		case 5:
			if len(view.Filters) > 0 {
				at := random.IntN(len(view.Filters))
				view.Filters = slices.Delete(view.Filters, at, at+1)
			}
		case 6: // the order stays, since a link's lines keep the numbers of the sender's first profile
			view.Profiles, view.Base = oneOf(random, []int{1}, []int{1, 0}, []int{0}), nil
		default:
			view.Filters = slices.Insert(view.Filters, random.IntN(len(view.Filters)+1), randomFilter(random))
		}
	}
	return view
}

// figures are all that a query shows, by kind and then by name. Nothing of [other], or beyond it, is among them.
type figures map[string]map[string]samples.Weight

func figuresOf(t *testing.T, q *query.Query) figures {
	t.Helper()
	job := platform.Background()
	all := figures{"total": {"": q.Total}, "table": {}, "top-down": {}, "inverted": {}, "calls": {}, "rest": {}}
	rows, err := q.Top(job, views.BySelf)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		if name := q.Name(row.Frame); name != table.GapName {
			all["table"][name+" self"], all["table"][name+" total"] = row.Self, row.Total
		}
	}
	keys, err := q.Labels(job, 100)
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range keys {
		for _, value := range key.Values {
			all["total"][key.Key+"="+value.Text] = value.Weight
		}
	}
	for _, text := range []string{"shop", "f2", "t"} {
		found, err := q.Search(job, text, views.Text)
		if err != nil {
			t.Fatal(err)
		}
		all["rest"]["search "+text] = found.Weight
	}
	for kind, inverted := range map[string]bool{"top-down": false, "inverted": true} {
		addBoxes(all[kind], "", q, flameIn(t, q, views.Layout{Inverted: inverted}, 0))
	}
	for _, centre := range []string{"main.f5", "shop.f11", "store.f2", "/src/3.go", "shop"} {
		callers, callees, err := q.Neighbours(job, centre)
		if err != nil {
			t.Fatal(err)
		}
		for side, tree := range map[string]*trees.Tree{"callers": callers, "callees": callees} {
			boxes, _, _ := tree.Flame(job, trees.Window{To: 1})
			addBoxes(all["calls"], side, q, boxes)
		}
	}
	return all
}

// holds tells whether a bound is true of one side of a figure. A scaled base may be rounded either way.
func holds(bound bounds.Bound, shown, truth, margin int64) bool {
	within := samples.Abs(shown-truth) <= margin+1
	return map[bounds.Bound]bool{
		bounds.Exact: shown == truth, bounds.AtLeast: shown <= truth && within, bounds.AtMost: shown >= truth && within, bounds.About: within,
	}[bound]
}

// checkClaims compares what a recipient is shown of a view with what the profiles' owner would be.
func checkClaims(t *testing.T, owned, received []query.Source, view views.View, tally map[string]int) {
	t.Helper()
	q := ask(t, received, view)
	loss, err := q.Loss(platform.Background())
	if err != nil {
		t.Fatal(err)
	}
	b := q.Bounds
	claims := map[string]bounds.Bound{"total": b.Total, "table": b.Table, "top-down": b.TopDown, "inverted": b.Inverted, "calls": b.Calls, "rest": b.Rest}
	truth := figuresOf(t, ask(t, owned, view))
	for kind, shown := range figuresOf(t, q) {
		bound := claims[kind]
		tally[kind+" "+string(bound)] += len(shown)
		for _, name := range slices.Sorted(maps.Keys(shown)) {
			got, want := shown[name], truth[kind][name]
			if !holds(bound, got.Value, want.Value, loss.Margin.Value) || !holds(bound, got.Base, want.Base, loss.Margin.Base) {
				t.Fatalf("%s %q is shown as %s%v ± %v, but is %v\nview   %+v\nshared %+v", kind, name, bound.Sign(), got, loss.Margin, want, view, received[0].Profile.Linked.Shortening)
			}
		}
	}
}

// owned returns two runs of one program, numbered as a link would number them.
func owned(seed uint64) ([]query.Source, *report.Report) {
	sources, r := described(program(seed, 1), program(seed, 2))
	numberedReport := reportFor(r, sources, true)
	return numbered([]*table.Profile{sources[0].Profile, sources[1].Profile}, &numberedReport), &numberedReport
}

// withBoth makes a view of one profile a comparison, since a link holds only the profiles in view.
func withBoth(view views.View) views.View {
	if len(view.Profiles) < 2 {
		view.Profiles, view.Base = []int{1}, []int{0}
	}
	return view
}

func TestExactFiguresAreTheSendersAndBoundsHold(t *testing.T) {
	tally := map[string]int{}
	for seed := range uint64(*seeds) {
		random := rand.New(rand.NewPCG(seed, 0))
		sources, r := owned(seed)
		types := sources[0].Profile.SampleTypes
		view := withBoth(changed(random, views.View{Inverted: seed%4 == 0, Granularity: oneOf(random, views.ByFunction, views.ByFunction, views.ByLine)}, types, random.IntN(6)))
		made := encode(t, sources, r, view, Options{Contents: everything, MaxLength: 2000 + random.IntN(2500)})
		received, again, _ := open(t, made.URL)
		if b := made.Bounds; b.Total != bounds.Exact || b.Table != bounds.Exact || b.Boxes(view.Inverted) != bounds.Exact {
			t.Fatalf("seed %d: the shared view %+v has the bounds %+v", seed, view, b)
		}
		for clicks := range 4 {
			checkClaims(t, sources, received, changed(random, view, types, min(clicks, 2)), tally)
		}
		// The recipient changes the view, and shares that.
		view = withBoth(changed(random, view, types, random.IntN(3)))
		before := ask(t, received, view)
		made = encode(t, received, again, view, Options{Contents: everything, MaxLength: oneOf(random, 0, 2800)})
		passedOn, _, _ := open(t, made.URL)
		if after := ask(t, passedOn, view); after.Total != before.Total || after.Bounds.Total != before.Bounds.Total {
			t.Fatalf("seed %d: passing on %+v changed %s%v to %s%v", seed, view, before.Bounds.Total, before.Total, after.Bounds.Total, after.Total)
		}
		for clicks := range 3 {
			checkClaims(t, sources, passedOn, changed(random, view, types, clicks), tally)
		}
	}
	for _, kind := range []string{"total", "top-down", "inverted"} {
		for _, bound := range []bounds.Bound{bounds.Exact, bounds.AtLeast, bounds.AtMost, bounds.About} {
			if tally[kind+" "+string(bound)] == 0 {
				t.Errorf("no %s figure was claimed to be %q, so that claim is untested", kind, bound)
			}
		}
	}
}

// Only the stacks of a link's first profile are read where they lie, and here that is all of them.
func TestBoundsHoldForOneProfile(t *testing.T) {
	for seed := range uint64(*seeds) {
		random := rand.New(rand.NewPCG(seed, 2))
		sources, r := owned(seed)
		another := func(view views.View, clicks int) views.View {
			view = changed(random, view, sources[0].Profile.SampleTypes, clicks)
			view.Profiles, view.Base = nil, nil
			return view
		}
		view := another(views.View{Inverted: seed%4 == 0}, random.IntN(7))
		made := encode(t, sources, r, view, Options{Contents: everything, MaxLength: 1700 + random.IntN(1500)})
		if b := made.Bounds; b.Total != bounds.Exact || b.Table != bounds.Exact || b.Boxes(view.Inverted) != bounds.Exact {
			t.Fatalf("seed %d: the shared view %+v has the bounds %+v", seed, view, b)
		}
		received, _, _ := open(t, made.URL)
		for clicks := range 3 {
			checkClaims(t, sources, received, another(view, clicks), map[string]int{})
		}
	}
}

func TestShortestLinksListTheSendersFirstRows(t *testing.T) {
	sources, r := described(generated(1, 3000))
	for _, view := range []views.View{{}, {Inverted: true}, {Sort: views.ByTotal}} {
		received, _, _ := open(t, encode(t, sources, r, view, Options{MaxLength: 2000}).URL)
		firstRows := func(sources []query.Source) (names []string) {
			q := ask(t, sources, view)
			rows, _ := q.Top(platform.Background(), view.Sort)
			for _, row := range rows {
				if name := q.Name(row.Frame); name != table.GapName {
					names = append(names, fmt.Sprint(name, row.Self, row.Total))
				}
			}
			return names[:8]
		}
		if got, want := firstRows(received), firstRows(sources); !slices.Equal(got, want) {
			t.Errorf("%+v:\ngot  %v\nwant %v", view, got, want)
		}
	}
}

func TestOmittedPartsAreNotTakenForAbsent(t *testing.T) {
	sources, r := owned(0)
	received, _, _ := open(t, encode(t, sources, r, views.View{}, Options{}).URL)
	for _, c := range []struct {
		view   views.View
		missed Contents
	}{
		{views.View{}, Contents{}},
		{views.View{Granularity: views.ByFile}, Contents{Paths: true}},
		{views.View{Granularity: views.ByLine}, Contents{Lines: true}},
		{views.View{GroupBy: "tenant"}, Contents{Labels: true}},
		{views.View{Filters: []views.Filter{{Kind: views.WithLabel, Key: "tenant", Pattern: "north"}}}, Contents{Labels: true}},
	} {
		if loss, _ := ask(t, received, c.view).Loss(platform.Background()); loss.Missed != c.missed || loss.Omitted != everything {
			t.Errorf("%+v: %+v", c.view, loss)
		}
		checkClaims(t, sources, received, c.view, map[string]int{})
	}
	byFile := figuresOf(t, ask(t, received, views.View{Granularity: views.ByFile}))["table"]
	if _, named := byFile["[file not in this link] self"]; !named || len(byFile) != 2 {
		t.Errorf("by file, the table is %v", byFile)
	}
}

// addBoxes names each box by the frames that lead to it. The boxes are in rows, from left to right.
func addBoxes(figures map[string]samples.Weight, root string, q *query.Query, boxes []trees.Box) {
	paths := slices.Repeat([]string{root}, len(boxes))
	parent := 0
	for i := 1; i < len(boxes); i++ {
		box := boxes[i]
		for boxes[parent].Depth < box.Depth-1 || boxes[parent].X+boxes[parent].Width < box.X+box.Width/2 {
			parent++
		}
		if paths[i] = paths[parent] + ";" + q.Name(box.Frame); !strings.Contains(paths[i], table.GapName) {
			figures[paths[i]+" self"], figures[paths[i]+" total"] = box.Self, box.Total
		}
	}
}

func TestLinesOfTwoBuildsStayPairedAsTheSenderSawThem(t *testing.T) {
	sources, r := owned(3)
	view := views.View{Profiles: []int{1}, Base: []int{0}, Granularity: views.ByLine}
	want := figuresOf(t, ask(t, sources, view))
	stored, err := os.ReadFile("testdata/v2/two-builds.link")
	if err != nil {
		t.Fatal(err)
	}
	for _, link := range []string{encode(t, sources, r, view, Options{}).URL, encode(t, sources, r, view, Options{MaxLength: 2500}).URL, string(stored)} {
		received, _, _ := open(t, link)
		if len(received[0].Profile.Linked.Renumbered) == 0 {
			t.Fatal("no line was renumbered")
		}
		got := figuresOf(t, ask(t, received, view))
		for _, kind := range []string{"table", "top-down"} {
			for name, weight := range got[kind] {
				if weight != want[kind][name] {
					t.Errorf("in %d characters, %s has %v, want %v", len(link), name, weight, want[kind][name])
				}
			}
		}
	}
}
