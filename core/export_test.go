package core

import "trueflame/core/table"

// Recorded returns an open profile as it was read.
func (w *Workspace) Recorded(id ProfileID) *table.Profile { return w.pipelines[id].raw }

// Replace lets a test stand in for a producer of which there is no fixture.
func (w *Workspace) Replace(id ProfileID, p *table.Profile) {
	w.pipelines[id] = newPipeline(&recording{Profile: p, name: w.pipelines[id].recording.name}, nil)
}
