package link

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"

	"trueflame/core/query"
	"trueflame/core/query/filters"
	"trueflame/core/query/samples"
	"trueflame/core/query/trees"
	"trueflame/core/query/views"
	"trueflame/core/report"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

const site = "https://example.test/trueflame/"

var everything = Contents{Lines: true, Paths: true, Labels: true}

// generated returns a profile with inlining, unnamed frames, labels, negative values and awkward names.
func generated(seed uint64, samples int) *table.Profile {
	random := rand.New(rand.NewPCG(seed, 1))
	p := &table.Profile{
		Format:      "pprof",
		SampleTypes: []table.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}, {Type: "change", Unit: "bytes"}},
		DefaultType: 1, Period: 1000, TimeNanos: 1<<60 + 1, Comments: []string{"recorded by secret-user"},
		Mappings: []table.Mapping{{Start: 0x7f0000001000, Limit: 0x7f0000100000, Offset: 0x1000, Path: "/secret/bin/app"}},
	}
	awkward := []string{"</script>", "a;b", "line\nbreak", "\x00\x01\x02", "é世", "[other]"}
	var symbols table.SymbolsBuilder
	locations := 20 + samples/4
	for l := range locations {
		var chain []table.Frame
		for range random.IntN(4) {
			n := random.IntN(locations)
			name := fmt.Sprintf("pkg%d.function%x", n%7, n*2654435761%1000003)
			if n < len(awkward) {
				name = awkward[n]
			}
			function := symbols.Intern(table.Function{Name: name, SystemName: name, File: fmt.Sprintf("/secret/src/f%d.go", n%11)})
			chain = append(chain, table.Frame{Function: function, Line: int32(1 + random.IntN(50))})
		}
		symbols.AddChain(chain...)
		p.Locations.Address = append(p.Locations.Address, 0x7f0000001000+uint64(l)*8)
		p.Locations.Mapping = append(p.Locations.Mapping, table.MappingID(l%5/4*-1))
	}
	p.Symbols = symbols.Symbols
	p.LabelSets.Add([]table.Label{{Key: "tenant", Text: "secret-north"}})
	p.LabelSets.Add([]table.Label{{Key: "tenant", Text: "south"}, {Key: "size", Numeric: true, Number: -1 << 62, Unit: "bytes"}})
	p.Samples.Values = make([][]int64, 3)
	for range samples {
		depth := random.IntN(8)
		for d := range depth { // few choices near the root, many near the leaf
			p.Samples.Stacks = append(p.Samples.Stacks, table.LocationID(random.IntN(min(locations, 3<<(2*(depth-d-1))))))
		}
		p.Samples.StackEnd = append(p.Samples.StackEnd, uint32(len(p.Samples.Stacks)))
		p.Samples.Labels = append(p.Samples.Labels, table.LabelSetID(random.IntN(3)))
		count := 1 + random.Int64N(9)
		for c, value := range []int64{count, count * 1000, random.Int64N(2000) - 1000} {
			p.Samples.Values[c] = append(p.Samples.Values[c], value)
		}
	}
	return p
}

// described numbers profiles from 3, as a workspace might, and gives each a verdict and findings.
func described(profiles ...*table.Profile) ([]query.Source, *report.Report) {
	evidence := []report.Evidence{{Check: "layout", Outcome: report.Fails, Detail: "/secret/bin/app had mapped 0x529000 bytes (see /secret/src/f1.go)"}}
	r := &report.Report{Version: 1, Audited: true, Files: []report.File{
		{Name: "/secret/src/f1.go", Kind: report.KindSource},
		{Name: "/secret/app", Kind: report.KindBinary, Verdict: report.Mismatch, Overridden: true, Evidence: evidence},
	}}
	var sources []query.Source
	for i, p := range profiles {
		id := 3 + i
		r.Profiles = append(r.Profiles, report.Profile{ID: id, File: len(r.Files), Name: fmt.Sprintf("/secret/%d.pprof", i), Format: p.Format})
		r.Files = append(r.Files, report.File{Name: r.Profiles[i].Name, Kind: report.KindProfile})
		r.Mappings = append(r.Mappings, report.Mapping{Profile: id, Path: "/secret/bin/app", File: new(1), Verdict: report.Mismatch, Share: 1})
		for every := 2; every <= 3; every++ {
			f := report.Finding{Kind: report.TruncatedStack, Severity: report.Warning, Profile: id, Functions: []string{fmt.Sprint("f", every)}, Suspects: []string{"a;b"}}
			for s := 0; s < p.Samples.Len(); s += every * 3 {
				f.Samples = append(f.Samples, table.SampleID(s))
			}
			r.Findings = append(r.Findings, f)
		}
		sources = append(sources, query.Source{ID: id, Profile: p})
	}
	for i := range sources {
		sources[i].Findings = r.Findings
	}
	return sources, r
}

func encode(t testing.TB, sources []query.Source, r *report.Report, view views.View, options Options) Link {
	t.Helper()
	options.Site = site
	made, err := Encode(platform.Background(), sources, r, view, nil, options)
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func parameters(t testing.TB, link string) url.Values {
	t.Helper()
	_, fragment, _ := strings.Cut(strings.TrimSpace(link), "#")
	values, err := url.ParseQuery(fragment)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func open(t testing.TB, link string) ([]query.Source, *report.Report, views.View) {
	t.Helper()
	values := parameters(t, link)
	r, profiles, err := Decode(platform.Background(), values.Get("v"), values.Get("data"))
	if err != nil {
		t.Fatal(err)
	}
	var view views.View
	if values.Has("view") {
		if err := json.Unmarshal([]byte(values.Get("view")), &view); err != nil {
			t.Fatal(err)
		}
	}
	return numbered(profiles, r), r, view
}

// stacksOf spells out everything that a link with all contents must keep of each stack.
func stacksOf(source query.Source) map[string][]int64 {
	p, sums := source.Profile, map[string][]int64{}
	for s := range table.SampleID(p.Samples.Len()) {
		var words []string
		for _, l := range slices.Backward(p.Samples.Stack(s)) {
			var frames []string
			for _, frame := range slices.Backward(p.Symbols.Chain(l)) {
				f := p.Symbols.Functions[frame.Function]
				frames = append(frames, fmt.Sprintf("%q %s:%d", f.Name, f.File, frame.Line))
			}
			if frames == nil {
				frames = []string{p.Placeholder(l)}
			}
			words = append(words, strings.Join(frames, " inlines "))
		}
		words = append(words, fmt.Sprint(p.LabelsOf(s)))
		for _, f := range source.Findings {
			if _, found := slices.BinarySearch(f.Samples, s); found && f.Profile == source.ID {
				words = append(words, filters.FindingKey(&f))
			}
		}
		key := strings.Join(words, "; ")
		if sums[key] == nil {
			sums[key] = make([]int64, len(p.SampleTypes))
		}
		for c, values := range p.Samples.Values {
			sums[key][c] += values[s]
		}
	}
	return sums
}

func ask(t testing.TB, sources []query.Source, view views.View) *query.Query {
	t.Helper()
	q, err := query.New(platform.Background(), sources, view)
	if err != nil {
		t.Fatal(err)
	}
	return q
}

// boxesOf returns the self and total weight of every box, by its path.
func boxesOf(t testing.TB, q *query.Query) map[string][2]samples.Weight {
	boxes := map[string][2]samples.Weight{}
	err := q.EachStack(platform.Background(), func(stack query.Stack) {
		path := ""
		for i, id := range stack.Frames {
			path += "\x1f" + q.Name(id)
			box := boxes[path]
			if box[1].Value += stack.Weight.Value; i == len(stack.Frames)-1 {
				box[0].Value += stack.Weight.Value
			}
			boxes[path] = box
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return boxes
}

// flameIn lays out a query's flame graph, down to some depth or, with 0 rows, all of it.
func flameIn(t testing.TB, q *query.Query, layout views.Layout, rows int) []trees.Box {
	t.Helper()
	job := platform.Background()
	tree, err := q.Tree(job, layout)
	if err != nil {
		t.Fatal(err)
	}
	boxes, _, err := tree.Flame(job, trees.Window{To: 1, Rows: rows})
	if err != nil {
		t.Fatal(err)
	}
	return boxes
}

func TestEveryStackSurvives(t *testing.T) {
	for seed := range uint64(40) {
		sources, r := described(generated(seed, int(seed*seed)/4), generated(seed+100, 30))
		view := views.View{Profiles: []int{4}, Base: []int{3}, Normalize: true, Search: "a;b & c"}
		made := encode(t, sources, r, view, Options{Contents: everything})
		opened, again, openedView := open(t, made.URL)
		for i := range sources {
			if got, want := stacksOf(opened[i]), stacksOf(sources[i]); !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d, profile %d:\ngot  %v\nwant %v", seed, i, got, want)
			}
		}
		if view.Profiles, view.Base = []int{1}, []int{0}; !reflect.DeepEqual(openedView, view) || made.Loss.Folded {
			t.Fatalf("seed %d: view %+v, folded %v", seed, openedView, made.Loss.Folded)
		}
		if p := opened[0].Profile; p.TimeNanos != 1<<60+1 || p.DefaultType != 1 || len(p.Comments) != 1 {
			t.Fatalf("seed %d: facts were lost: %+v", seed, p)
		}
		if m := again.Mappings[1]; again.Files[*m.File].Name != "/secret/app" || m.Profile != 1 || len(again.Overridden()) != 1 {
			t.Fatalf("seed %d: report %+v", seed, again)
		}
		reshared, _, _ := open(t, encode(t, opened, again, openedView, Options{Contents: everything}).URL)
		if !reflect.DeepEqual(stacksOf(reshared[0]), stacksOf(sources[0])) {
			t.Fatalf("seed %d: sharing again changed the stacks", seed)
		}
	}
}

func TestFoldingKeepsTotalsAndEveryKeptBoxExact(t *testing.T) {
	for seed := range uint64(6) {
		sources, r := described(generated(seed, 3000))
		for _, length := range []int{900, 2000, 8000} {
			made := encode(t, sources, r, views.View{}, Options{MaxLength: length})
			if len(made.URL) > length || len(made.URL) < length*9/10 || !made.Loss.Folded || made.Loss.FoldedShare <= 0 {
				t.Fatalf("seed %d: %d characters for a cap of %d, folded %v", seed, len(made.URL), length, made.Loss.Folded)
			}
			opened, again, _ := open(t, made.URL)
			if !slices.Equal(again.Overridden(), []string{"app"}) {
				t.Fatalf("seed %d, cap %d: the override was lost", seed, length)
			}
			for _, sampleType := range []string{"samples", "cpu", "change"} {
				view := views.View{SampleType: sampleType}
				before, after := ask(t, sources, view), ask(t, opened, view)
				if before.Total != after.Total {
					t.Fatalf("seed %d, cap %d: %s is %v, want %v", seed, length, sampleType, after.Total, before.Total)
				}
				want := boxesOf(t, before)
				for path, got := range boxesOf(t, after) {
					if !strings.HasSuffix(path, "[other]") && got != want[path] {
						t.Fatalf("seed %d, cap %d: %q has %v, want %v", seed, length, path, got, want[path])
					}
				}
			}
			reshared := encode(t, opened, again, views.View{}, Options{})
			if !reshared.Loss.Folded || reshared.Loss.FoldedShare != made.Loss.FoldedShare {
				t.Fatalf("sharing again forgot the folding: %v, want %v", reshared.Loss.FoldedShare, made.Loss.FoldedShare)
			}
		}
	}
}

func TestDefaultLinkDisclosesNoPathsLinesOrLabels(t *testing.T) {
	sources, r := described(generated(1, 200))
	made := encode(t, sources, r, views.View{}, Options{})
	body, err := unseal(parameters(t, made.URL).Get("data"))
	if err != nil || strings.Contains(string(body), "secret") {
		t.Fatalf("error %v, body %q", err, body)
	}
	opened, _, _ := open(t, made.URL)
	if has := available(opened); has != (Contents{}) || made.Available != everything {
		t.Errorf("the link has %+v of %+v", has, made.Available)
	}
	if !maps.Equal(boxesOf(t, ask(t, opened, views.View{})), boxesOf(t, ask(t, sources, views.View{}))) {
		t.Error("the flame graph changed")
	}
	if r.Files[1].Name != "/secret/app" || !strings.Contains(r.Files[1].Evidence[0].Detail, "secret") {
		t.Error("the sender's own report was changed")
	}
}

func TestLinkHoldsWhatItsViewNeeds(t *testing.T) {
	sources, r := described(generated(2, 300))
	for _, c := range []struct {
		view views.View
		want Contents
	}{
		{views.View{Filters: []views.Filter{{Kind: views.Focus, Pattern: "pkg3", Match: views.Text}}}, Contents{}},
		{views.View{Filters: []views.Filter{{Kind: views.WithFinding, Pattern: "truncated-stack:f3"}}}, Contents{}},
		{views.View{Filters: []views.Filter{{Kind: views.Focus, Pattern: `f3\.go`, Match: views.Regexp}}}, Contents{Paths: true}},
		{views.View{Filters: []views.Filter{{Kind: views.WithLabel, Key: "tenant", Pattern: "south"}}}, Contents{Labels: true}},
		{views.View{GroupBy: "size"}, Contents{Labels: true}},
		{views.View{Granularity: views.ByLine}, Contents{Lines: true, Paths: true}},
		{views.View{Granularity: views.ByFile}, Contents{Paths: true}},
	} {
		made := encode(t, sources, r, c.view, Options{})
		opened, _, view := open(t, made.URL)
		want := boxesOf(t, ask(t, sources, c.view))
		if made.Needed != c.want || len(want) == 0 || !maps.Equal(boxesOf(t, ask(t, opened, view)), want) {
			t.Errorf("%+v: needs %+v, want %+v and the same %d boxes", c.view, made.Needed, c.want, len(want))
		}
	}
}

func TestZoomStaysOnItsFrameWhenFolded(t *testing.T) {
	sources, r := described(generated(3, 3000))
	before := ask(t, sources, views.View{})
	boxes := flameIn(t, before, views.Layout{}, 6)
	box := boxes[len(boxes)/2]
	at := views.Position{Depth: box.Depth, At: box.X + box.Width/2}
	view := views.View{Zoom: &views.Zoom{From: box.X, To: box.X + box.Width, Depth: box.Depth}, Box: &at}
	made := encode(t, sources, r, view, Options{MaxLength: 2000})
	opened, _, view := open(t, made.URL)
	after := ask(t, opened, view)
	for _, position := range []views.Position{zoomPosition(view.Zoom), *view.Box} {
		path, err := pathTo(platform.Background(), after, view, position)
		if err != nil {
			t.Fatal(err)
		}
		if got := path[len(path)-1]; after.Name(got.Frame) != before.Name(box.Frame) || got.Total != box.Total || len(made.URL) > 2000 {
			t.Errorf("%+v is on %s %v, want %s %v", position, after.Name(got.Frame), got.Total, before.Name(box.Frame), box.Total)
		}
	}
}

func TestManyFindingsAreMergedToFit(t *testing.T) {
	sources, r := described(generated(4, 500))
	for i := range 200 {
		r.Findings = append(r.Findings, report.Finding{
			Kind: report.ImpossibleCall, Severity: report.Warning, Profile: 3, Share: 0.002,
			Message: fmt.Sprintf("%x", rand.NewPCG(uint64(i), 0).Uint64()), Samples: []table.SampleID{table.SampleID(i)},
		})
	}
	for _, f := range sources[0].Profile.Symbols.Functions {
		r.Findings[0].Suspects = append(r.Findings[0].Suspects, f.Name)
	}
	made := encode(t, sources, r, views.View{}, Options{MaxLength: 2000})
	_, again, _ := open(t, made.URL)
	var share float64
	for _, f := range again.Findings {
		if f.Kind == report.ImpossibleCall {
			share += f.Share
		}
	}
	if !made.Shortened || !slices.Contains(again.Profiles[0].Notes, shortenedNote) || share < 0.399 || share > 0.401 {
		t.Errorf("shortened %v, notes %q, share %v", made.Shortened, again.Profiles[0].Notes, share)
	}
	if _, err := Encode(platform.Background(), sources, r, views.View{}, nil, Options{MaxLength: 100}); err == nil || !strings.Contains(err.Error(), "100 characters") {
		t.Errorf("a cap that nothing fits gives %v", err)
	}
}

func TestMishandledLinks(t *testing.T) {
	sources, r := described(generated(5, 20))
	data := parameters(t, encode(t, sources, r, views.View{}, Options{}).URL).Get("data")
	decode := func(version, data string) error {
		_, _, err := Decode(platform.Background(), version, data)
		return err
	}
	for length := range len(data) - 2 {
		if err := decode("1", data[:length]); !errors.Is(err, ErrCut) {
			t.Fatalf("cut to %d of %d: %v", length, len(data), err)
		}
	}
	for at := range len(data) - 3 {
		other := "A"
		if data[at] == 'A' {
			other = "B"
		}
		if decode("1", data[:at]+other+data[at+1:]) == nil {
			t.Fatalf("a change at %d went unnoticed", at)
		}
	}
	for _, harmless := range []string{data + ").", data[:70] + "\r\n " + data[70:], data + "\n"} {
		if err := decode("1", harmless); err != nil {
			t.Error(err)
		}
	}
	if err := decode("1", data[:100]+"…"); !errors.Is(err, ErrCut) {
		t.Errorf("an ellipsis gives %v", err)
	}
	if err := decode("3", data); err == nil || !strings.Contains(err.Error(), "newer trueflame") {
		t.Errorf("a later version gives %v", err)
	}
}

func TestLinkHoldsOnlyTheProfilesInView(t *testing.T) {
	sources, r := described(generated(1, 50), generated(2, 70))
	received, _, view := open(t, encode(t, sources, r, views.View{Profiles: []int{4}}, Options{}).URL)
	if got, want := ask(t, received, view).Total, ask(t, sources[1:], views.View{}).Total; len(received) != 1 || got != want {
		t.Errorf("%d profiles have the total %v, want one with %v", len(received), got, want)
	}
}

func BenchmarkEncode(b *testing.B) {
	sources, r := described(generated(1, 200_000))
	for b.Loop() {
		encode(b, sources, r, views.View{}, Options{MaxLength: DefaultLength})
	}
}
