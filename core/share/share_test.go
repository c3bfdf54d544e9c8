package share_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	"pgregory.net/rapid"

	"trueflame/core"
	"trueflame/core/export"
	"trueflame/core/link"
	"trueflame/core/query"
	"trueflame/core/query/views"
	"trueflame/core/share"
	"trueflame/internal/platform"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

var job = platform.Background()

var names = []string{"main", "work", "sort", `<img src=x onerror="alert(1)">`, "</script>", "]]>", "a;b", "two\nlines", "\x1b[31mred", "\u009b2J", "\u202eright", "tab\t7"}

type failer interface {
	Helper()
	Fatal(...any)
}

func must[T any](value T, err error) func(failer) T {
	return func(t failer) T {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func drawProfile(t *rapid.T) *profile.Profile {
	mapping := &profile.Mapping{ID: 1, Start: 0x1000, Limit: 0x9000, File: "/bin/app", BuildID: "abcd"}
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "events", Unit: "count"}, {Type: "delay", Unit: "nanoseconds"}},
		PeriodType: &profile.ValueType{Type: "events", Unit: "count"}, Period: 3, TimeNanos: 7, DurationNanos: 9,
		Mapping: []*profile.Mapping{mapping}, DefaultSampleType: "delay", Comments: []string{"hello"},
	}
	for i, name := range names {
		p.Function = append(p.Function, &profile.Function{ID: uint64(i + 1), Name: name, SystemName: "raw " + name, Filename: "/src/" + name, StartLine: 1})
	}
	for i := range 8 {
		l := &profile.Location{ID: uint64(i + 1), Mapping: mapping, Address: 0x1000 + uint64(i)*4}
		for _, f := range rapid.SliceOfN(rapid.SampledFrom(p.Function), 0, 3).Draw(t, "chain") {
			l.Line = append(l.Line, profile.Line{Function: f, Line: int64(i + 1), Column: 2})
		}
		p.Location = append(p.Location, l)
	}
	for range rapid.IntRange(1, 60).Draw(t, "samples") {
		s := &profile.Sample{
			Location: rapid.SliceOfN(rapid.SampledFrom(p.Location), 0, 6).Draw(t, "stack"),
			Value:    rapid.SliceOfN(rapid.Int64Range(-1<<20, 1<<55), 2, 2).Draw(t, "values"),
		}
		if rapid.Bool().Draw(t, "labelled") {
			s.Label = map[string][]string{"tenant": {rapid.SampledFrom(names).Draw(t, "tenant")}}
			s.NumLabel, s.NumUnit = map[string][]int64{"size": {-5}}, map[string][]string{"size": {"bytes"}}
		}
		p.Sample = append(p.Sample, s)
	}
	return p
}

func drawView(t *rapid.T) views.View {
	filter := rapid.Custom(func(t *rapid.T) views.Filter {
		kinds := []views.FilterKind{views.Focus, views.Ignore, views.Hide, views.ShowFrom, views.CollapseRecursion, views.WithLabel}
		return views.Filter{Kind: rapid.SampledFrom(kinds).Draw(t, "kind"), Key: "tenant", Pattern: rapid.SampledFrom(names).Draw(t, "pattern")}
	})
	return views.View{SampleType: rapid.SampledFrom([]string{"", "events"}).Draw(t, "type"), Filters: rapid.SliceOfN(filter, 0, 2).Draw(t, "filters")}
}

func opened(t failer, profiles ...*profile.Profile) *core.Workspace {
	ws := &core.Workspace{}
	for _, p := range profiles {
		var data bytes.Buffer
		must(0, p.Write(&data))(t)
		added := must(ws.Add(job, []core.Input{{File: platform.Bytes("<b>\x1b.pprof", data.Bytes())}}, nil))(t)
		must(0, errors.Join(added.Refused...))(t)
	}
	return ws
}

func exported(t failer, ws *core.Workspace, view views.View, format string) []byte {
	var out bytes.Buffer
	must(0, share.Export(job, &out, ws, view, format))(t)
	return out.Bytes()
}

func queried(t failer, ws *core.Workspace, view views.View) *query.Query {
	scene, _, err := share.Capture(job, ws, view)
	must(0, err)(t)
	return must(query.New(job, scene.Sources, view))(t)
}

func pprofTotal(p *profile.Profile) (total int64) {
	for _, s := range p.Sample {
		total += s.Value[slices.IndexFunc(p.SampleType, func(t *profile.ValueType) bool { return t.Type == p.DefaultSampleType })]
	}
	return total
}

// foldedTotal sums the column that is fromEnd places from the end of each line.
func foldedTotal(t failer, text []byte, fromEnd int) (total int64) {
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		total += must(strconv.ParseInt(words[len(words)-1-fromEnd], 10, 64))(t)
	}
	return total
}

func speedscopeTotal(t failer, text []byte) (total int64) {
	var file struct {
		Shared   struct{ Frames []struct{ Name string } }
		Profiles []struct {
			Name    string
			Samples [][]int
			Weights []int64
		}
	}
	must(0, json.Unmarshal(text, &file))(t)
	for _, p := range file.Profiles {
		for i, weight := range p.Weights {
			if weight <= 0 || slices.Max(p.Samples[i]) >= len(file.Shared.Frames) {
				t.Fatal("speedscope would refuse", p.Samples[i], weight)
			}
			if strings.Contains(p.Name, "negative") {
				weight = -weight
			}
			total += weight
		}
	}
	return total
}

func reopened(t failer, ws *core.Workspace, view views.View, options link.Options) *core.Workspace {
	fragment := must(url.ParseQuery(must(share.Link(job, ws, view, options))(t).URL[1:]))(t)
	again := &core.Workspace{}
	must(again.AddLink(job, core.Link{Version: fragment.Get("v"), Data: fragment.Get("data")}))(t)
	return again
}

func TestTotalsSurviveReadFilterExportAndLink(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, view := drawProfile(t), drawView(t)
		ws := opened(t, p)
		q := queried(t, ws, view)
		if view.SampleType == "" && q.Whole.Value != pprofTotal(p) {
			t.Fatalf("read: %d, want %d", q.Whole.Value, pprofTotal(p))
		}
		folded := exported(t, ws, view, "folded")
		for what, got := range map[string]int64{
			"pprof":      pprofTotal(must(profile.ParseData(exported(t, ws, view, "pprof")))(t)),
			"folded":     foldedTotal(t, folded, 0),
			"speedscope": speedscopeTotal(t, exported(t, ws, view, "speedscope")),
		} {
			if got != q.Total.Value {
				t.Fatalf("%s: %d, want %d", what, got, q.Total.Value)
			}
		}
		if again := exported(t, reopened(t, ws, view, link.Options{}), view, "folded"); !bytes.Equal(again, folded) {
			t.Fatalf("link:\n%s\nwant:\n%s", again, folded)
		}
		plain := views.View{SampleType: view.SampleType}
		short := reopened(t, ws, plain, link.Options{MaxLength: 800})
		if got := foldedTotal(t, exported(t, short, plain, "folded"), 0); got != q.Whole.Value {
			t.Fatalf("short link: %d, want %d", got, q.Whole.Value)
		}
	})
}

func TestLinkHidesTheSameAllocatorFrames(t *testing.T) {
	const heap = "heap profile: 1: 64 [1: 64] @ heap/2\n1: 64 [1: 64] @ 0x401001 0x402001\n#\t0x402000\tmain.make+0x10\tmain.go:3\n"
	ws := &core.Workspace{}
	must(ws.Add(job, []core.Input{{File: platform.Bytes("heap.txt", []byte(heap))}}, nil))(t)
	for generation := range 3 {
		if got := string(exported(t, ws, views.View{}, "folded")); got != "main.make 64\n" {
			t.Fatalf("after sharing %d times: %q", generation, got)
		}
		ws = reopened(t, ws, views.View{}, link.Options{})
	}
}

func TestPprofExportKeepsEverything(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProfile(t)
		got := must(profile.ParseData(exported(t, opened(t, p), views.View{}, "pprof")))(t)
		m := p.Mapping[0]
		m.HasFunctions, m.HasFilenames, m.HasLineNumbers, m.HasInlineFrames = true, true, true, true
		if got.String() != p.String() {
			t.Fatalf("got:\n%s\nwant:\n%s", got, p)
		}
	})
}

func TestComparisonExports(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		after, before := drawProfile(t), drawProfile(t)
		ws, view := opened(t, after, before), views.View{Base: []int{1}}
		if got, want := pprofTotal(must(profile.ParseData(exported(t, ws, view, "pprof")))(t)), pprofTotal(after)-pprofTotal(before); got != want {
			t.Fatalf("pprof: %d, want %d", got, want)
		}
		folded := exported(t, reopened(t, ws, view, link.Options{}), view, "folded")
		if foldedTotal(t, folded, 1) != pprofTotal(before) || foldedTotal(t, folded, 0) != pprofTotal(after) {
			t.Fatalf("want %d before and %d after:\n%s", pprofTotal(before), pprofTotal(after), folded)
		}
	})
}

func TestTextStaysTextAndCaveatsArrive(t *testing.T) {
	p := rapid.Custom(drawProfile).Example(1)
	p.Sample = nil
	for i, f := range p.Function {
		l := &profile.Location{ID: uint64(100 + i), Line: []profile.Line{{Function: f}}}
		p.Location, p.Sample = append(p.Location, l), append(p.Sample, &profile.Sample{Location: []*profile.Location{l}, Value: []int64{1, 1}})
	}
	ws := opened(t, p)
	scene, _, err := share.Capture(job, ws, views.View{})
	must(0, err)(t)
	scene.Caveats = []string{"beware; <of>\nthis"}
	outputs := map[string]string{}
	for format, write := range map[string]func(io.Writer) error{
		"folded":     func(w io.Writer) error { return export.Folded(job, w, scene) },
		"speedscope": func(w io.Writer) error { return export.Speedscope(job, w, scene) },
		"svg":        func(w io.Writer) error { return export.SVG(job, w, scene) },
		"top":        func(w io.Writer) error { return export.Top(job, w, scene, 0) },
		"top json":   func(w io.Writer) error { return export.TopJSON(job, w, scene, 0) },
		"pprof": func(w io.Writer) error {
			var data bytes.Buffer
			must(0, export.Pprof(job, &data, scene))(t)
			_, err := fmt.Fprint(w, must(profile.Parse(&data))(t).Comments)
			return err
		},
	} {
		var out strings.Builder
		must(0, write(&out))(t)
		text := out.String()
		if !strings.Contains(text, "beware") || strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && export.Hidden(r) }) {
			t.Errorf("%s lacks the caveat or has a control character: %q", format, text)
		}
		outputs[format] = text
	}
	if lines, separators := strings.Count(outputs["folded"], "\n"), strings.Count(outputs["folded"], ";"); lines != len(names) || separators != lines {
		t.Errorf("folded has %d lines and %d separators:\n%s", lines, separators, outputs["folded"])
	}
	var texts []string
	for decoder := xml.NewDecoder(strings.NewReader(outputs["svg"])); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		switch token := must(token, err)(t).(type) {
		case xml.StartElement:
			if !slices.Contains(strings.Fields("svg title style pattern path rect text g"), token.Name.Local) {
				t.Errorf("the SVG has a <%s>", token.Name.Local)
			}
		case xml.CharData:
			texts = append(texts, string(token))
		}
	}
	if !slices.Contains(texts, "</script>") || !slices.Contains(texts, "]]>") {
		t.Errorf("the SVG's text is %q", texts)
	}
	var page strings.Builder
	must(0, share.ExportHTML(job, &page, ws, views.View{Search: `</script><!--"`}, export.Viewer{Template: "<!--core--><!--data-->"}))(t)
	if !regexp.MustCompile(`^[\w%&=+.~-]+$`).MatchString(page.String()) {
		t.Errorf("the HTML's data is %q", page.String())
	}
}
