package share_test

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"trueflame/core"
	"trueflame/core/export"
	"trueflame/core/export/palette"
	"trueflame/core/link"
	"trueflame/core/query/views"
	"trueflame/core/share"
	"trueflame/internal/platform"
)

// drawing is a parsed SVG.
type drawing struct {
	texts []string
	// boxes has the attributes of the first rectangle after each tooltip, by the name that the tooltip begins with.
	boxes map[string]map[string]string
}

func drawn(t *testing.T, ws *core.Workspace, view views.View, screen export.Screen) drawing {
	t.Helper()
	var svg strings.Builder
	must(0, share.Picture(job, &svg, ws, view, screen))(t)
	d := drawing{boxes: map[string]map[string]string{}}
	var element, name string
	for decoder := xml.NewDecoder(strings.NewReader(svg.String())); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return d
		}
		switch token := must(token, err)(t).(type) {
		case xml.StartElement:
			element = token.Name.Local
			if !slices.Contains(strings.Fields("svg title style pattern marker path rect text g"), element) {
				t.Fatalf("the SVG has a <%s>", element)
			}
			if element == "rect" && d.boxes[name] == nil {
				d.boxes[name] = map[string]string{}
				for _, a := range token.Attr {
					d.boxes[name][a.Name.Local] = a.Value
				}
			}
		case xml.EndElement:
			element = ""
		case xml.CharData:
			switch element {
			case "title":
				name, _, _ = strings.Cut(string(token), ": ")
			case "text":
				d.texts = append(d.texts, string(token))
			}
		}
	}
}

func (d drawing) wantText(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(strings.Join(d.texts, ""), text) {
			t.Errorf("%q is not among %q", text, d.texts)
		}
	}
}

func (d drawing) wantShades(t *testing.T, colours *palette.Palette, shades map[string]palette.Shade) {
	t.Helper()
	for name, shade := range shades {
		if got := d.boxes[name]["fill"]; got != colours.Fills[shade] {
			t.Errorf("%s is %q, want %s", name, got, colours.Fills[shade])
		}
	}
}

func withFiles(t *testing.T, files ...platform.File) *core.Workspace {
	t.Helper()
	ws := &core.Workspace{}
	var inputs []core.Input
	for _, file := range files {
		inputs = append(inputs, core.Input{File: file})
	}
	must(0, errors.Join(must(ws.Add(job, inputs, nil))(t).Refused...))(t)
	return ws
}

func stacks(name, text string) platform.File { return platform.Bytes(name, []byte(text)) }

const someStacks = "a.main;b.parse;b.scan 60\na.main;c.draw;b.scan 10\na.main;c.draw 30\n"

func TestPictureHasThePagesShades(t *testing.T) {
	ws := withFiles(t, stacks("before", someStacks), stacks("after", "a.main;b.parse;b.scan 6000\na.main;c.draw;b.scan 10\na.main;c.draw 30\n"))
	const first = palette.Package
	drawn(t, ws, views.View{}, export.Screen{}).
		wantShades(t, &palette.Light, map[string]palette.Shade{"all": palette.Root, "b.scan": first, "a.main": first + 1, "c.draw": first + 2})

	const hashOfC = 0xe60c2c52
	drawn(t, ws, views.View{}, export.Screen{Dark: true, Packages: palette.Packages{hashOfC}}).
		wantShades(t, &palette.Dark, map[string]palette.Shade{"c.draw": first, "b.scan": first + 1})

	drawn(t, ws, views.View{Search: "parse"}, export.Screen{}).
		wantShades(t, &palette.Light, map[string]palette.Shade{"b.parse": first, "b.scan": palette.Dim})

	compared := drawn(t, ws, views.View{Profiles: []int{1}, Base: []int{0}}, export.Screen{})
	compared.wantShades(t, &palette.Light, map[string]palette.Shade{"b.parse": palette.More + 3, "c.draw": palette.Neutral})
	compared.wantText(t, "b.parse +9", "Orange grew")
}

func TestPictureForPixelsDrawsBoxesWithoutLabelsAsBars(t *testing.T) {
	// The picture is 1,376 pixels wide within its margins, so a.tiny has 12, of which half a pixel is its gap.
	ws := withFiles(t, stacks("cpu", "a.main;a.wide 1364\na.main;a.tiny 12\n"))
	if plain, pixels := drawn(t, ws, views.View{}, export.Screen{}), drawn(t, ws, views.View{}, export.Screen{ForPixels: true}); !slices.Equal(plain.texts, pixels.texts) {
		t.Errorf("the texts are %q, want %q", pixels.texts, plain.texts)
	}
	var svg strings.Builder
	must(0, share.Picture(job, &svg, ws, views.View{}, export.Screen{ForPixels: true}))(t)
	for _, want := range []string{`width="2800"`, `d="M13760 445h115" stroke="` + palette.Light.Fills[palette.Package]} {
		if !strings.Contains(svg.String(), want) {
			t.Errorf("%s is not in %s", want, &svg)
		}
	}
}

func TestPictureOfCallersAndCallees(t *testing.T) {
	ws := withFiles(t, stacks("cpu", someStacks))
	d := drawn(t, ws, views.View{Tab: views.NeighboursTab, Selected: "c.draw"}, export.Screen{})
	d.wantText(t, "Callers", "40  a.main", "Callees", "10  b.scan")
	top := func(name string) float64 { return must(strconv.ParseFloat(d.boxes[name]["y"], 64))(t) }
	if d.boxes["b.parse"] != nil || top("a.main") >= top("c.draw") || top("c.draw") >= top("b.scan") {
		t.Errorf("the boxes are %v", d.boxes)
	}
	drawn(t, withFiles(t, stacks("cpu", "m;f;f;g;f;x 7\n")), views.View{Tab: views.NeighboursTab, Selected: "f"}, export.Screen{}).
		wantText(t, "It also calls itself: 7.", "can count more than once")
	zoomed := drawn(t, ws, views.View{Tab: views.NeighboursTab, Selected: "b.scan"}, export.Screen{Callers: &views.Zoom{From: 0.9, To: 1}})
	if zoomed.boxes["b.parse"] != nil || zoomed.boxes["c.draw"] == nil {
		t.Errorf("zoomed in, the boxes are %v", zoomed.boxes)
	}
}

func TestPictureOfTheCallGraphKeepsTextAsText(t *testing.T) {
	const markup = `"/><script>]]>&`
	ws := withFiles(t, stacks("cpu", "a.main;"+markup+" 5\n"))
	node := export.NodeLayout{Label: markup + "\x1b", Figures: markup}
	layout := &export.GraphLayout{Limit: 30, Nodes: []export.NodeLayout{node, node}, Edges: []export.EdgeLayout{{Path: markup, Label: markup}}}
	d := drawn(t, ws, views.View{Tab: views.GraphTab}, export.Screen{Graph: layout})
	d.wantText(t, "Call graph", markup+`\x1b`)
	if d.boxes[markup] == nil || d.boxes["all"] != nil {
		t.Errorf("the boxes are %v", d.boxes)
	}
	layout.Nodes = nil
	if share.Picture(job, io.Discard, ws, views.View{Tab: views.GraphTab}, export.Screen{Graph: layout}) == nil {
		t.Error("the layout of another graph was drawn")
	}
}

func TestLongHeadingIsWrapped(t *testing.T) {
	name := strings.Repeat("long", 200)
	d := drawn(t, withFiles(t, stacks(name, someStacks)), views.View{}, export.Screen{})
	d.wantText(t, name)
	if slices.ContainsFunc(d.texts, func(text string) bool { return len(text) > 200 }) {
		t.Errorf("a line runs off the picture: %q", d.texts)
	}
}

func TestPictureCarriesTheWarnings(t *testing.T) {
	example := func(name string) platform.File {
		return platform.Bytes(name, must(os.ReadFile("../../static/examples/"+name))(t))
	}
	drawn(t, withFiles(t, example("render/cpu.prof")), views.View{}, export.Screen{}).wantText(t, "⚠ Add render")

	ws := withFiles(t, example("render/cpu.prof"), example("render/later/render.gz"))
	neighbours := views.View{Tab: views.NeighboursTab, Selected: "main"}
	for _, view := range []views.View{{}, neighbours} {
		drawn(t, ws, view, export.Screen{}).wantText(t, "⚠ render.gz is not the binary that was profiled")
	}
	binary := must(ws.Assess(job))(t).Inventory().Files[1].ID
	must(0, ws.Override(ws.Profiles(), binary, true))(t)
	drawn(t, ws, neighbours, export.Screen{}).wantText(t, "⚠ render.gz is used despite a mismatch", "⚠ mismatch overridden")

	broken := drawn(t, withFiles(t, example("neon/cpu.pprof"), example("neon/neon.gz")), views.View{}, export.Screen{})
	broken.wantText(t, "⚠ Wrong unwind table", "Hatching marks")
	broken.wantShades(t, &palette.Light, map[string]palette.Shade{"[truncated]": palette.Truncated})
}

func TestPictureOfAShortenedLink(t *testing.T) {
	var text strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&text, "a.main;b.f%x 1\n", i*2654435761)
	}
	ws := withFiles(t, stacks("before", text.String()), stacks("after", text.String()))
	received := reopened(t, ws, views.View{Profiles: []int{1}, Base: []int{0}}, link.Options{MaxLength: 1500})
	drawn(t, received, views.View{}, export.Screen{}).
		wantShades(t, &palette.Light, map[string]palette.Shade{"[other]": palette.Merged, "a.main": palette.Package})
	drawn(t, received, views.View{Profiles: []int{1}, Base: []int{0}, Inverted: true}, export.Screen{}).wantText(t, "judged from the figures as shown")
}
