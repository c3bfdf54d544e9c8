package export

import (
	"bufio"
	"fmt"
	"hash/fnv"
	"html"
	"io"
	"math"
	"unicode/utf8"

	"trueflame/core/query"
	"trueflame/core/query/frames"
	"trueflame/core/query/samples"
	"trueflame/core/query/trees"
	"trueflame/core/query/units"
	"trueflame/core/query/views"
	"trueflame/core/report"
	"trueflame/core/trust"
	"trueflame/internal/platform"
)

// The picture's measures, in pixels.
const (
	svgWidth   = 1400
	svgMargin  = 12
	graphWidth = svgWidth - 2*svgMargin
	rowHeight  = 18
	boxGap     = 0.5
	// A label starts this far right of its box's corner, and has its baseline this far below it.
	labelIndent   = 3
	labelBaseline = 12
	// charWidth is that of 11-pixel monospace, the one family whose width is known without the font.
	charWidth = 6.65
	maxRows   = 512
)

const svgStyle = `text{font:11px ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace;fill:#1c1f24;pointer-events:none}` +
	`.title{font:600 16px system-ui,sans-serif}.note{font:12px system-ui,sans-serif;fill:#555c66}` +
	`.caveat{font:600 12px system-ui,sans-serif;fill:#a3260f}.inlined{font-style:italic}g:hover rect{stroke:#1c1f24}`

// packageHues are those of the page, so that a picture looks like what was on the screen.
var packageHues = []int{24, 44, 8, 152, 34, 200, 84, 340, 176, 54, 224, 16, 272}

// svgPicture is a flame graph being written.
type svgPicture struct {
	out      *bufio.Writer
	query    *query.Query
	window   trees.Window
	graphTop int
}

// SVG draws the view's flame graph. It has tooltips, but no script and no outside resource.
func SVG(job *platform.Job, w io.Writer, scene Scene) error {
	q, err := query.New(job, scene.Sources, scene.View)
	if err != nil {
		return err
	}
	window := trees.Window{To: 1, Rows: maxRows}
	if zoom := scene.View.Zoom; zoom != nil && zoom.From < zoom.To {
		window.From, window.To = zoom.From, zoom.To
	}
	window.MinWidth = (window.To - window.From) / graphWidth
	tree, err := q.Tree(job, scene.View.Layout())
	if err != nil {
		return err
	}
	boxes, deeper, err := tree.Flame(job, window)
	if err != nil {
		return err
	}
	notes, caveats := svgNotes(q, scene.View, boxes, deeper), scene.Caveats
	if line := trust.Line(scene.Trust); scene.Trust.Tone == report.Bad || scene.Trust.Tone == report.Warn {
		caveats = append([]string{line}, caveats...)
	} else if line != "" {
		notes = append(notes, line)
	}
	p := svgPicture{out: bufio.NewWriter(w), query: q, window: window, graphTop: 40 + rowHeight*(len(notes)+len(caveats))}
	height := p.graphTop + svgMargin
	if len(boxes) > 0 {
		height += rowHeight * (boxes[len(boxes)-1].Depth + 1)
	}

	p.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d">`, svgWidth, height)
	p.printf(`<title>%s</title><style>%s</style>`, xmlText(title(q)), svgStyle)
	p.printf(`<pattern id="hatch" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><path d="M1 0v6" stroke="#a3260f" stroke-opacity=".45" stroke-width="2"/></pattern>`)
	p.printf(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	p.printf(`<text class="title" x="%d" y="26">%s</text>`, svgMargin, xmlText(title(q)))
	for i, line := range append(notes, caveats...) {
		class := "note"
		if i >= len(notes) {
			class = "caveat"
			line = "⚠ " + line
		}
		p.printf(`<text class="%s" x="%d" y="%d">%s</text>`, class, svgMargin, 45+rowHeight*i, xmlText(line))
	}
	for i := range boxes {
		p.drawBox(&boxes[i])
	}
	p.printf(`</svg>`)
	return p.out.Flush()
}

func svgNotes(q *query.Query, view views.View, boxes []trees.Box, deeper bool) []string {
	summary := q.Type.Type + ": " + amount(q, q.Total)
	if len(view.Filters) > 0 {
		summary += fmt.Sprintf(", which is %s of the whole, after %s", units.Percent(q.Total.Value, q.Whole.Value), describe(view.Filters))
	}
	if view.Inverted {
		summary += " · inverted: callers are below their callees"
	}
	if view.Zoom != nil {
		summary += " · zoomed in"
	}
	if deeper {
		summary += fmt.Sprintf(" · cut after %d rows", maxRows)
	}
	notes := []string{summary}
	if q.Comparing {
		legend := "Orange grew, blue shrank, grey is unchanged or within sampling noise. A box is as wide as both sides together."
		if view.Normalize {
			legend += " The base is scaled to the same total."
		}
		notes = append(notes, legend)
	}
	for _, box := range boxes {
		if box.Suspect > 0 {
			return append(notes, "Hatched frames lie in stacks that cannot be true as recorded.")
		}
	}
	return notes
}

func amount(q *query.Query, w samples.Weight) string {
	if q.Comparing {
		return units.Format(w.Base, q.Type.Unit) + " before, " + units.Format(w.Value, q.Type.Unit) + " after"
	}
	return units.Format(w.Value, q.Type.Unit)
}

func (p *svgPicture) printf(format string, args ...any) {
	fmt.Fprintf(p.out, format+"\n", args...)
}

func (p *svgPicture) drawBox(box *trees.Box) {
	scale := graphWidth / (p.window.To - p.window.From)
	left := max(box.X, p.window.From)
	right := min(box.X+box.Width, p.window.To)
	x := svgMargin + (left-p.window.From)*scale
	y := p.graphTop + rowHeight*box.Depth
	width := max((right-left)*scale-boxGap, boxGap)
	frame := frames.Frame{Name: fmt.Sprintf("%d narrow frames", box.Merged), Kind: frames.Root}
	if box.Merged == 0 {
		frame = p.query.Frame(box.Frame)
	}
	tip := frame.Name + ": " + amount(p.query, box.Total)
	if !p.query.Comparing {
		tip += " (" + units.Percent(box.Total.Value, p.query.Total.Value) + ")"
	}
	class := ""
	if box.Inlined {
		tip += ", inlined"
		class = ` class="inlined"`
	}
	shape := fmt.Sprintf(`<rect x="%.1f" y="%d" width="%.1f" height="%d"`, x, y, width, rowHeight-1)
	fmt.Fprintf(p.out, `<g><title>%s</title>%s fill="%s"/>`, xmlText(tip), shape, p.colour(box, &frame))
	if box.Suspect > 0 {
		fmt.Fprintf(p.out, `%s fill="url(#hatch)"/>`, shape)
	}
	label := fitted(&frame, int((width-2*labelIndent)/charWidth))
	if label != "" && box.Merged == 0 {
		fmt.Fprintf(p.out, `<text%s x="%.1f" y="%d">%s</text>`, class, x+labelIndent, y+labelBaseline, html.EscapeString(label))
	}
	p.printf(`</g>`)
}

const grey = "#dfe2e6"

func (p *svgPicture) colour(box *trees.Box, frame *frames.Frame) string {
	switch {
	case p.query.Comparing:
		return p.changeColour(box.Total)
	case frame.Kind == frames.Truncated:
		return "#f6e3a8"
	case frame.Kind != frames.Named:
		return grey
	default:
		return packageColour(frame.Package)
	}
}

// changeColour is darker the larger the change is, as a part of the larger side.
func (p *svgPicture) changeColour(weight samples.Weight) string {
	const orange, blue = 28, 210
	change := float64(weight.Change())
	if change == 0 || p.query.WithinNoise(weight) {
		return grey
	}
	hue := orange
	if change < 0 {
		hue = blue
	}
	largerSide := max(math.Abs(float64(weight.Value)), math.Abs(float64(weight.Base)))
	strength := min(1, math.Abs(change)/largerSide)
	return fmt.Sprintf("hsl(%d,85%%,%.0f%%)", hue, 88-26*strength)
}

func packageColour(name string) string {
	hash := fnv.New32a()
	hash.Write([]byte(name))
	hue := packageHues[hash.Sum32()%uint32(len(packageHues))]
	saturation := 50
	warm := hue < 60 || hue > 330
	if warm {
		saturation = 86
	}
	return fmt.Sprintf("hsl(%d,%d%%,76%%)", hue, saturation)
}

// fitted returns the fullest form of a name that has at most room characters.
func fitted(frame *frames.Frame, room int) string {
	if room < 3 {
		return ""
	}
	var name string
	for _, form := range []string{frame.Name, frame.Short, frame.Shortest} {
		name = Printable(form)
		if utf8.RuneCountInString(name) <= room {
			return name
		}
	}
	return string([]rune(name)[:room-1]) + "…"
}

func xmlText(text string) string { return html.EscapeString(Printable(text)) }
