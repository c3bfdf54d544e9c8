package share

import (
	"io"
	"strings"

	"trueflame/core"
	"trueflame/core/export"
	"trueflame/core/link"
	"trueflame/core/query/views"
	"trueflame/internal/platform"
)

// Link makes a permalink to a view, once the audit is done.
func Link(job *platform.Job, ws *core.Workspace, view views.View, options link.Options) (link.Link, error) {
	if err := ws.Audit(job); err != nil {
		return link.Link{}, err
	}
	scene, r, err := Capture(job, ws, view)
	if err != nil {
		return link.Link{}, err
	}
	return link.Encode(job, scene.Sources, r, scene.View, options)
}

// ExportHTML writes a view as one page that needs no network. It holds all that a link can.
func ExportHTML(job *platform.Job, w io.Writer, ws *core.Workspace, view views.View, viewer export.Viewer) error {
	whole, err := Link(job, ws, view, link.Options{Contents: link.Contents{Lines: true, Paths: true, Labels: true}})
	if err != nil {
		return err
	}
	return export.HTML(w, viewer, strings.TrimPrefix(whole.URL, "#"))
}
