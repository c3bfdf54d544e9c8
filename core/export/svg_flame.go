package export

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"trueflame/core/export/palette"
	"trueflame/core/query/bounds"
	"trueflame/core/query/frames"
	"trueflame/core/query/trees"
	"trueflame/core/query/views"
)

// In pixels.
const (
	boxGap = 0.5
	// A label starts this far right of its box's corner, and has its baseline this far below it.
	labelIndent   = 4
	labelBaseline = 12
	hatchSpacing  = 5
	// listWidth is that of the lists of direct callers and callees.
	listWidth = 340
)

// A flame graph is cut after maxRows, and a list after maxListed.
const (
	maxRows   = 512
	maxListed = 20
)

// flame is one flame graph of a picture.
type flame struct {
	boxes  []trees.Box
	bound  bounds.Bound
	window trees.Window
	// left is where it begins. It reaches to the picture's right margin.
	left float64
	// firstRow is the depth of the first row drawn. The trees of callers and callees hide their root.
	firstRow int
	upwards  bool
	// matches is by frame, and nil unless there is a search.
	matches []bool
	// bare has a path for each shade, of the boxes that are nothing but a fill. Only a picture for pixels has them.
	bare [palette.Shades][]byte
}

func (f *flame) width() float64 { return svgWidth - svgMargin - f.left }

func (f *flame) rows() int {
	if len(f.boxes) == 0 {
		return 0
	}
	return f.boxes[len(f.boxes)-1].Depth + 1 - f.firstRow
}

func (p *picture) drawMainFlame() error {
	tree, err := p.query.Tree(p.job, p.view.Layout())
	if err != nil {
		return err
	}
	f := flame{left: svgMargin, bound: p.query.Bounds.Boxes(p.view.Inverted)}
	if p.view.Inverted {
		p.explain("Inverted: callers are below their callees.")
	}
	p.dimUnmatched(&f)
	if err := p.layOut(&f, tree, p.view.Zoom); err != nil {
		return err
	}
	p.drawFlame(&f, f.rows())
	return nil
}

func (p *picture) dimUnmatched(f *flame) {
	if p.view.Search == "" {
		return
	}
	// A faulty pattern dims nothing, as on the page.
	if found, err := p.query.Search(p.job, p.view.Search, p.view.SearchMatch()); err == nil {
		f.matches = found.Frames
		p.explain("Frames that do not match “" + p.view.Search + "” are dimmed.")
	}
}

// drawNeighbours draws the selection's callers above its callees, each as a list and a flame graph.
func (p *picture) drawNeighbours() error {
	callers, callees, err := p.query.Neighbours(p.job, p.view.Selected)
	if err != nil {
		return err
	}
	p.explain("The callers of " + p.view.Selected + " grow upwards from it, and its callees downwards.")
	if err := p.drawHalf("Callers", callers, p.screen.Callers, true); err != nil {
		return err
	}
	p.printf(`<path d="M%d %.0fH%d" stroke="%s"/>`, svgMargin, p.height+2, svgWidth-svgMargin, p.palette.Edge)
	p.height += 6
	return p.drawHalf("Callees", callees, p.screen.Callees, false)
}

func (p *picture) drawHalf(name string, tree *trees.Tree, zoom *views.Zoom, upwards bool) error {
	centre := tree.Centre()
	if centre.Recursion.Size() > 0 {
		p.explain("It also calls itself: " + p.headline(centre.Recursion, p.query.Bounds.Calls) + ".")
	}
	if centre.Overlap {
		p.explain("It recurs through other frames, so a sample can count more than once here.")
	}
	// Depth 0 is the root, and 1 the selection.
	const neighbourDepth = 2
	near, _, err := tree.Flame(p.job, trees.Window{To: 1, Rows: neighbourDepth + 1})
	if err != nil {
		return err
	}
	direct := slices.DeleteFunc(near, func(box trees.Box) bool { return box.Depth != neighbourDepth })
	list := []string{name}
	for _, box := range direct[:min(len(direct), maxListed)] {
		frame := p.query.Frame(box.Frame)
		figure := fmt.Sprintf("%10s  ", p.headline(box.Total, p.query.Bounds.Calls))
		list = append(list, figure+fittedName(&frame, "", columnsIn(listWidth)-len(figure)))
	}
	if len(direct) > maxListed {
		list = append(list, fmt.Sprintf("and %d more", len(direct)-maxListed))
	}
	for row, line := range list {
		p.printf(`<text x="%d" y="%.0f" fill="%s" xml:space="preserve">%s</text>`,
			svgMargin, p.height+float64(row*rowHeight+labelBaseline), p.palette.Text, xmlText(line))
	}

	f := flame{left: svgMargin + listWidth, firstRow: 1, upwards: upwards, bound: p.query.Bounds.Calls}
	if err := p.layOut(&f, tree, zoom); err != nil {
		return err
	}
	p.drawFlame(&f, max(f.rows(), len(list)))
	return nil
}

// layOut finds the boxes of a flame graph.
func (p *picture) layOut(f *flame, tree *trees.Tree, zoom *views.Zoom) error {
	p.zoomTo(f, zoom)
	boxes, deeper, err := tree.Flame(p.job, f.window)
	p.setBoxes(f, boxes, deeper)
	if p.query.Comparing {
		p.explain("A box is as wide as both sides together.")
	}
	return err
}

func (p *picture) zoomTo(f *flame, zoom *views.Zoom) {
	f.window = trees.Window{To: 1, Rows: maxRows}
	if zoom != nil && zoom.From < zoom.To && zoom.To-zoom.From < 1 {
		f.window.From, f.window.To = zoom.From, zoom.To
		p.explain("Zoomed in.")
	}
	f.window.MinWidth = (f.window.To - f.window.From) / f.width()
}

func (p *picture) setBoxes(f *flame, boxes []trees.Box, deeper bool) {
	f.boxes = boxes
	if deeper {
		p.explain(fmt.Sprintf("Cut after %d rows.", maxRows))
	}
}

// drawFlame adds a flame graph below what has been drawn, in a space of so many rows.
func (p *picture) drawFlame(f *flame, rows int) {
	p.giveHues(f.boxes)
	for i := range f.boxes {
		box := &f.boxes[i]
		row := box.Depth - f.firstRow
		if row < 0 {
			continue
		}
		if f.upwards {
			row = rows - 1 - row
		}
		p.drawBox(f, box, p.height+float64(row*rowHeight))
	}
	for shade, bars := range f.bare {
		if bars != nil {
			p.printf(`<path transform="scale(.1)" d="%s" stroke="%s" stroke-width="%d"/>`, bars, p.palette.Fills[shade], 10*(rowHeight-1))
		}
	}
	p.height += float64(rows * rowHeight)
}

// giveHues lets the packages that have no hue yet take one, the widest first, as the page does.
func (p *picture) giveHues(boxes []trees.Box) {
	var packages []string
	areas := map[string]float64{}
	for i := range boxes {
		frame := p.frame(boxes[i].Frame)
		if frame.Kind != frames.Named {
			continue
		}
		if _, seen := areas[frame.Package]; !seen {
			packages = append(packages, frame.Package)
		}
		areas[frame.Package] += boxes[i].Width
	}
	slices.SortStableFunc(packages, func(a, b string) int { return cmp.Compare(areas[b], areas[a]) })
	for _, name := range packages {
		p.screen.Packages.OfFrame(&frames.Frame{Package: name})
	}
}

func (p *picture) drawBox(f *flame, box *trees.Box, y float64) {
	scale := f.width() / (f.window.To - f.window.From)
	left := max(box.X, f.window.From)
	right := min(box.X+box.Width, f.window.To)
	x := f.left + (left-f.window.From)*scale
	width := max((right-left)*scale-boxGap, boxGap)

	frame, shade := frames.Frame{}, palette.Merged
	if box.Merged == 0 {
		frame = *p.frame(box.Frame)
		shade = p.shade(&frame, box.Total)
	} else {
		more := strconv.Itoa(box.Merged) + " more"
		frame = frames.Frame{Name: more, Short: more, Shortest: more}
	}
	hatched := float64(box.Suspect)
	if shade == palette.Truncated && hatched == 0 {
		hatched = 1
	}
	change := ""
	if shade >= palette.Less && shade < palette.Package {
		change = " " + p.byline(box.Total, f.bound)
	}
	if f.matches != nil && (box.Merged > 0 || !f.matches[box.Frame]) {
		shade = palette.Dim
	}
	label, class, outline := fittedName(&frame, change, columnsIn(width)), "", ""
	if box.Inlined {
		class = ` class="inlined"`
	}
	if f.firstRow == 0 {
		outline = p.outlineOf(&frame)
	}
	if p.screen.ForPixels && label == "" && outline == "" && hatched == 0 {
		f.bare[shade] = appendBar(f.bare[shade], x, y, width)
		return
	}

	const rect = `<rect x="%.1f" y="%.0f" width="%.1f" height="%d" fill="%s"%s/>`
	p.printf(`<g>%s`+rect, p.titleOf(f, box, frame.Name), x, y, width, rowHeight-1, p.palette.Fills[shade], outline)
	if hatched > 0 {
		p.defineHatch()
		p.printf(rect, x, y, min(width, max(hatchSpacing, hatched*width)), rowHeight-1, "url(#hatch)", "")
	}
	if label != "" {
		p.printf(`<text%s x="%.1f" y="%.0f" fill="%s">%s</text>`, class, x+labelIndent, y+labelBaseline, p.palette.InkOn(shade), xmlText(label))
		if box.Inlined {
			p.printf(`<path d="M%.1f %.0fh6l-6 6z" fill="%s"/>`, x, y, p.palette.Background)
		}
	}
	p.printf(`</g>`)
}

// appendBar adds a box to a path, as a line through its middle. Whole tenths of a pixel are quicker to write and read than fractions.
func appendBar(path []byte, x, y, width float64) []byte {
	appendTenths := func(command byte, pixels float64) {
		path = strconv.AppendInt(append(path, command), int64(math.Round(10*pixels)), 10)
	}
	appendTenths('M', x)
	appendTenths(' ', y+(rowHeight-1)/2.0)
	appendTenths('h', width)
	return path
}

// titleOf returns the element that holds a box's tooltip, if it has one.
func (p *picture) titleOf(f *flame, box *trees.Box, name string) string {
	if p.screen.ForPixels {
		return ""
	}
	tip := p.tooltip(name, box.Total, f.bound)
	if box.Inlined {
		tip += ", inlined"
	}
	return "<title>" + xmlText(tip) + "</title>"
}

// outlineOf returns the attribute that marks a frame as the selected one, if it is.
func (p *picture) outlineOf(frame *frames.Frame) string {
	if frame.Name != p.view.Selected {
		return ""
	}
	return ` stroke="` + p.palette.Accent + `"`
}

// defineHatch adds the pattern and its explanation, when it is first used.
func (p *picture) defineHatch() {
	const meaning = "Hatching marks the part of a box whose stacks cannot be true as recorded, or have lost their root."
	if !slices.Contains(p.legend, meaning) {
		p.explain(meaning)
		p.printf(`<pattern id="hatch" width="%d" height="%[1]d" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">`+
			`<path d="M1 0v%[1]d" stroke="%s" stroke-width="1.5"/></pattern>`, hatchSpacing, p.palette.Hatch)
	}
}

// columnsIn returns how many characters a label may have in a box of some width.
func columnsIn(width float64) int { return int((width - 2*labelIndent) / charWidth) }

// fittedName returns the fullest form of a name that fits so many columns, with a suffix if that fits too.
func fittedName(frame *frames.Frame, suffix string, columns int) string {
	if columns < 3 {
		return ""
	}
	var label string
	for _, ending := range []string{suffix, ""} {
		for _, name := range []string{frame.Name, frame.Short, frame.Shortest} {
			label = Printable(name) + ending
			if fitting(label, columns) == label {
				return label
			}
		}
	}
	return fitting(label, columns-1) + "…"
}
