package export

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"math"

	"trueflame/core/export/palette"
	"trueflame/core/query"
	"trueflame/core/query/bounds"
	"trueflame/core/query/frames"
	"trueflame/core/query/samples"
	"trueflame/core/query/units"
	"trueflame/core/query/views"
	"trueflame/internal/platform"
)

// Screen is what a picture needs to know of the page, beyond its view. The zero value is a page that has just opened.
type Screen struct {
	Dark     bool             `json:"dark,omitempty"`
	Packages palette.Packages `json:"packages,omitempty"`
	// Callers and Callees are the ranges in sight of those two graphs.
	Callers *views.Zoom `json:"callers,omitempty"`
	Callees *views.Zoom `json:"callees,omitempty"`
	// Graph is needed for a picture of the call graph.
	Graph *GraphLayout `json:"graph,omitempty"`
	// ForPixels is set if the picture is only to be turned into a bitmap. It is then twice as large, and a flame graph
	// has no tooltips and far fewer elements, so that a browser reads it several times faster.
	ForPixels bool `json:"forPixels,omitempty"`
	// Engine may have the view's query already. It can be nil.
	Engine *query.Engine `json:"-"`
}

// scale returns how many of a picture's pixels go to a unit of its drawing.
func (s *Screen) scale(width, height float64) float64 {
	// Browsers refuse a canvas whose side is much longer than this, and Safari on iOS one with more pixels.
	const maxSide, maxArea = 16_000, 4096 * 4096
	if !s.ForPixels {
		return 1
	}
	return min(2, maxSide/max(width, height), math.Sqrt(maxArea/(width*height)))
}

// The picture's measures, in pixels.
const (
	svgWidth  = 1400
	svgMargin = 12
	rowHeight = 18
	// charWidth is that of 11-pixel monospace, the one family whose width is known without the font.
	charWidth = 6.65
)

// svgStyle takes the colours of the background, of text, and of notes, warnings and alarms.
const svgStyle = `text{font:11px ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace;pointer-events:none}` +
	`.title,.note,.warn,.bad,.node,.call{font-family:Inter,system-ui,sans-serif}.inlined{font-style:italic}` +
	`.node{text-anchor:middle}.call{fill:%[3]s;paint-order:stroke;stroke:%[1]s;stroke-width:3px}` +
	`.title{font-size:16px;font-weight:600;fill:%[2]s}.note{font-size:12px;fill:%[3]s}` +
	`.warn,.bad{font-size:12px;font-weight:600;fill:%[4]s}.bad{fill:%[5]s}g g:hover rect{stroke:%[2]s}`

// picture is a drawing being made. It comes first and its heading after, since that explains what was drawn.
type picture struct {
	job     *platform.Job
	query   *query.Query
	view    *views.View
	screen  Screen
	palette *palette.Palette

	drawing       bytes.Buffer
	width, height float64
	// legend holds sentences about the drawing.
	legend []string
	// described has the frames met so far.
	described map[frames.ID]*frames.Frame
}

// SVG draws what the view's upper half shows. It has tooltips, but no script and no outside resource.
func SVG(job *platform.Job, w io.Writer, scene Scene) error {
	q, err := scene.Screen.Engine.Aside(job, scene.Sources, scene.View)
	if err != nil {
		return err
	}
	p := picture{job: job, query: q, view: &scene.View, screen: scene.Screen, palette: &palette.Light, width: svgWidth}
	p.described = map[frames.ID]*frames.Frame{}
	if p.screen.Dark {
		p.palette = &palette.Dark
	}
	switch {
	case p.view.Tab == views.GraphTab && p.screen.Graph != nil:
		err = p.drawCallGraph(p.screen.Graph)
	case p.view.Tab == views.NeighboursTab && p.view.Selected != "":
		err = p.drawNeighbours()
	case p.view.Tab == views.OrderTab && q.Timed() && !q.Comparing:
		err = p.drawOrder()
	default:
		err = p.drawMainFlame()
	}
	if err != nil {
		return err
	}

	heading, top := p.heading(&scene)
	colours := p.palette
	width, height := math.Ceil(p.width), math.Ceil(float64(top)+p.height+svgMargin)
	scale := p.screen.scale(width, height)
	_, err = fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0f %.0f">`+"\n"+
		`<title>%s</title><style>%s</style><rect width="100%%" height="100%%" fill="%s"/>`+"\n"+
		`%s<g transform="translate(0 %d)">`+"\n%s</g></svg>\n",
		math.Floor(scale*width), math.Floor(scale*height), width, height, xmlText(title(q)),
		fmt.Sprintf(svgStyle, colours.Background, colours.Text, colours.Muted, colours.Warn, colours.Bad), colours.Background,
		heading, top, p.drawing.Bytes())
	return err
}

// printf adds a line of markup to the drawing. Text among its arguments must have passed through xmlText.
func (p *picture) printf(format string, args ...any) {
	fmt.Fprintf(&p.drawing, format+"\n", args...)
}

func (p *picture) frame(id frames.ID) *frames.Frame {
	if p.described[id] == nil {
		p.described[id] = new(p.query.Frame(id))
	}
	return p.described[id]
}

func (p *picture) shade(frame *frames.Frame, total samples.Weight) palette.Shade {
	if p.query.Comparing {
		return palette.OfChange(total, p.query.WithinNoise(total))
	}
	return p.screen.Packages.OfFrame(frame)
}

// headline is the one figure that stands for a weight: its amount or, in a comparison, its change.
func (p *picture) headline(w samples.Weight, bound bounds.Bound) string {
	if !p.query.Comparing {
		return bound.Sign() + p.query.Format(w.Change())
	}
	return bound.OfChange().Sign() + p.query.FormatChange(w)
}

// byline goes beside the headline: the share of the view or, in a comparison, the relative change.
func (p *picture) byline(w samples.Weight, bound bounds.Bound) string {
	sign := bound.OfChange().Sign()
	switch {
	case !p.query.Comparing:
		return bound.Over(p.query.Bounds.Total).Sign() + units.Percent(w.Value, p.query.Total.Value)
	case w.Change() == 0:
		return sign + "0%"
	case bound != bounds.Exact && (w.Base == 0 || w.Value == 0): // the other side's samples may lie in [other]
		return "?"
	case w.Base == 0:
		return "new"
	case w.Value == 0:
		return "gone"
	case w.Change() > 0:
		return sign + "+" + units.Percent(w.Change(), w.Base)
	default:
		return sign + units.Percent(w.Change(), w.Base)
	}
}

func (p *picture) tooltip(name string, w samples.Weight, bound bounds.Bound) string {
	return name + ": " + amount(p.query, w, bound) + " (" + p.byline(w, bound) + ")"
}

func amount(q *query.Query, w samples.Weight, bound bounds.Bound) string {
	format := func(value int64) string { return bound.Sign() + q.Format(value) }
	if q.Comparing {
		return format(w.Base) + " before, " + format(w.Value) + " after"
	}
	return format(w.Value)
}

// fitting returns the longest start of a text that fills at most so many columns.
func fitting(text string, columns int) string {
	// From here on most characters are East Asian or emoji, and twice as wide.
	const firstWide = 0x2e80
	for i, r := range text {
		columns--
		if r >= firstWide {
			columns--
		}
		if columns < 0 {
			return text[:i]
		}
	}
	return text
}

func xmlText(text string) string { return html.EscapeString(Printable(text)) }
