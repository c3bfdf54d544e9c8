package share

import (
	"io"
	"slices"
	"strings"

	"trueflame/core"
	"trueflame/core/export"
	"trueflame/core/link"
	"trueflame/core/query"
	"trueflame/core/query/tables"
	"trueflame/core/query/views"
	"trueflame/internal/platform"
)

// Link makes a permalink to a view, once the audit is done.
func Link(job *platform.Job, ws *core.Workspace, view views.View, options link.Options) (link.Link, error) {
	return LinkFromScreen(job, ws, view, options, new(query.Engine).Sums)
}

// Summed returns the function table of a view if that is at hand, as query.Engine.Sums does.
type Summed func([]query.Source, views.View) *tables.Sums

// LinkFromScreen is Link for a view whose function table may have been summed already.
func LinkFromScreen(job *platform.Job, ws *core.Workspace, view views.View, options link.Options, summed Summed) (link.Link, error) {
	if err := ws.Audit(job); err != nil {
		return link.Link{}, err
	}
	c, err := newCapture(job, ws, view)
	if err != nil {
		return link.Link{}, err
	}
	sums := summed(c.sources(c.report()), c.view)
	if err := c.outlineTimelines(job); err != nil {
		return link.Link{}, err
	}
	scene, r, err := c.scene(job)
	if err != nil {
		return link.Link{}, err
	}
	if scene.View.Tab == views.OrderTab || scene.View.Tab == views.TrendTab { // a link holds no order, and only the profiles in view
		scene.View.Tab = views.FlameTab
	}
	scene.View.Lane, scene.View.OrderZoom, scene.View.Series = "", nil, nil
	return link.Encode(job, scene.Sources, r, scene.View, sums, options)
}

// outlineTimelines gives each timed profile the outline of its tracks, as the view's filters leave them.
func (c *capture) outlineTimelines(job *platform.Job) error {
	sources := c.sources(c.report())
	if !slices.ContainsFunc(sources, func(s query.Source) bool { return s.Profile.Timeline != nil }) {
		return nil
	}
	q, err := query.New(job, sources, c.view)
	if err != nil || !q.Timed() {
		return err
	}
	tracks, err := q.Timeline()
	if err != nil {
		return err
	}
	outlines, err := tracks.Outlines(job, &c.view.Selection)
	if err != nil {
		return err
	}
	for i, source := range slices.Concat(q.Sources()) {
		outlined := *source.Profile
		outlined.Linked.Outline = outlines[i]
		c.profiles[source.ID] = &outlined
	}
	return nil
}

// ExportHTML writes a view as one page that needs no network. It holds all that a link can.
func ExportHTML(job *platform.Job, w io.Writer, ws *core.Workspace, view views.View, viewer export.Viewer) error {
	whole, err := Link(job, ws, view, link.Options{Contents: link.Contents{Lines: true, Paths: true, Labels: true}})
	if err != nil {
		return err
	}
	return export.HTML(w, viewer, strings.TrimPrefix(whole.URL, "#"))
}
