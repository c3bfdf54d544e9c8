package core

import (
	"maps"
	"path"
	"slices"

	"trueflame/elf/program"
	"trueflame/internal/platform"
)

// WantedMultifile is a dwz multifile that is not open, though a file in use refers to it.
type WantedMultifile struct {
	BuildID  string `json:"buildId"`
	Referrer string `json:"referrer"`
}

func (a *Assessment) multifileChecks(conclusions []*conclusion) []WantedMultifile {
	rows, missing := []WantedMultifile{}, a.missingMultifiles(binariesInUse(conclusions))
	for _, id := range slices.Sorted(maps.Keys(missing)) {
		rows = append(rows, WantedMultifile{BuildID: id, Referrer: path.Base(missing[id])})
	}
	return rows
}

// WantedMultifiles lists the dwz multifiles that are not open, though a file in use refers to them,
// or one of some files that are about to be added. It maps each build ID to the name of such a file.
func (w *Workspace) WantedMultifiles(job *platform.Job, coming []platform.File) (map[string]string, error) {
	a, err := w.Assess(job)
	if err != nil {
		return nil, err
	}
	referrers := binariesInUse(a.conclusions)
	for _, file := range coming {
		if binary, err := program.Open(file); err == nil { // adding it will say what is wrong with it
			referrers = append(referrers, binary)
		}
	}
	return a.missingMultifiles(referrers), nil
}

func (a *Assessment) missingMultifiles(referrers []*program.Binary) map[string]string {
	wanted := map[string]string{}
	for _, binary := range slices.Backward(referrers) { // so that the first one's name stays
		if binary.AltBuildID != "" {
			wanted[binary.AltBuildID] = binary.Name
		}
	}
	for _, f := range a.files {
		if binary := f.file.binary; binary != nil && !binary.Truncated {
			delete(wanted, binary.BuildID)
		}
	}
	return wanted
}

func binariesInUse(conclusions []*conclusion) []*program.Binary {
	var binaries []*program.Binary
	for _, c := range conclusions {
		for _, v := range c.verdicts {
			if v.file.binary != nil && (v.verdict.Accepted() || v.overridden) {
				binaries = append(binaries, v.file.binary)
			}
		}
	}
	return binaries
}
