// Package share joins a workspace to exports, links and remote servers, in the
// same way for the page and the CLI.
package share

import (
	"path"
	"slices"

	"trueflame/core"
	"trueflame/core/export"
	"trueflame/core/link"
	"trueflame/core/query"
	"trueflame/core/query/views"
	"trueflame/core/report"
	"trueflame/internal/platform"
)

const foldedCaveat = "from a link that folded its lightest stacks into [other]"

// Capture names the profiles that a view shows. The report has findings about
// stacks only if the workspace was audited.
func Capture(job *platform.Job, ws *core.Workspace, view views.View) (export.Scene, *report.Report, error) {
	var open []int
	for _, id := range ws.Profiles() {
		open = append(open, int(id))
	}
	var err error
	if view.Profiles, view.Base, err = view.Sides(open); err != nil {
		return export.Scene{}, nil, err
	}
	r, err := ws.Report(job)
	if err != nil {
		return export.Scene{}, nil, err
	}
	scene := export.Scene{View: view}
	for _, name := range r.Overridden() {
		scene.Caveats = append(scene.Caveats, "mismatch overridden: names from "+path.Base(name)+" may be wrong")
	}
	for _, p := range r.Profiles {
		if !slices.Contains(view.Profiles, p.ID) && !slices.Contains(view.Base, p.ID) {
			continue
		}
		named, err := ws.Named(job, core.ProfileID(p.ID))
		if err != nil {
			return export.Scene{}, nil, err
		}
		scene.Sources = append(scene.Sources, query.Source{ID: p.ID, Name: path.Base(p.Name), Profile: named, Findings: r.Findings})
		if _, folded := link.FoldedShare("", named); folded && !slices.Contains(scene.Caveats, foldedCaveat) {
			scene.Caveats = append(scene.Caveats, foldedCaveat)
		}
	}
	return scene, r, nil
}
